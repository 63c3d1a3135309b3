use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_core::analysis::classify::{self, Category, OperatorRule, Rules};
use toolvouch_core::model::catalog::Kind;
use toolvouch_core::model::outcome::{Answer, Arguments, CallFailure, Cause, Outcome, Stage};

const CRASH: &str = "Cannot read properties of undefined (reading 'id')";

fn result(raw: Value) -> Outcome {
    Outcome::new(Duration::ZERO, Ok(Answer::Result { kind: Kind::Tool, raw }))
}

pub fn refused(text: &str) -> Outcome {
    result(json!({ "content": [{ "type": "text", "text": text }], "isError": true }))
}

pub fn succeeded() -> Outcome {
    result(json!({ "content": [{ "type": "text", "text": CRASH }] }))
}

pub fn unanswered(cause: Cause, quote: &str) -> Outcome {
    Outcome::new(Duration::ZERO, Err(CallFailure::new(cause, "It ended", "Look.").quoting(quote)))
}

pub fn one_rule(pattern: &str, category: Category) -> Rules {
    Rules::new(vec![OperatorRule::new("ours", pattern, category).unwrap()])
}

#[track_caller]
fn check(outcome: Outcome, expected: &str) {
    let found = classify::outcome(&outcome, &Rules::default()).unwrap();
    assert_eq!(format!("{} {}", found.category.name(), found.rule), expected);
}

#[test]
fn a_success_has_no_category_whatever_it_says() {
    assert_eq!(classify::outcome(&succeeded(), &one_rule("read", Category::Broken)), None);
}

#[test]
fn the_cause_of_no_answer_decides() {
    check(unanswered(Cause::Checker, CRASH), "checker checker-fault");
    check(unanswered(Cause::TimedOut, CRASH), "transient no-answer-in-time");
    check(unanswered(Cause::Transient, ""), "transient connection-fault");
    check(unanswered(Cause::Unauthorized, ""), "config not-signed-in");
    check(unanswered(Cause::Disconnected, "city is required"), "broken server-gone");
    check(unanswered(Cause::Unusable, "Invalid URL"), "broken unusable-answer");
}

#[test]
fn nothing_is_the_arguments_fault_while_loading() {
    let loading = |outcome| Outcome { stage: Stage::Load, ..outcome };
    check(loading(refused("Not found")), "broken load-failed");
    check(loading(refused("The teapot sighed")), "broken load-failed");
    check(loading(refused("workspace is required")), "config load-needs-setting");
    check(loading(refused("HTTP 503")), "transient unavailable");
    check(
        loading(unanswered(Cause::Disconnected, "SHOP_TOKEN must be set")),
        "config missing-variable",
    );
}

#[test]
fn the_class_of_a_thrown_error_comes_before_its_words() {
    let thrown =
        |class: &str, text| Outcome { error_class: Some(class.to_owned()), ..refused(text) };
    check(thrown("ReferenceError", "SHOP_TOKEN is not defined"), "broken class-crash");
    check(thrown("AI_LoadAPIKeyError", "No"), "config class-config");
    check(thrown("TimeoutError", "Invalid"), "transient class-transient");
    check(thrown("RateLimitError", "Insufficient credits"), "config no-credit");
    check(thrown("ZodError", "No"), "input class-input");
    check(thrown("TypeError", "The teapot sighed"), "broken type-error");
    check(thrown("TypeError", "city must be a string"), "input unmet-requirement");
}

#[test]
fn the_last_request_of_the_tool_comes_before_its_words() {
    let after = |statuses: &[Option<u16>], text| Outcome {
        request_statuses: statuses.to_vec(),
        ..refused(text)
    };
    check(after(&[Some(401)], CRASH), "config request-unauthorized");
    check(after(&[Some(200), Some(503)], "City not found"), "transient request-transient");
    check(after(&[Some(429), Some(200)], CRASH), "broken null-access");
    check(after(&[Some(401), None], "Network request failed"), "broken unreachable");
    check(after(&[Some(403)], "Rate limit exceeded"), "transient rate-limit");
    check(after(&[Some(404)], "No"), "input request-refused");
    check(after(&[Some(404)], CRASH), "broken null-access");
    check(after(&[Some(500)], "City not found"), "broken request-failed");
    check(
        Outcome { blocked_request: Some("No".into()), ..refused("fetch failed") },
        "config request-blocked",
    );
}

