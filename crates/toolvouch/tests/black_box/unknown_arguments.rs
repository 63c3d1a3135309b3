//! An argument that the tool does not declare.

use serde_json::{Value, json};

use crate::harness::{Project, check_stdio};
use crate::scripted::{self, refusal, text, tool, traced_calls, with};

#[test]
fn it_fails_the_fixture_and_the_call_is_not_made() {
    let tools = [
        tool("invoices", &["customer"], text("[1]")),
        tool("invoice", &["id"], refusal("No such invoice")),
    ];
    for (call, nearest) in [
        ("{ tool: invoices, args: { custmer: x } }", "Did you mean `customer`?"),
        ("{ tool: invoice, args: { invoice_id: 7 }, expect_error: true }", "Did you mean `id`?"),
    ] {
        let project = scripted::project(&tools, &[call]);
        project
            .check("--trace trace.jsonl")
            .fails_at("fixture_call", &["has no argument", nearest]);
        assert_eq!(traced_calls(&project), Vec::<Value>::new());
    }
    scripted::project(&tools, &["{ tool: invoices, args: { custmer: x }, unknown_args: true }"])
        .check("")
        .passes();
    check_stdio("", &["{ prompt: greet, args: { nme: Ada } }"])
        .fails_at("fixture_call", &["Did you mean `name`?"]);
}

#[test]
fn the_schema_says_which_it_takes() {
    let filter = json!({ "type": "object", "properties": { "customer": {} } });
    let nested = |inner: Value| json!({ "type": "object", "properties": { "q": inner }, "$defs": { "filter": filter } });
    let cases = [
        (json!({ "type": "object", "properties": {} }), "{ x: 1 }", "failed"),
        (json!({ "type": "object" }), "{ x: 1 }", "passed"),
        (
            json!({ "type": "object", "properties": {}, "additionalProperties": true }),
            "{ x: 1 }",
            "passed",
        ),
        (
            json!({ "type": "object", "properties": {}, "additionalProperties": { "type": "number" } }),
            "{ x: 1 }",
            "passed",
        ),
        (
            json!({ "type": "object", "properties": {}, "patternProperties": { "^x": {} } }),
            "{ x1: 1 }",
            "passed",
        ),
        (
            json!({ "type": "object", "properties": {}, "patternProperties": { "^x": {} } }),
            "{ y: 1 }",
            "failed",
        ),
        (
            json!({ "type": "object", "allOf": [filter, { "properties": { "x": {} } }] }),
            "{ x: 1, customer: 1 }",
            "passed",
        ),
        (nested(filter.clone()), "{ q: { custmer: 1 } }", "failed"),
        (
            nested(json!({ "anyOf": [{ "$ref": "#/$defs/filter" }, { "type": "null" }] })),
            "{ q: { custmer: 1 } }",
            "failed",
        ),
        (
            nested(json!({ "type": "array", "items": filter })),
            "{ q: [{ customer: 1 }, { custmer: 1 }] }",
            "failed",
        ),
        (
            nested(json!({ "anyOf": [filter, { "type": "object" }] })),
            "{ q: { other: 1 } }",
            "passed",
        ),
        (nested(json!({ "type": "object" })), "{ q: { other: 1 } }", "passed"),
    ];
    let numbered = || cases.iter().enumerate();
    let tools: Vec<_> = numbered()
        .map(|(at, (schema, ..))| {
            with(tool(&format!("t{at}"), &[], text("Fine")), "inputSchema", schema.clone())
        })
        .collect();
    let calls: Vec<_> =
        numbered().map(|(at, (_, args, _))| format!("{{ tool: t{at}, args: {args} }}")).collect();
    let checked =
        scripted::project(&tools, &calls.iter().map(String::as_str).collect::<Vec<_>>()).check("");
    assert_eq!(checked.fixture_statuses(), cases.map(|(.., status)| status));
}

#[test]
fn javascript_with_no_schema_is_held_to_the_names_that_it_reads() {
    let check = |keys: &str| {
        let call = format!("{{ tool: shop, {keys} }}");
        Project::with_code(
            "return [params.customer ?? 'all']",
            "secrets: { REGION: north }",
            &[&call],
        )
        .check("")
    };
    check("args: { custmer: x }").fails_at("fixture_call", &["Did you mean `customer`?"]);
    check("args: { customer: x, other: 1 }").passes();
    check("withhold: [REGON]").fails_at("fixture_call", &["Did you mean `REGION`?"]);
}

#[test]
fn such_a_call_is_made_by_hand_but_not_saved() {
    let project = scripted::project(&[tool("invoices", &["customer"], text("[1]"))], &[]);
    project.run("call shop invoices custmer=x").exits(0, &["has no argument `custmer`", "1"]);
    project.run("call shop invoices custmer=x --save").exits(2, &["Did you mean `customer`?"]);
}
