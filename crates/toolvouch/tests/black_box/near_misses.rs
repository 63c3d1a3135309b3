//! Answers and fixtures that look like a pass, and are not one.

use serde_json::json;

use crate::harness::Project;
use crate::scripted::{project, project_with_block, refusal, text, tool};

#[test]
fn an_error_without_its_flag_proves_nothing() {
    let errors = [
        r#"{"status":"error","message":"db down"}"#,
        r#"{"errors":[{"message":"x"}],"data":null}"#,
        r#"{"message":"Bad credentials","status":"401"}"#,
        "Invalid API key",
        "Unauthorized",
        "Request failed with status code 401",
        "OPENAI_API_KEY environment variable is not set",
    ];
    for error in errors {
        let project = project(&[tool("t", &[], text(error))], &["{ tool: t }"]);
        project.run("check").exits(1, &["without `isError`"]);
        project.run("health").exits(4, &[]);
    }
    for answer in
        [r#"{"valid":false,"errors":["x"]}"#, r#"{"status":404}"#, "Unauthorized logins: 3"]
    {
        project(&[tool("t", &[], text(answer))], &["{ tool: t }"]).check("").passes();
    }
}

#[test]
fn a_fault_that_shares_a_word_with_the_arguments_is_no_refusal() {
    let cases = [
        (json!({ "page": 1 }), "boom (exit code 1)", 3),
        (json!({ "page": 0 }), "Worker 0 died", 3),
        (json!({ "query": "abc" }), "Query failed", 3),
        (json!({ "query": "abc" }), "Query failed near abc", 0),
        (json!({ "page": 0 }), "Page 0 is before the start", 0),
    ];
    for (args, error, code) in cases {
        let call = json!({ "tool": "t", "args": args, "expect_error": true }).to_string();
        project(&[tool("t", &["page", "query"], refusal(error))], &[&call])
            .run("check")
            .exits(code, &[]);
    }
}

#[test]
fn an_expectation_is_not_met_by_a_lookalike() {
    let cases = [
        ("{ contains: shipped }", "Order(shipped=False)", 1),
        ("{ contains: shipped }", "{ shipped: false }", 1),
        ("{ contains: shipped }", "shipped: yesterday", 0),
        ("{ not_contains: Müller }", "M&uuml;ller", 1),
        ("{ not_contains: '${env:WORD}' }", "banana", 2),
        ("{ min_items: 1 }", r#"{"message":"Not found","code":404,"details":["x"]}"#, 1),
        ("{ min_items: 1 }", r#"{"detail":[{"msg":"field required"}]}"#, 1),
        ("{ min_items: 1 }", r#"[{"error":"nope"}]"#, 1),
    ];
    for (expect, answer, code) in cases {
        let call = format!("{{ tool: t, expect: {expect} }}");
        project(&[tool("t", &[], text(answer))], &[&call]).run("check").exits(code, &[]);
    }
}

#[test]
fn an_argument_that_yaml_reads_as_a_comment_is_refused() {
    let tools = [tool("t", &["channel"], refusal("channel is required"))];
    let project =
        project_with_block(&tools, "tool: t\nexpect_error: true\nargs:\n  channel: #private");
    project.run("check").exits(2, &["`channel` has no value", "quotes"]);
}

#[test]
fn each_expect_needs_its_assertion() {
    let cases = [
        ("expect(res.body).to.exist; expect(res.body.total > 5)", 1),
        ("expect(res.body.total).to.equal; expect(res.body).to.exist", 1),
        ("const a = expect(1); const b = expect(2); a.to.equal(1); b.to.equal(2)", 0),
        (
            "expect(() => 1).not.to.throw(TypeError); expect(res.body).to.have.property('total').that.equals(1)",
            0,
        ),
    ];
    for (body, code) in cases {
        let call =
            json!({ "tool": "t", "test": format!("test('x', () => {{ {body} }})") }).to_string();
        project(&[tool("t", &[], text(r#"{"total":1}"#))], &[&call]).run("check").exits(code, &[]);
    }
}

#[test]
fn a_locale_that_deno_does_not_have_is_not_the_tools_fault() {
    for (locale, expected, code) in [("is-IS", "1.234,5", 3), ("de-DE", "1.234,5", 0)] {
        let call = json!({ "tool": "shop", "expect": { "equals": expected } }).to_string();
        let body = format!("return (1234.5).toLocaleString('{locale}')");
        let project = Project::with_code(&body, "runtime: deno", &[&call]);
        let deno = toolvouch_testkit::deno();
        project.env("TOOLVOUCH_DENO", deno.to_str().unwrap()).run("check").exits(code, &[]);
    }
}