#[test]
fn a_json_rpc_code_decides_unless_it_hides_a_crash_or_a_missing_key() {
    let error = |error| Outcome::new(Duration::ZERO, Ok(Answer::Error(error)));
    let rpc = |code: i64, text: &str| error(json!({ "code": code, "message": text }));
    check(rpc(-32602, "The timeout is odd"), "input rpc-invalid-params");
    check(rpc(-32602, "Output validation error"), "broken bad-output");
    check(rpc(-32602, "API key not provided"), "config missing-key");
    check(rpc(-32002, "No"), "input rpc-resource-not-found");
    check(rpc(-32601, "Method not found"), "broken rpc-method-not-found");
    check(rpc(-32042, "No"), "config rpc-needs-consent");
    check(rpc(-32603, "Unknown city"), "input no-such-thing");
    check(
        error(json!({ "code": -32603, "message": "Failed", "data": CRASH })),
        "broken null-access",
    );
}

#[test]
fn arguments_that_break_the_schema_excuse_a_refusal_but_no_crash() {
    let given = |arguments, text| Outcome { arguments, ..refused(text) };
    check(given(Arguments::Rejected, "at /apiKey, it is required"), "input arguments-rejected");
    check(given(Arguments::Unfit, "No"), "input arguments-unfit");
    check(given(Arguments::Unfit, CRASH), "broken null-access");
    check(given(Arguments::Fit, "No"), "broken unrecognised");
}

#[test]
fn a_missing_table_or_file_is_the_callers_fault_only_if_they_named_it() {
    let no_file = "ENOENT: no such file or directory, open '/app/template.html'";
    for (message, given, is_lost) in [
        (r#"relation "orders" does not exist"#, json!({ "id": 7 }), true),
        (r#"relation "orders" does not exist"#, json!({ "sql": "SELECT * FROM Orders" }), false),
        (r#"relation "tenant_7" does not exist"#, json!({ "tenant": 7 }), false),
        (r#"relation "" does not exist"#, json!({ "table": "" }), false),
        ("no such column: emial", json!({}), true),
        ("no such table: None", json!({}), false),
        ("Table 'shop.users' doesn't exist", json!({ "name": "Ada" }), true),
        ("Table 'shop.users' doesn't exist", json!({ "table": "users" }), false),
        (no_file, json!({}), true),
        (no_file, json!({ "page": 1 }), false),
        ("No orders found", json!({}), false),
    ] {
        let outcome = Outcome { given: given.as_object().cloned(), ..refused(message) };
        check(outcome, if is_lost { "broken lost-part" } else { "input no-such-thing" });
    }
}

#[test]
fn data_beside_a_returned_error_is_not_read_as_the_error() {
    let body = json!({ "success": false, "error": "City not found", "query": "what is a TypeError timeout" });
    let content = json!([{ "type": "text", "text": body.to_string() }]);
    check(
        result(json!({ "content": content, "structuredContent": body, "isError": true })),
        "input no-such-thing",
    );
}

#[test]
fn an_operators_rule_beats_facts_but_never_blames_a_tool_for_our_fault() {
    let rules = one_rule(r"TEAPOT \d+", Category::Input);
    let decided = |outcome| classify::outcome(&outcome, &rules).unwrap();
    let found = decided(Outcome {
        request_statuses: vec![Some(503)],
        ..refused("teapot 7 is not a function")
    });
    assert_eq!(
        (found.category, found.rule.as_str(), found.is_crash),
        (Category::Input, "ours", false)
    );
    assert_eq!(decided(unanswered(Cause::Checker, "teapot 7")).category, Category::Checker);
    assert_eq!(decided(refused(CRASH)).rule, "null-access");
}

#[test]
fn an_invalid_rule_is_refused_with_its_cause() {
    let long = "a".repeat(1_001);
    for (name, pattern, category, cause) in [
        (" ", "a", Category::Input, "name"),
        ("unrecognised", "a", Category::Input, "no rule"),
        ("ours", "a", Category::Checker, "not on its text"),
        ("ours", "(a", Category::Input, "unclosed group"),
        ("ours", "(?=a)", Category::Input, "look-around"),
        ("ours", "a*", Category::Input, "empty text"),
        ("ours", &long, Category::Input, "1000 characters"),
        ("ours", "(a{1000}){1000}", Category::Input, "too large"),
    ] {
        let error = OperatorRule::new(name, pattern, category).unwrap_err();
        assert!(error.message.contains(cause) && !error.fix.is_empty(), "{error:?}");
    }
}
