//! JavaScript tools: `exec`, `validate`, and `code` connectors.

use serde_json::{Value, json};
use toolvouch_testkit::root;

use crate::harness::{Project, assert_says, column, tool};

#[test]
fn the_offline_example_passes() {
    let example = root().join("examples/weather");
    Project::new().check(&format!("{example:?} --strict")).passes();
    let line = format!(
        "exec {:?} --params '{{\"city\": \"Oslo\"}}' --config WEATHER_KEY=demo --mocks {:?}",
        example.join("weather.js"),
        example.join("mocks.json")
    );
    Project::new().run(&line).exits(
        0,
        &[
            "\"celsius\": 4",
            "Looked up Oslo",
            "GET https://api.weather.example/v1/current?city=Oslo → 200",
        ],
    );
}

#[test]
fn exec_gives_the_result_the_console_and_the_measurements() {
    let project =
        Project::new().file("t.js", tool("console.warn({ key: config.KEY }); return { twice: params.n * 2, key: config.KEY, to: 'ada@example.com' }"));
    let (code, reply) = project.exec("--params '{\"n\": 21}' --config KEY=in-use-123");
    assert_eq!(
        (code, &reply["success"], &reply["isolation"]),
        (0, &json!(true), &json!("seccomp"))
    );
    assert_eq!(
        reply["result"],
        json!({ "twice": 42, "key": "[redacted]", "to": "ada@example.com" })
    );
    assert_eq!(
        (column(&reply["consoleOutput"], "level"), column(&reply["consoleOutput"], "message")),
        (vec!["warn"], vec!["{ key: '[redacted]' }"])
    );
    assert!(
        ["executionTime", "cpuTime"].iter().all(|key| reply[key].is_u64())
            && reply["memoryUsed"].as_u64() > Some(0),
        "{reply}"
    );
    assert_eq!(reply["requests"], json!([]));
}

#[test]
pub fn exec_exits_1_on_a_failure_or_a_refusal() {
    let cases = [
        (tool("console.log('so far');\n  null.x"), "TypeError", Some(2)),
        (tool("console.log('so far'); for (;;) {}"), "Timeout", None),
        (tool("console.log('so far'); new ArrayBuffer(2 ** 30)"), "MemoryLimit", None),
        (tool("\nrequire('fs')"), "SecurityViolation", Some(2)),
        (tool("\n\nreturn (;"), "SyntaxError", Some(3)),
        ("const nothing = 1".to_owned(), "StructureError", None),
    ];
    for (source, kind, line) in cases {
        let (code, reply) = Project::new().file("t.js", &source).exec("--timeout 1s");
        assert_eq!(
            (code, &reply["success"], &reply["error"]["type"]),
            (1, &json!(false), &json!(kind)),
            "{reply}"
        );
        assert!(line.is_none_or(|line| reply["error"]["line"] == line), "{reply}");
        assert_eq!(
            column(&reply["consoleOutput"], "message").len(),
            source.matches("so far").count()
        );
    }
    let (code, reply) = Project::new().file("t.js", tool("return { success: false }")).exec("");
    assert_eq!((code, &reply["success"]), (1, &json!(false)));
    Project::new()
        .file("t.ts", "export async function execute(p: object) {\n  throw new RangeError('no')\n}")
        .run("exec t.ts")
        .exits(1, &["RangeError: no", "t.ts:2:"]);
}

#[test]
fn the_operator_sets_the_limits() {
    let project =
        || Project::new().file("t.js", tool("return new ArrayBuffer(2 ** 25).byteLength"));
    assert_eq!(project().exec("").0, 0);
    assert_eq!(
        project().env("TOOLVOUCH_TOOL_MEMORY_MIB", "16").exec("").1["error"]["type"],
        "MemoryLimit"
    );
    project()
        .env("TOOLVOUCH_TOOL_TIME", "soon")
        .run("exec t.js")
        .exits(2, &["TOOLVOUCH_TOOL_TIME"]);
}

