//! `{{name}}`: where it is filled, and what a mistake in one does.

use serde_json::json;

use crate::harness::{Project, check_stdio};
use crate::scripted::{self, text, tool, traced_calls};

const CREATE: &str =
    "{ tool: echo, args: { message: AB-77, count: 7 }, capture: { order: $.message, n: $.count } }";

fn after_create(call: &str) -> Project {
    Project::with_shop("command: faulty-mcp", &[CREATE, call])
}

#[test]
fn an_unknown_name_is_an_error_in_the_suite_wherever_it_stands() {
    for keys in [
        "tool: echo, args: { message: '{{ordr}}' }",
        "tool: echo, args: { message: ['id {{ ordr }}'] }",
        "tool: echo, args: { '{{ordr}}': 1 }",
        "tool: confirm, respond: { reason: '{{ordr}}' }",
        "resource: 'shop://orders/{{ordr}}'",
        "tool: echo, expect: { not_contains: '{{ordr}}' }",
        "tool: echo, expect: { equals: { id: '{{ordr}}' } }",
        "tool: echo, select: \"$[?@=='{{ordr}}']\", expect: { equals: [] }",
        "tool: echo, capture: { other: \"$['{{ordr}}']\" }",
        "tool: echo, test: \"test('x', () => expect(res.getText()).to.not.include('{{ordr}}'))\"",
        "tool: echo, test_file: gone.js",
    ] {
        let project = after_create(&format!("{{ {keys} }}"))
            .file("gone.js", "test('x', () => assert.ok('{{ordr}}'))");
        project
            .run("check")
            .exits(2, &["Nothing captures `ordr`", "Did you mean `order`?", "Nothing was called"]);
    }
    after_create("{ tool: echo, args: { message: '{{order.id}}' } }")
        .run("check")
        .exits(2, &["a different name"]);
    after_create("{ tool: echo, expect: { not_contains: '{order}' } }")
        .run("check")
        .exits(2, &["two braces"]);
}

#[test]
fn spaces_do_not_matter_and_four_braces_give_two() {
    let call = "{ tool: echo, args: { count: '{{ n }}', message: '{{  order}} {{{{order}} {{#if}}', '{{order}}': 1 } }";
    let checked = after_create(call).check("");
    assert_eq!(
        checked.passes().fixture(1)["args"],
        json!({ "count": 7, "message": "AB-77 {{order}} {{#if}}", "AB-77": 1 })
    );
}

#[test]
fn a_saved_call_keeps_its_braces() {
    let project = Project::new();
    project.run("call echo 'message=Hello {{name}}' --save -- faulty-mcp").exits(0, &["Saved"]);
    assert_eq!(project.check("").passes().fixture(0)["args"]["message"], "Hello {{name}}");
}

#[test]
fn a_capture_is_filled_into_paths_and_scripts_as_data() {
    for id in [json!("X1"), json!(7), json!("a'\"`${x}\\]); throw 1; //\n😀")] {
        let tools = [
            tool("create", &[], text(json!({ "id": id }))),
            tool("still_there", &[], text(json!({ "rows": [{ "id": id }] }))),
            tool(
                "gone",
                &[],
                text(
                    json!({ "rows": [{ "id": if id.is_string() { json!("other") } else { json!(8) } }] }),
                ),
            ),
        ];
        let script = "test('gone', () => expect(res.body.rows.map((row) => `${row.id}`)).to.not.include('{{id}}'))";
        let ways = [
            "select: \"$.rows[?@.id=='{{id}}']\", expect: { equals: [] }".to_owned(),
            "select: '$.rows[?@.id=={{id}}]', expect: { equals: [] }".to_owned(),
            format!("test: {}", json!(script)),
            "test_file: gone.js".to_owned(),
        ];
        let mut calls = vec!["{ tool: create, capture: { id: $.id } }".to_owned()];
        calls.extend(ways.iter().flat_map(|way| {
            ["still_there", "gone"].map(|name| format!("{{ tool: {name}, {way} }}"))
        }));
        let project =
            scripted::project(&tools, &calls.iter().map(String::as_str).collect::<Vec<_>>());
        let checked = project.file("gone.js", script).check("");
        assert_eq!(
            checked.fixture_statuses()[1..],
            ["failed", "passed"].repeat(4),
            "{:#}",
            checked.report
        );
    }
}

