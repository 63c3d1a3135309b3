//! `expect`, `select`, `expect_error`, `capture` and `max_time`.

use serde_json::{Value, json};

use crate::harness::{SHIPPED, assert_says, check_stdio};

fn texts(texts: &[&str]) -> Value {
    json!({ "content": Value::from_iter(texts.iter().map(|text| json!({ "type": "text", "text": text }))) })
}

fn text(text: &str) -> Value {
    texts(&[text])
}

/// Each case is a result, the fixture's keys, the status that it gets, and part of its message.
fn judge(cases: &[(Value, &str, &str, &str)]) {
    let calls: Vec<_> = cases
        .iter()
        .map(|(result, keys, ..)| {
            format!("{{ tool: reply, args: {{ result: {result} }}, {keys} }}")
        })
        .collect();
    let checked = check_stdio("", &calls.iter().map(String::as_str).collect::<Vec<_>>());
    for (position, (result, keys, status, saying)) in cases.iter().enumerate() {
        let check = checked.fixture(position);
        assert_eq!(check["status"], *status, "{result} with {keys}: {check:#}");
        assert_says(check["message"].as_str().unwrap(), &[saying]);
    }
}

#[test]
fn contains_searches_values_only() {
    let unshipped = r#"{"shipped": false}"#;
    judge(&[
        (text("It has shipped"), "expect: { contains: shipped }", "passed", ""),
        (text("It has shipped"), "expect: { contains: [has, late] }", "failed", "\"late\""),
        (text("It has Shipped"), "expect: { contains: shipped }", "failed", "if case"),
        (text(unshipped), "expect: { contains: shipped }", "failed", "only a key"),
        (texts(&[unshipped, unshipped]), "expect: { contains: shipped }", "failed", "only a key"),
        (
            json!({ "content": [], "structuredContent": { "result": unshipped } }),
            "expect: { contains: shipped }",
            "failed",
            "only a key",
        ),
        (text(r#"{"a": [{"city": "Troms\u00f8"}]}"#), "expect: { contains: Tromsø }", "passed", ""),
        (
            json!({ "content": [], "structuredContent": { "temp": 4 } }),
            "expect: { contains: 4 }",
            "passed",
            "",
        ),
        (text("Version 1.1"), "expect: { contains: 1.10 }", "failed", "\"1.10\""),
        (text("Sent 2026-01-15"), "expect: { contains: 2026-01-15 }", "passed", ""),
        (
            text(&format!("{unshipped}\n{unshipped}")),
            "expect: { contains: shipped }",
            "failed",
            "only a key",
        ),
        (texts(&["one", "two"]), "expect: { contains: \"one\\ntwo\" }", "passed", ""),
    ]);
}

#[test]
fn not_contains_searches_keys_too() {
    judge(&[
        (text(r#"{"error": null}"#), "expect: { not_contains: error }", "failed", "must not"),
        (
            json!({ "content": [], "structuredContent": { "error": 1 } }),
            "expect: { not_contains: error }",
            "failed",
            "",
        ),
        (text(r#"{"a": "\u0065rror"}"#), "expect: { not_contains: error }", "failed", ""),
        (
            json!({ "content": [{ "type": "resource", "resource": { "uri": "a://b", "text": "an error" } }] }),
            "expect: { not_contains: error }",
            "failed",
            "must not",
        ),
        (text("All is well"), "expect: { not_contains: [error, Well] }", "passed", ""),
    ]);
}

#[test]
fn equals_compares_the_body() {
    let both = json!({ "content": [{ "type": "text", "text": "other" }], "structuredContent": { "a": 1 } });
    judge(&[
        (text(r#"{"b": 2.0, "a": [1]}"#), "expect: { equals: { a: [1], b: 2 } }", "passed", ""),
        (text(r#"{"a": 1, "b": 2}"#), "expect: { equals: { a: 1 } }", "failed", "does not equal"),
        (both, "expect: { equals: { a: 1 } }", "passed", ""),
        (text("plain"), "expect: { equals: plain }", "passed", ""),
        (texts(&[]), "expect: { equals: null }", "passed", ""),
        (text("plain"), "expect: { equals: null }", "failed", "text, not null"),
        (text("5"), "expect: { equals: '5' }", "failed", "a number, not text"),
        (
            text("12345678901234567890123"),
            "expect: { equals: 12345678901234567890124 }",
            "failed",
            "",
        ),
    ]);
    let checked = check_stdio(
        "",
        &["{ tool: list_orders, select: '$.orders[0]', expect: { equals: { id: AB-99 } } }"],
    );
    assert_eq!(
        checked.fixture(0)["diff"],
        "- expected\n+ actual\n  {\n-   \"id\": \"AB-99\"\n+   \"id\": \"AB-77\"\n  }"
    );
}

#[test]
fn min_items_counts_one_list_or_says_that_it_could_not() {
    judge(&[
        (text("[1, 2]"), "expect: { min_items: 2 }", "passed", "2 items"),
        (text("[1]"), "expect: { min_items: 2 }", "failed", "at least 2"),
        (
            text(r#"{"rows": [1], "errors": [], "total": 1}"#),
            "expect: { min_items: 1 }",
            "passed",
            "`rows`",
        ),
        (
            text(r#"{"errors": ["expired"]}"#),
            "expect: { min_items: 1 }",
            "failed",
            "could not count",
        ),
        (text(r#"{"a": [1], "b": [1]}"#), "expect: { min_items: 1 }", "failed", "could not count"),
        (
            json!({ "content": [], "structuredContent": text("one") }),
            "expect: { min_items: 1 }",
            "failed",
            "could not count",
        ),
        (texts(&["one", "two"]), "expect: { min_items: 1 }", "failed", "could not count"),
        (text(r#"{"a": [1], "b": [1]}"#), "select: $.b, expect: { min_items: 1 }", "passed", ""),
    ]);
}

#[test]
fn select_gives_a_value_or_a_list() {
    let orders = || text(r#"{"orders": [{"id": 1, "state": "open"}], "note": "late"}"#);
    judge(&[
        (orders(), "select: '$.orders[0].id', expect: { equals: 1 }", "passed", ""),
        (orders(), "select: '$.orders[*].id', expect: { equals: [1] }", "passed", ""),
        (orders(), "select: '$.orders[?@.id==2]', expect: { equals: [] }", "passed", ""),
        (orders(), "select: $.nothing, expect: { not_contains: x }", "failed", "found nothing"),
        (orders(), "select: $.orders, expect: { contains: late }", "failed", "`$.orders`"),
    ]);
}

#[test]
fn a_refusal_fails_unless_it_is_expected() {
    let refused =
        || json!({ "content": [{ "type": "text", "text": "No such order" }], "isError": true });
    judge(&[
        (refused(), "label: no assertion at all", "failed", "No such order"),
        (refused(), "expect: { contains: order }", "failed", "returned an error"),
        (
            refused(),
            "expect_error: true, expect: { contains: No such }",
            "passed",
            "refused as expected",
        ),
        (refused(), "expect_error: true, expect: { contains: expired }", "failed", "expired"),
        (text("Fine"), "expect_error: true", "failed", "expects a refusal"),
    ]);
    check_stdio("", &["{ tool: throw }"])
        .fails_at("smoke_call", &["-32602", "Order numbers start with AB"]);
    check_stdio("", &["{ tool: throw, expect_error: true, expect: { contains: start with AB } }"])
        .passes();
}

#[test]
fn max_time_fails_a_slow_answer() {
    let checked = check_stdio(
        "",
        &["{ tool: sleep, args: { ms: 100 }, max_time: 10ms }", "{ tool: sleep, max_time: 1m }"],
    );
    assert_eq!(
        checked.fails_at("fixture_call", &["`max_time` is 10 ms"]).fixture_statuses(),
        ["failed", "passed"]
    );
}

#[test]
fn arguments_are_sent_as_written() {
    let args = "{ zip: 01234, phone: +4712345678, big: 12345678901234567890123, price: 1.10, country: no, day: 2026-01-15, t: '{{{{other}} ${HOME}' }";
    let sent = r#"{"zip":"01234","phone":"+4712345678","big":12345678901234567890123,"price":1.10,"country":"no","day":"2026-01-15","t":"{{other}} ${HOME}"}"#;
    assert_eq!(
        check_stdio("", &[&format!("{{ tool: echo, args: {args} }}")]).passes().fixture(0)["excerpt"],
        sent
    );
}

#[test]
fn captured_values_reach_later_calls() {
    let checked = check_stdio(
        "",
        &[
            "{ tool: echo, args: { count: 7, id: AB-77, u: '{{uuid}}', t: '{{timestamp}}' }, capture: { n: $.count, id: $.id } }",
            "{ tool: echo, args: { count: '{{n}}', message: 'no. {{n}}' }, expect: { equals: { count: 7, message: no. 7 } } }",
            "{ resource: 'shop://orders/{{id}}', expect: { not_contains: '{{id}}' } }",
            "{ tool: echo, capture: { n: $.nothing } }",
            "{ tool: echo, args: { count: '{{n}}' } }",
        ],
    );
    assert_eq!(checked.fixture_statuses(), ["passed", "passed", "failed", "failed", "not_run"]);
    let sent = &checked.fixture(0)["args"];
    assert_eq!(
        sent["u"].as_str().unwrap().split('-').map(str::len).collect::<Vec<_>>(),
        [8, 4, 4, 4, 12]
    );
    assert!(sent["t"].as_str().unwrap().ends_with('Z'), "{sent}");
}

#[test]
fn a_misspelt_tool_fails_tools_list_even_if_a_refusal_is_expected() {
    let checked = check_stdio("", &["{ tool: list_order, expect_error: true }", SHIPPED]);
    checked.fails_at("tools_list", &["no tool `list_order`", "Did you mean `list_orders`?"]);
    assert_eq!(checked.fixture_statuses(), ["not_run", "passed"]);
}

#[test]
fn an_empty_capture_makes_no_expectation_that_always_holds() {
    let calls = [
        "{ tool: echo, args: { message: '' }, capture: { e: $.message } }",
        "{ tool: echo, expect: { contains: '{{e}}' } }",
    ];
    check_stdio("", &calls).fails_at("fixture_call", &["captured value is empty"]);
}
