//! Expectations that would be true of any answer, if they were read as they are written.

use serde_json::{Value, json};

use crate::harness::assert_says;
use crate::scripted::{self, project_with_block, text, tool};

/// Each case is a result, the fixture's keys, and part of its failure's message, or "" if it
/// passes.
fn judge(cases: &[(Value, &str, &str)]) {
    let numbered = || cases.iter().enumerate();
    let tools: Vec<_> =
        numbered().map(|(at, (result, ..))| tool(&format!("t{at}"), &[], result.clone())).collect();
    let calls: Vec<_> =
        numbered().map(|(at, (_, keys, _))| format!("{{ tool: t{at}, {keys} }}")).collect();
    let checked =
        scripted::project(&tools, &calls.iter().map(String::as_str).collect::<Vec<_>>()).check("");
    for (at, (result, keys, saying)) in numbered() {
        let check = checked.fixture(at);
        assert_eq!(
            check["status"],
            if saying.is_empty() { "passed" } else { "failed" },
            "{result}, {keys}: {check:#}"
        );
        assert_says(check["message"].as_str().unwrap(), &[saying]);
    }
}

#[test]
fn a_path_that_is_not_there_fails_and_an_empty_list_passes() {
    let body = || text(r#"{"errors":[{"m":"x","code":7}],"none":[],"note":"boom"}"#);
    judge(&[
        (
            body(),
            "select: '$.erors[*]', expect: { not_contains: x }",
            "has no `erors`, but there is `errors`",
        ),
        (body(), "select: '$.erors[*]', expect: { equals: [] }", "has no `erors`"),
        (body(), "select: \"$['erors'][0:5]\", expect: { equals: [] }", "has no `erors`"),
        (body(), "select: '$.errors[*].mm', expect: { not_contains: x }", "has no `mm`"),
        (body(), "select: '$..mm', expect: { equals: [] }", "has no `mm`"),
        (body(), "select: '$.note[*]', expect: { equals: [] }", "is text, not a list"),
        (body(), "select: '$.errors[?@.cod==7]', expect: { equals: [] }", "no item has `@.cod`"),
        (body(), "select: '$.errors[?@.cod]', expect: { equals: [] }", "but there is `code`"),
        (
            body(),
            "select: \"$.errors[?@.code=='7']\", expect: { equals: [] }",
            "is compared with text",
        ),
        (body(), "select: '$.none[*]', expect: { equals: [] }", ""),
        (body(), "select: '$.none[*].m', expect: { not_contains: x }", ""),
        (body(), "select: '$.none[?@.code==7]', expect: { equals: [] }", ""),
        (body(), "select: '$.errors[?@.code==8].m', expect: { equals: [] }", ""),
        (body(), "select: '$.errors[?@.fatal]', expect: { equals: [] }", ""),
    ]);
}

#[test]
fn unwanted_text_is_found_in_any_spelling() {
    let status = r#"expect: { not_contains: '"status": "error"' }"#;
    judge(&[
        (text(r#"{"status":"error"}"#), status, "must not"),
        (text("{'status': 'error'}"), status, "must not"),
        (text("Got {\n \"status\" :\n \"error\" }"), status, "must not"),
        (text(r#"{"status":"error"}"#), "expect: { not_contains: 'status: error' }", "must not"),
        (text(r#"The name is "M\u00fcller" here"#), "expect: { not_contains: Müller }", "must not"),
        (text("M&#252;ller"), "expect: { not_contains: Müller }", "must not"),
        (text("Mu\u{308}ller"), "expect: { not_contains: Müller }", "must not"),
        (text("internal\n  error"), "expect: { not_contains: internal error }", "must not"),
        (text(r#"{"status":"ok","errors":[]}"#), status, ""),
        (text(r#"{"errors":[]}"#), r#"expect: { not_contains: '"error"' }"#, ""),
        (text("15001"), "expect: { not_contains: ' 500 ' }", ""),
    ]);
}

#[test]
fn wanted_text_is_no_key_and_agrees_with_the_structured_content() {
    let beside = |structured: Value| json!({ "content": [{ "type": "text", "text": "It shipped" }], "structuredContent": structured });
    let shipped = "expect: { contains: shipped }";
    judge(&[
        (text(r#"{"shipped": false, "w": NaN}"#), shipped, "only a key"),
        (text("{'id': 1, 'is_shipped': False}"), shipped, "only a key"),
        (text("Here:\n```json\n{\n  \"shipped\": false\n}\n```"), shipped, "only a key"),
        (text(r#"{"status": "shipped", "w": NaN}"#), shipped, ""),
        (text(r#"It is "shipped": see the note"#), shipped, ""),
        (beside(json!({ "status": "lost" })), shipped, "`structuredContent` does not"),
        (beside(json!({ "shipped": false })), shipped, "`structuredContent` does not"),
        (beside(json!({ "status": "SHIPPED" })), shipped, ""),
    ]);
}

#[test]
fn min_items_counts_results_and_not_what_holds_them() {
    let groups = "select: '$.groups[*].items', expect: { min_items: 2 }";
    judge(&[
        (
            text(r#"{"error":"nope","details":["bad"]}"#),
            "expect: { min_items: 1 }",
            "reports a failure in `error`",
        ),
        (
            text(r#"{"success":false,"hints":["a"]}"#),
            "expect: { min_items: 1 }",
            "reports a failure",
        ),
        (text(r#"{"error":null,"rows":[1]}"#), "expect: { min_items: 1 }", ""),
        (text(r#"{"groups":[{"items":[]},{"items":[]}]}"#), groups, "has 0 items"),
        (text(r#"{"groups":[{"items":[1,2]}]}"#), groups, ""),
        (
            text(r#"{"rows":[[1,2]]}"#),
            "select: '$.rows[*]', expect: { min_items: 2 }",
            "has 1 item",
        ),
        (
            text(r#"{"rows":[{"id":null}]}"#),
            "select: '$.rows[*].id', expect: { min_items: 1 }",
            "has 0 items",
        ),
    ]);
}

#[test]
fn an_error_without_its_flag_is_no_success() {
    judge(&[
        (text("Error: Only SELECT queries are allowed"), "label: a", "without `isError`"),
        (text(r#"{"success":false}"#), "expect: { not_contains: secret }", "without `isError`"),
        (text("Error: disk full"), "expect: { contains: disk full }", ""),
        (text("Errors: 0"), "label: b", ""),
    ]);
}

#[test]
fn text_that_yaml_changes_gets_its_meant_result_or_is_refused() {
    let tools = [tool("t", &["id"], text("Order #99: internal error happened"))];
    let project = |keys: &str| project_with_block(&tools, &format!("tool: t\n{keys}"));
    for block in ["|", ">", "|+"] {
        let checked =
            project(&format!("expect:\n  not_contains: {block}\n    internal error")).check("");
        checked.fails_at("fixture_call", &["contains \"internal error\""]);
    }
    project("expect:\n  not_contains: |\n    error\n    failed")
        .run("check")
        .exits(2, &["several lines"]);
    project("expect:\n  contains: |\n    internal error").run("check").exits(1, &["`|-`"]);
    for keys in [
        "expect:\n  contains: Order #42",
        "expect:\n  contains:\n    - Order # 42",
        "args:\n  id: Order #42",
    ] {
        project(keys).run("check").exits(2, &["start of a comment", "Put quotes"]);
    }
    project("expect:\n  contains: Order # any will do").check("").passes();
    project("expect:\n  contains: 'Order #99' #1").check("").passes();
}

#[test]
fn a_variable_is_refused_where_it_would_pass_unfilled() {
    let tools = [tool("t", &["id"], text("The word is teapot, not ${WORD}"))];
    let project = |keys: &str| {
        scripted::project(&tools, &[&format!("{{ tool: t, {keys} }}")]).env("WORD", "teapot")
    };
    for keys in [
        "expect: { not_contains: '${WORD}' }",
        "select: \"$[?@=='${WORD}']\", expect: { equals: [] }",
        "args: { id: '${WORD}' }, expect_error: true",
    ] {
        project(keys).run("check").exits(2, &["`${WORD}` is not expanded in a fixture"]);
    }
    project("expect: { not_contains: '$${WORD}' }")
        .check("")
        .fails_at("fixture_call", &["contains \"${WORD}\""]);
    assert_eq!(
        project("args: { id: '$${WORD}' }, expect_error: true").check("").fixture(0)["args"]["id"],
        "${WORD}"
    );
}
