//! `toolvouch classify`, and what categories do to a check.

use serde_json::{Value, json};

use crate::harness::{Project, assert_says, check_stdio, column};

const CRASH: &str = "TypeError: Cannot read properties of undefined (reading 'city')";

fn refusing(text: &str, rest: &str) -> String {
    let result = json!({ "content": [{ "type": "text", "text": text }], "isError": true });
    format!("{{ tool: reply, args: {{ result: {result} }}, {rest} }}")
}

#[test]
fn classify_takes_one_message() {
    let project = Project::new();
    project
        .run("classify 'EXA_API_KEY is required'")
        .exits(0, &["config", "HEALTHY", "missing-variable"]);
    for line in ["classify --json '-1 is not a function'", "classify '-1 is not a function' --json"]
    {
        let reply: Value = project.run(line).stdout.parse().unwrap();
        assert_eq!(
            reply,
            json!({ "category": "broken", "rule": "not-callable", "healthStatus": "BROKEN" })
        );
    }
}

#[test]
fn classify_answers_each_line_of_its_input() {
    let lines = [
        b"Invalid URL format\r\n\n\xff\0\n",
        "é".repeat(500_000).as_bytes(),
        b" 429 Too Many Requests",
    ]
    .concat();
    let project = Project::new().file("errors.txt", lines);
    let input = std::fs::File::open(project.path("errors.txt")).unwrap();
    let output = project.command("classify --json").stdin(input).output().unwrap();
    let replies: Value = String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| line.parse::<Value>().unwrap())
        .collect();
    assert_eq!(column(&replies, "category"), ["input", "broken", "broken", "transient"]);
    assert_eq!(column(&replies, "healthStatus"), ["HEALTHY", "BROKEN", "BROKEN", "UNKNOWN"]);
    assert!(output.status.success());
}

#[test]
fn classify_reads_what_powershell_writes() {
    let utf16: Vec<_> =
        "\u{feff}Invalid URL format\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::new().file("errors.txt", utf16);
    let input = std::fs::File::open(project.path("errors.txt")).unwrap();
    let output = project.command("classify").stdin(input).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "input      HEALTHY  invalid-url\n");
}

#[test]
fn a_lost_table_is_no_refusal_and_no_fault_is_saved_as_one() {
    let body = r#"throw new Error(`relation "${params.table ?? "orders"}" does not exist`)"#;
    let project = |args| {
        Project::with_code(
            body,
            "description: Reads",
            &[&format!("{{ tool: shop, args: {args}, expect_error: true }}")],
        )
    };
    project("{ table: teapots }").check("").passes();
    let lost = project("{ id: 7 }");
    assert_eq!(lost.check("").is("failed", 1).fixture(0)["rule"], "lost-part");
    let suite = lost.read("toolvouch.yaml");
    lost.run("call shop shop id=8 --save").exits(1, &["Nothing was saved"]);
    assert_eq!(lost.read("toolvouch.yaml"), suite);
}

#[test]
fn a_returned_error_counts_as_thrown() {
    let project = Project::with_code(
        "return new Error('API key missing')",
        "description: Reads",
        &["{ tool: shop }"],
    );
    assert_eq!(project.check("").is("failed", 1).fixture(0)["category"], "config");
}

#[test]
fn a_missing_key_and_a_crash_are_told_apart() {
    let cases = [
        ("SHOP_API_KEY is required", "config", "not a bug in the tool"),
        (CRASH, "broken", "a bug in the tool"),
        ("Unknown city", "broken", "`args`"),
        ("429 Too Many Requests", "transient", "`retries`"),
    ];
    let calls = cases.map(|(text, ..)| refusing(text, ""));
    let project = Project::with_shop("command: faulty-mcp", &calls.each_ref().map(String::as_str));
    let checked = project.check("--junit r.xml --html r.html --markdown r.md");
    for (position, (_, category, fix)) in cases.into_iter().enumerate() {
        assert_eq!(checked.is("failed", 1).fixture(position)["category"], category);
        assert_says(checked.fixture(position)["fix"].as_str().unwrap(), &[fix]);
    }
    project.run("check").exits(1, &["config (missing-variable)", "broken (null-access)"]);
    for report in ["r.xml", "r.html", "r.md"] {
        assert_says(&project.read(report).replace('\\', ""), &["config (missing-variable)"]);
    }
}

#[test]
fn a_crash_a_missing_key_or_a_rate_limit_is_no_expected_refusal() {
    for (text, asking, what) in [
        (CRASH, "Cannot read", "a crash"),
        ("SHOP_API_KEY is required", "SHOP_API_KEY", "missing configuration"),
        ("429 Too Many Requests", "Too Many Requests", "a transient error"),
    ] {
        check_stdio("", &[&refusing(text, "expect_error: true")])
            .fails_at("smoke_call", &[what, "`contains`"]);
        let asked = format!("expect_error: true, expect: {{ contains: {asking} }}");
        check_stdio("", &[&refusing(text, &asked)]).passes();
    }
    check_stdio("", &[&refusing(CRASH, "expect_error: true, expect: { contains: city }")])
        .is("failed", 1);
}

#[test]
fn the_smoke_call_fails_on_a_crash_and_could_not_run_without_a_key() {
    let check = |fault: &str| Project::new().check(&format!("-- faulty-mcp {fault}"));
    let crashed = check("crashes-in-tool");
    crashed.fails_at("smoke_call", &["Cannot read", "a bug in the tool"]);
    assert_eq!(crashed.step("smoke_call")["checks"][0]["category"], "broken");
    check("lacks-key").is("could_not_run", 3);
}

#[test]
fn a_transient_refusal_is_retried_unless_it_is_expected() {
    let check = |fault: &str, call: &str| {
        Project::with_shop(&format!("command: faulty-mcp {fault}, retries: 1"), &[call]).check("")
    };
    assert_eq!(
        check("rate-limits-once", "{ tool: list_orders }").passes().fixture(0)["flaky"],
        true
    );
    let expected = "{ tool: list_orders, expect_error: true, expect: { contains: '429' } }";
    assert_eq!(check("rate-limits-once", expected).passes().fixture(0)["flaky"], false);
    let lacking = check("lacks-key", "{ tool: list_orders }");
    assert!(!lacking.is("failed", 1).fixture(0)["message"].as_str().unwrap().contains("on try"));
}

#[test]
fn a_javascript_tool_is_classified_by_what_it_threw_and_what_its_requests_got() {
    let code = "if (params.slip) return apiKey; await fetch('https://shop.test/'); return { error: 'No luck' };";
    let mocked = |status: u16, rest: &str| {
        format!("{{ tool: shop, mocks: [{{ url: '*', status: {status} }}], {rest} }}")
    };
    let calls = [
        "{ tool: shop, args: { slip: true }, expect_error: true }".to_owned(),
        mocked(401, "expect_error: true"),
        mocked(503, ""),
        mocked(404, ""),
        mocked(500, "expect_error: true"),
        mocked(429, "expect_error: true, expect: { contains: No luck }"),
    ];
    let checked =
        Project::with_code(code, "retries: 0", &calls.each_ref().map(String::as_str)).check("");
    let rules: Vec<_> = (0..4).map(|position| checked.fixture(position)["rule"].clone()).collect();
    assert_eq!(
        rules,
        ["class-crash", "request-unauthorized", "request-transient", "request-refused"]
    );
    assert_eq!(checked.fixture_statuses()[4..], ["passed", "passed"]);
}