#[test]
fn validate_reports_each_file() {
    let project = Project::new()
        .file("good.js", format!("\u{feff}{}", tool("return 'require'")))
        .file("bad.js", tool("\n  const fs = require('fs')"));
    project.run("validate good.js").exits(0, &["good.js is valid"]);
    project
        .run("validate good.js bad.js")
        .exits(1, &["bad.js:2:14: error SecurityViolation", "has 1 error"]);
    project.run("validate missing.js").exits(2, &["missing.js"]);
    let reply: Value = project.run("validate bad.js --json").stdout.parse().unwrap();
    assert_eq!(
        (&reply["valid"], &reply["blockedFeatures"]),
        (&json!(false), &json!(["require", "fs"]))
    );
    assert_eq!(
        (column(&reply["errors"], "type"), column(&reply["warnings"], "type")),
        (vec!["SecurityViolation"], vec!["BlockedFeature"])
    );
    Project::new()
        .file("deep.js", "[".repeat(500_000))
        .run("validate deep.js")
        .exits(1, &["SyntaxError"]);
}

#[test]
pub fn a_tools_result_is_judged_like_an_mcp_tools() {
    let settings = "parameters: { type: object, required: [value] }";
    let calls = [
        "{ tool: shop, args: { value: { items: [1] } }, expect: { min_items: 1 } }",
        "{ tool: shop, args: { value: plain }, expect: { equals: plain } }",
        "{ tool: shop, args: { value: { error: 0 } } }",
        "{ tool: shop, args: { value: { error: closed } }, expect_error: true }",
        "{ tool: shop, args: { value: { success: false } }, expect_error: true }",
        "{ tool: shop, args: { value: throw }, expect_error: true, expect: { contains: 'Error: thrown' } }",
        "{ tool: shop, expect_error: true, expect: { contains: [Invalid arguments, value] } }",
    ];
    let checked = Project::with_code(
        "console.log('ran'); if (params.value === 'throw') throw new Error('thrown'); return params.value",
        settings,
        &calls,
    )
    .check("");
    assert_eq!(column(&checked.passes().fixture(0)["consoleOutput"], "message"), ["ran"]);
    assert_eq!(checked.fixture(6)["consoleOutput"], json!([]));
}

#[test]
pub fn a_sandbox_limit_is_never_a_refusal() {
    for (body, saying) in [("for (;;) {}", "Timeout"), ("new ArrayBuffer(2 ** 30)", "MemoryLimit")]
    {
        let checked = Project::with_code(
            &format!("console.log('so far'); {body}"),
            "timeout: 1s",
            &["{ tool: shop, expect_error: true }"],
        )
        .check("");
        assert_eq!(
            column(
                &checked.fails_at("smoke_call", &[saying]).fixture(0)["consoleOutput"],
                "message"
            ),
            ["so far"]
        );
    }
}

#[test]
fn what_is_wrong_with_a_code_connector_stops_its_own_step() {
    let call = ["{ tool: shop }"];
    Project::with_shop("code_file: missing.js", &call)
        .check("")
        .is("could_not_run", 3)
        .stops_at("config", &["missing.js"]);
    Project::with_code("", "secrets: { KEY: '${UNSET}' }", &call)
        .check("")
        .is("could_not_run", 3)
        .stops_at("config", &["UNSET"]);
    Project::with_code("\nprocess.exit()", "retries: 0", &call)
        .check("")
        .fails_at("reachable", &["SecurityViolation at line 2", "config"]);
    Project::with_code("", "retries: 0", &["{ tool: shoo }"])
        .check("")
        .fails_at("tools_list", &["Did you mean `shop`?"]);
    Project::with_code("return () => nowhere", "retries: 0", &[])
        .check("")
        .is("reachable_only", 0)
        .finds(&["warning undefined-name tools_list"]);
}

#[test]
fn a_file_is_a_target_for_check_list_and_call() {
    let project = Project::new()
        .file("double.js", tool("return params.n * config.BY"))
        .file("t/big.js", "test('big', () => expect(res.body).to.be.above(40))");
    let project = project.file(
        "t/calls.json",
        r#"{"calls": [{"tool": "double", "args": {"n": 21}, "test_file": "big.js"}]}"#,
    );
    project.check("double.js --fixtures t/calls.json --env BY=2").passes();
    project.run("list double.js").exits(0, &["double()"]);
    project
        .run("call double.js double n=21 --env BY=2 --test t/big.js --save")
        .exits(0, &["42", "✓ big", "set `BY`"]);
    assert_says(
        &project.read("toolvouch.yaml"),
        &["code_file: double.js", "test_file: t/big.js", "${BY}"],
    );
    project.env("BY", "2").check("").passes();
}
