//! Health goes by what is known of the arguments before it goes by an error's words.

use serde_json::{Value, json};
use toolvouch_testkit::deno;

use crate::harness::{Project, assert_says};
use crate::scripted::{self, refusal, tool, with};

const WORDS_OF_A_REFUSAL: [&str; 3] = ["Invalid params", "Project not found", "400 Bad Request"];

fn health(project: &Project, flags: &str) -> (i32, Value) {
    let ran = project.run(&format!("health --json {flags}"));
    (ran.code, ran.stdout.parse().unwrap_or_else(|_| panic!("{}", ran.stderr)))
}

fn category(message: &str, flags: &str) -> String {
    let line = format!("classify --json {flags} -- {}", shlex::try_quote(message).unwrap());
    Project::new().run(&line).stdout.parse::<Value>().unwrap()["category"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn needing_id(result: Value) -> Value {
    let schema = json!({ "type": "object", "properties": { "id": { "type": "string" } }, "required": ["id"] });
    with(tool("order", &[], result), "inputSchema", schema)
}

#[test]
fn a_refusal_of_a_fixtures_arguments_is_broken() {
    let results = WORDS_OF_A_REFUSAL
        .map(refusal)
        .into_iter()
        .chain([json!({ "code": -32602, "message": "No" })]);
    for result in results {
        let project = scripted::project(
            &[needing_id(result.clone())],
            &["{ tool: order, args: { id: AB-77 } }"],
        );
        let (code, report) = health(&project, "");
        assert_eq!(
            (code, &report["tools"][0]["lastError"]["rule"]),
            (1, &json!("known-good-refused")),
            "{result}"
        );
        assert_eq!(project.check("").fixture(0)["category"], "broken");
        let (code, generated) = health(&scripted::project(&[needing_id(result)], &[]), "");
        assert_eq!((code, &generated["tools"][0]["status"]), (4, &json!("refused the input")));
    }
}

#[test]
fn a_missing_key_an_outage_and_arguments_that_break_the_schema_keep_their_category() {
    for (words, args, expected) in [
        ("Invalid API key", "{ id: AB-77 }", "config"),
        ("503 Service Unavailable", "{ id: AB-77 }", "transient"),
        ("Invalid params", "{ id: 77 }", "input"),
    ] {
        let project = scripted::project(
            &[needing_id(refusal(words))],
            &[&format!("{{ tool: order, args: {args} }}")],
        );
        assert_eq!(project.check("").fixture(0)["category"], expected);
    }
}

#[test]
fn a_refusal_of_no_arguments_or_of_the_authors_own_is_broken() {
    for words in WORDS_OF_A_REFUSAL {
        let (code, report) =
            health(&scripted::project(&[tool("orders", &[], refusal(words))], &[]), "");
        assert_eq!(
            (code, &report["tools"][0]["executionHealth"]),
            (1, &json!("BROKEN")),
            "{words}"
        );
    }
    let tools = json!([{ "name": "find", "healthCheck": { "testParams": { "id": "AB-77" } } }]);
    let manifest = json!({ "name": "orders", "version": "1.0.0", "type": "module", "main": "index.js", "tpmjs": { "tools": tools } });
    let project = Project::new()
        .env("TOOLVOUCH_DENO", deno().to_str().unwrap())
        .file("package/package.json", manifest.to_string())
        .file("package/index.js", "export const find = { description: 'Finds', execute() { throw new Error('Invalid params') } };");
    let (code, report) = health(&project, "npm:./package");
    assert_eq!((code, &report["tools"][0]["lastError"]["rule"]), (1, &json!("known-good-refused")));
}

#[test]
fn a_tools_parameters_say_whether_a_name_is_a_variable() {
    for (parameter, expected) in [
        ("order_id", "refused the input"),
        ("ORDER_ID", "refused the input"),
        ("city", "needs configuration"),
    ] {
        let schema =
            json!({ "type": "object", "properties": { parameter: {} }, "required": [parameter] });
        let tool = with(tool("order", &[], refusal("ORDER_ID is required")), "inputSchema", schema);
        assert_eq!(health(&scripted::project(&[tool], &[]), "").1["tools"][0]["status"], expected);
    }
}

#[test]
fn classify_takes_the_arguments_and_whether_they_are_good() {
    let zod = |path: &str, received: &str| {
        format!(
            r#"[{{"code":"invalid_type","expected":"string","received":"{received}","path":{path},"message":"Required"}}]"#
        )
    };
    let pydantic = |model: &str, path: &str| {
        format!("1 validation error for {model}\n{path}\n  Input should be a valid string")
    };
    let query = r#"--args '{"query":"tea"}'"#;
    for (message, flags, expected) in [
        ("ORDER_ID is required".to_owned(), r#"--args '{"orderId":""}'"#, "input"),
        ("ORDER_ID is required".to_owned(), query, "config"),
        (
            "The environment variable ORDER_ID is required".to_owned(),
            r#"--args '{"order_id":""}'"#,
            "config",
        ),
        ("Invalid params".to_owned(), "", "input"),
        ("Invalid params".to_owned(), "--known-good", "broken"),
        ("Invalid API key".to_owned(), "--known-good", "config"),
        ("429 Too Many Requests".to_owned(), "--known-good", "transient"),
        (zod(r#"["query"]"#, "number"), query, "input"),
        (zod(r#"["limit"]"#, "undefined"), query, "input"),
        (zod(r#"["data",0,"id"]"#, "undefined"), query, "broken"),
        (zod(r#"["results"]"#, "undefined"), "", "broken"),
        (pydantic("Search", "query"), query, "input"),
        (pydantic("Issue", "assignee.login"), query, "broken"),
        (pydantic("Issue", "title"), query, "broken"),
        (
            "Invalid input: expected string, received null\n  → at items[0].name".to_owned(),
            query,
            "broken",
        ),
        ("Response failed schema validation: name is required".to_owned(), "", "broken"),
        (
            "Tool output failed validation: expected number, received string".to_owned(),
            "",
            "broken",
        ),
    ] {
        assert_eq!(category(&message, flags), expected, "{message} with {flags}");
    }
    Project::new().run("classify --args '[1]' boom").exits(2, &["not a JSON object"]);
}

#[test]
fn a_schema_error_whose_path_is_no_parameter_is_no_refusal() {
    let check = |path: &str| {
        let error = format!(
            r#"[{{"code":"invalid_type","received":"undefined","path":["{path}"],"message":"Required"}}]"#
        );
        scripted::project(&[needing_id(refusal(&error))], &["{ tool: order, expect_error: true }"])
            .check("")
    };
    check("id").passes();
    assert_eq!(check("total").is("failed", 1).fixture(0)["rule"], "foreign-path");
}

#[test]
fn an_upstream_404_is_told_as_a_dead_endpoint() {
    let service = toolvouch_testkit::Server::faulty("");
    let code = format!("await fetch('{}'); return {{ error: 'No luck' }}", service.url("/v1/gone"));
    let fetching = Project::with_code(&code, "allow_net: 127.0.0.1", &["{ tool: shop }"]);
    let saying = needing_id(refusal("Request failed with status code 404"));
    for project in
        [fetching, scripted::project(&[saying], &["{ tool: order, args: { id: AB-77 } }"])]
    {
        let checked = project.check("");
        let fix = checked.is("failed", 1).fixture(0)["fix"].as_str().unwrap();
        assert_says(fix, &["endpoint has probably moved or is gone"]);
        assert!(!fix.contains("expect_error"), "{fix}");
    }
}
