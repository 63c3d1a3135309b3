//! Wrong answers that come close to meeting a fixture.

use serde_json::{Value, json};

use crate::scripted::{project, refusal, text, tool};

#[track_caller]
fn fails(answer: Value, rest: &str, saying: &str) {
    let fixture = format!("{{ tool: list, {rest} }}");
    project(&[tool("list", &["cursor"], answer)], &[&fixture]).check("").has(
        0,
        "failed",
        &[saying],
    );
}

#[test]
fn an_item_that_lacks_the_field_fails_a_word_about_each_value() {
    let lines = text(json!([{ "price": 1 }, { "cost": 9 }]));
    for word in ["exists: true", "at_most: 1"] {
        let rest = format!("select: '$[*].price', expect: {{ {word} }}");
        fails(lines.clone(), &rest, "`price` is missing in 1 of the 2 values of `$[*]`");
    }
    let filtered = "{ tool: list, select: '$[?@.price].price', expect: { at_most: 1 } }";
    project(&[tool("list", &[], lines)], &[filtered]).check("").passes();
}

#[test]
fn an_error_does_not_meet_an_upper_limit_or_a_loose_pattern() {
    let saying = "an error without `isError`";
    let failure = text(json!({ "error": "The database is down", "items": [] }));
    fails(failure, "select: $.items, expect: { max_items: 0 }", saying);
    fails(text("Error: order 5 not found"), r"expect: { regex: '\d+' }", saying);
    fails(text("a"), "expect: { regex: '{{cell}}' }, each: [{ cell: '' }]", "cannot fail");
}

#[test]
fn a_list_that_breaks_off_is_not_a_whole_list() {
    let paging = "all_pages: { next: $.offset, arg: cursor, items: $.items }";
    for (page, saying) in [
        (json!({ "items": [1], "ofset": 1 }), "the answer has `ofset`"),
        (json!({ "items": [1], "offset": null, "has_more": true }), "`has_more` is true"),
        (json!({ "items": [], "error": "The database is down" }), "reports a failure"),
    ] {
        fails(text(page), paging, saying);
    }
}

#[test]
fn a_call_that_fails_for_another_reason_has_not_lost_a_race() {
    let race = ["{ together: [{ tool: win }, { tool: lose }], successes: 1 }"];
    let check = |words| {
        project(&[tool("win", &[], text("ok")), tool("lose", &[], refusal(words))], &race).check("")
    };
    for words in ["Sold out", "It was already sent", "The database is locked"] {
        check(words).passes();
    }
    for words in ["Please set your API key", "503 Service Unavailable", "Internal server error"] {
        check(words).has(0, "failed", &["Call 2", words]);
    }
}
