//! Chai scripts on fixtures, and in `call --test`.

use serde_json::json;

use crate::harness::{Project, assert_says, column};
use crate::reports::every_report;

fn with_script(call: &str, script: &str) -> Project {
    Project::with_shop(
        "command: faulty-mcp, env: { SHOP_TOKEN: in-use-0123456789012345678901234567890123456789 }",
        &[&format!("{{ {call}, test_file: t.js }}")],
    )
    .file("t.js", script)
}

#[test]
fn a_script_sees_each_kind_of_answer() {
    let cases = [
        (
            "tool: get_order_status, args: { order_number: AB-77 }",
            "expect(res.body.order.status).to.equal('shipped'); expect(res.responseTime).to.be.a('number')",
        ),
        (
            "prompt: greet, args: { name: Ada }",
            "expect(res.messages).to.have.length(1); assert.include(res.getText(), 'Ada')",
        ),
        ("resource: 'shop://policy'", "expect(res.contents[0].uri).to.equal('shop://policy')"),
        (
            "tool: throw, expect_error: true",
            "expect(res.isError).to.be.true; expect(res.body.code).to.equal(-32602)",
        ),
    ];
    for (call, assertions) in cases {
        let checked =
            with_script(call, &format!("test('holds', async () => {{ {assertions} }})")).check("");
        assert_eq!(column(&checked.passes().fixture(0)["tests"], "status"), ["passed"]);
    }
    Project::with_shop(
        "command: faulty-mcp",
        &["{ tool: list_orders, test: \"test('inline', () => expect(res.body.orders).to.be.empty)\" }"],
    )
    .check("")
    .fails_at("fixture_call", &["inline"]);
}

#[test]
fn a_script_that_proves_nothing_fails_its_fixture() {
    let cases = [
        ("expect(1).to.equal(1)", "test", 0),
        ("test('first', () => {});\nthrow new Error('at the top')", "at line 2", 1),
        ("test('a', () => {", "SyntaxError", 0),
        ("test('waits', () => new Promise(() => {})); test('next', () => {})", "waits", 2),
        ("test('first', () => {}); test('spins', () => { for (;;) {} })", "Timeout", 2),
        ("test('online', () => fetch('http://127.0.0.1/'))", "network", 1),
    ];
    for (script, saying, rows) in cases {
        let checked =
            with_script("tool: list_orders", script).env("TOOLVOUCH_SCRIPT_TIME", "2s").check("");
        assert_eq!(
            column(&checked.fails_at("fixture_call", &[saying]).fixture(0)["tests"], "name").len(),
            rows,
            "{script}"
        );
    }
    with_script("tool: throw", "test('passes', () => {})")
        .check("")
        .fails_at("smoke_call", &["refused"]);
    Project::with_shop("command: faulty-mcp", &["{ tool: echo, test_file: missing.js }"])
        .check("")
        .is("could_not_run", 3)
        .stops_at("config", &["missing.js"]);
}

#[test]
fn every_report_shows_the_rows_and_the_console() {
    let script = "console.info('looking closely'); test('one holds', () => {}); test('the first id', () => expect(res.body.orders[0]).to.deep.equal({ id: 'ZZ-99' }, 'ids'))";
    let project = with_script("tool: list_orders", script);
    let reports = every_report(&project);
    for report in &reports[..5] {
        assert_says(report, &["looking closely", "one holds", "the first id", "ZZ-99", "AB-77"]);
    }
    assert!(
        reports[0]
            .lines()
            .any(|line| line.contains("\"id\": \"ZZ-99\"") && line.contains("\"id\": \"AB-77\"")),
        "{}",
        reports[0]
    );
    let checked = project.check("");
    let row = &checked.fixture(0)["tests"][1];
    assert_eq!(
        (&row["expected"], &row["actual"]),
        (&json!({ "id": "ZZ-99" }), &json!({ "id": "AB-77" }))
    );
}

#[test]
fn a_script_cannot_carry_a_secret_into_a_report() {
    let script = "for (const [name, value] of Object.entries(res.body)) test(name, () => { console.log(value); expect(value).to.equal('other') })";
    for report in every_report(&with_script("tool: customer", script)) {
        for secret in ["ada@example.com", "eyJ", "tea-for-two", "in-use-0123"] {
            assert!(!report.contains(secret), "{secret} is in:\n{report}");
        }
    }
}

#[test]
fn call_runs_a_script_and_exits_by_it() {
    let project = Project::new()
        .file("two.js", "test('two orders', () => expect(res.body.orders.length).to.equal(2))");
    project.run("call list_orders --test two.js -- faulty-mcp").exits(0, &["✓ two orders"]);
    project
        .run("call list_orders --test two.js -- faulty-mcp token-expired")
        .exits(1, &["✗ two orders", "expected", "actual"]);
    project
        .run("call list_orders --test two.js --json -- faulty-mcp")
        .exits(0, &["\"passed\": true"]);
}