#[test]
fn a_capture_is_filled_into_mocks() {
    let calls = [
        "{ tool: shop, capture: { id: $.id } }",
        "{ tool: shop, args: { id: '{{id}}' }, mocks: [{ url: 'https://shop.test/{{id}}', json: { of: '{{id}}' } }], expect: { equals: { of: 7 } } }",
    ];
    let code =
        "return params.id ? (await fetch(`https://shop.test/${params.id}`)).json() : { id: 7 }";
    Project::with_code(code, "description: Finds", &calls).check("").passes();
}

#[test]
fn a_captured_list_stands_for_each_of_its_items() {
    let check = |answer: &str, expect: &str| {
        let tools = [tool("ids", &[], text(answer)), tool("page", &[], text("Only X2 is left"))];
        let calls = [
            "{ tool: ids, capture: { id: '$.a[*].id' } }",
            &format!("{{ tool: page, expect: {expect} }}"),
        ];
        scripted::project(&tools, &calls).check("")
    };
    let both = r#"{"a":[{"id":"X1"},{"id":"X2"}]}"#;
    check(both, "{ not_contains: '{{id}}' }").fails_at("fixture_call", &["contains \"X2\""]);
    check(both, "{ contains: '{{id}}' }").fails_at("fixture_call", &["does not contain \"X1\""]);
    check(r#"{"a":[{"id":"X1"}]}"#, "{ not_contains: '{{id}}' }").passes();
    check(both, "{ not_contains: 'Only {{id}}' }").fails_at("fixture_call", &["captured a list"]);
    check(r#"{"a":[]}"#, "{ not_contains: '{{id}}' }")
        .fails_at("fixture_call", &["captured an empty list"]);
    check(r#"{"a":[{"id":null}]}"#, "{ not_contains: '{{id}}' }")
        .fails_at("fixture_call", &["captured null"]);
    check(r#"{"a":[{"key":"X2"}]}"#, "{ contains: left }")
        .fails_at("fixture_call", &["has no `id`"]);
}

#[test]
fn a_filter_brings_the_earlier_fixtures_that_share_its_captures() {
    let tools = ["create", "other", "delete", "gone", "later"]
        .map(|name| tool(name, &["id"], text(r#"{"id":7}"#)));
    let calls = [
        "{ tool: create, capture: { id: $.id } }",
        "{ tool: other }",
        "{ tool: delete, args: { id: '{{id}}' } }",
        "{ tool: gone, test_file: gone.js }",
        "{ tool: later, args: { id: '{{id}}' } }",
    ];
    let project = scripted::project(&tools, &calls)
        .file("gone.js", "test('x', () => expect({{id}}).to.equal(7))");
    project.check("--filter gone --trace trace.jsonl").passes();
    let called: Vec<_> = traced_calls(&project).iter().map(|call| call["name"].clone()).collect();
    assert_eq!(called, ["create", "delete", "gone"]);
}

#[test]
fn a_name_that_is_not_a_secret_can_be_said_so() {
    let project = |keys: &str| {
        Project::with_shop("command: faulty-mcp", &[&format!("{{ tool: echo, {keys} }}")])
    };
    project("args: { token: ETH }").run("check").exits(2, &["`not_secret`"]);
    check_stdio(
        "",
        &["{ tool: echo, args: { token: ETH }, not_secret: [token], expect: { contains: ETH } }"],
    )
    .passes();
    let key = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let ran = project(&format!("args: {{ token: {key} }}, not_secret: [token]")).run("check");
    assert!(!ran.exits(2, &["looks like a credential"]).stderr.contains(&key));
}
