//! What `expect_error` takes as evidence, and the call that is made when there are no fixtures.

use serde_json::{Value, json};

use crate::harness::{Checked, Project};
use crate::scripted::{self, refusal, text, tool};

fn expecting(result: Value, rest: &str) -> Checked {
    let call =
        format!("{{ tool: get_order, args: {{ order: AB-99 }}, expect_error: true, {rest} }}");
    scripted::project(&[tool("get_order", &["order", "region"], result)], &[&call]).check("")
}

#[test]
fn a_bare_expect_error_needs_evidence_that_the_arguments_were_refused() {
    for words in
        ["No such order", "AB-99 makes the teapot sigh", "The region makes the teapot sigh"]
    {
        expecting(refusal(words), "").passes();
    }
    for (result, words) in [
        (refusal("boom"), "boom"),
        (refusal("Error executing tool get_order: boom"), "Error executing tool get_order: boom"),
        (json!({ "code": -32603, "message": "boom" }), "boom"),
    ] {
        let add = format!("add `expect: {{ contains: \"{words}\" }}`");
        expecting(result.clone(), "").is("could_not_run", 3).stops_at("smoke_call", &[&add]);
        expecting(result.clone(), "expect: { not_contains: secret }").is("could_not_run", 3);
        expecting(result, "expect: { contains: boom }").passes();
    }
}

#[test]
fn an_unknown_tool_is_no_refusal_of_arguments() {
    for result in [
        json!({ "code": -32602, "message": "Unknown tool: get_order" }),
        json!({ "code": -32602, "message": "Tool get_order not found" }),
        refusal("MCP error -32602: Tool get_order not found"),
        refusal("Unknown tool"),
    ] {
        expecting(result, "")
            .is("could_not_run", 3)
            .stops_at("smoke_call", &["Register its handler"]);
    }
    expecting(refusal("Unknown tool: AB-99"), "").passes();
}

#[test]
fn any_takes_each_reported_fault_and_optional_takes_an_answer_too() {
    let code = "if (params.early) return { error: 'The teapot sighed' };
        const response = await fetch('https://shop.test/');
        return response.ok ? 'Fine' : { error: params.slip ? response.nope.status : 'The teapot sighed' };";
    let cases = [
        ("any", 429, "{}", "passed"),
        ("any", 401, "{}", "passed"),
        ("any", 200, "{}", "failed"),
        ("any", 429, "{ slip: true }", "failed"),
        ("any", 429, "{ early: true }", "failed"),
        ("optional", 200, "{}", "passed"),
        ("optional", 429, "{}", "passed"),
        ("optional", 429, "{ slip: true }", "failed"),
        ("optional", 200, "{ early: true }", "failed"),
    ];
    let calls = cases.map(|(mode, status, args, _)| {
        format!("{{ tool: shop, args: {args}, mocks: [{{ url: '*', status: {status} }}], expect_error: {mode} }}")
    });
    let checked =
        Project::with_code(code, "retries: 0", &calls.each_ref().map(String::as_str)).check("");
    assert_eq!(
        checked.fixture_statuses(),
        cases.map(|(.., status)| status),
        "{:#}",
        checked.report
    );
    Project::with_code(code, "retries: 0", &["{ tool: shop, expect_error: any }"])
        .run("check")
        .exits(2, &["`mocks`"]);
}

#[test]
fn no_secrets_needs_a_secret_to_look_for() {
    let call = ["{ tool: customer, expect: { no_secrets: true } }"];
    let leaking =
        Project::with_shop("command: faulty-mcp, env: { SHOP_TOKEN: tea-4f9c2b7e }", &call);
    leaking.check("").fails_at("fixture_call", &["A secret is in the answer"]);
    Project::with_shop("command: faulty-mcp, env: { OTHER_TOKEN: tea-4f9c2b7e }", &call)
        .check("")
        .passes();
    Project::with_shop("command: faulty-mcp", &call).check("").is("could_not_run", 3);
}

#[test]
fn a_smoke_call_passes_only_on_an_answer() {
    let check = |result| scripted::project(&[tool("orders", &["customer"], result)], &[]).check("");
    for words in ["Invalid API key", "401 Unauthorized", "429 Too Many Requests"] {
        check(refusal(words)).is("could_not_run", 3).stops_at("smoke_call", &[words]);
    }
    for result in [refusal("Bad Request"), refusal("boom"), text("Error: invalid API key")] {
        check(result).fails_at("smoke_call", &[]);
    }
    assert_eq!(
        check(text("Two orders")).is("reachable_only", 0).step("smoke_call")["status"],
        "passed"
    );
    let wanting = check(refusal("Please provide a customer"));
    assert_eq!(wanting.is("reachable_only", 0).step("smoke_call")["status"], "not_applicable");
}

#[test]
fn the_suggested_words_have_no_line_number() {
    let calls = ["{ tool: shop, expect_error: true }"];
    let checked = crate::harness::Project::with_code(
        "throw new Error('the ledger is sealed')",
        "retries: 0",
        &calls,
    )
    .check("");
    checked
        .is("could_not_run", 3)
        .stops_at("smoke_call", &["contains: \"Error: the ledger is sealed\""]);
}
