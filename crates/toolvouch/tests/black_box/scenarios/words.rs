//! The words of `expect`, and `checks`.

use serde_json::{Value, json};

use crate::harness::Checked;
use crate::scripted::{project, text, tool};

fn order() -> Value {
    json!({
        "id": "AB-77", "total": 12.5, "big": 9_007_199_254_740_993_u64, "note": null, "count": "3", "token": "hunter2-hunter2",
        "customer": { "name": "Ada", "city": "Oslo" },
        "lines": [{ "sku": "tea", "amount": 2, "gift": true }, { "sku": "tea", "amount": 1 }],
    })
}

fn check_all(fixtures: &[&str]) -> Checked {
    let calls: Vec<_> = fixtures.iter().map(|rest| format!("{{ tool: order, {rest} }}")).collect();
    project(
        &[tool("order", &[], text(order()))],
        &calls.iter().map(String::as_str).collect::<Vec<_>>(),
    )
    .check("")
}

#[test]
fn each_word_passes_on_a_right_answer() {
    check_all(&[
        r"expect: { regex: 'AB-\d+' }",
        r"select: $.id, expect: { regex: '^AB-\d+$' }",
        "select: $.total, expect: { at_least: 12.5, at_most: 12.5 }",
        "select: $.big, expect: { at_least: 9007199254740993 }",
        "select: '$.lines[*].amount', expect: { at_least: 1 }",
        "select: $.lines, expect: { max_items: 2 }",
        "select: $.customer.city, expect: { one_of: [Bergen, Oslo] }",
        "select: '$.lines[*].sku', expect: { one_of: [tea] }",
        "expect: { subset: { customer: { city: Oslo }, lines: [{ amount: 1 }] } }",
        // The first item that fits `sku` is the only one that fits `gift`.
        "expect: { subset: { lines: [{ sku: tea }, { gift: true }] } }",
        "select: '$.lines[*]', expect: { subset: { sku: tea } }",
        "select: $.id, expect: { exists: true }",
        "select: $.customer.password, expect: { exists: false }",
        "select: '$.lines[*].price', expect: { exists: false }",
        "select: $..password, expect: { exists: false }",
        "select: '$.lines[2]', expect: { exists: false }",
        "expect: { schema: { type: object, required: [id], properties: { total: { type: number } } } }",
    ])
    .passes();
}

#[test]
fn each_word_fails_on_a_wrong_answer_or_the_wrong_type() {
    let cases = [
        (r"select: $.id, expect: { regex: '^\d+$' }", "does not match"),
        ("select: $.customer, expect: { regex: Ada }", "`regex` needs text"),
        ("select: $.total, expect: { at_least: 13 }", "must be at least 13: it is 12.5"),
        ("select: $.big, expect: { at_most: 9007199254740992 }", "must be at most"),
        ("select: $.count, expect: { at_least: 1 }", "`at_least` needs a number"),
        ("select: $.note, expect: { at_most: 1 }", "`at_most` needs a number"),
        ("select: '$.lines[*].amount', expect: { at_least: 2 }", "Value 2 of"),
        ("select: '$.lines[?@.amount>5].amount', expect: { at_most: 9 }", "nothing to check"),
        ("select: $.lines, expect: { max_items: 1 }", "Expected at most 1"),
        ("select: $.id, expect: { max_items: 9 }", "could not count"),
        ("select: $.customer.city, expect: { one_of: [Bergen] }", "it is \"Oslo\""),
        (
            "expect: { subset: { customer: { city: Bergen } } }",
            "-     \"city\": \"Bergen\"\n+     \"city\": \"Oslo\"",
        ),
        ("expect: { subset: { lines: [{ gift: true }, { gift: true }] } }", "`subset`"),
        ("expect: { subset: { lines: [] } }", "`subset`"),
        ("expect: { subset: { missing: null } }", "`subset`"),
        ("select: $.note, expect: { exists: true }", "is null"),
        (
            "select: $.customer.town, expect: { exists: true }",
            "`$.customer` is an object with the keys `name`, `city`",
        ),
        ("select: $.customer.city, expect: { exists: false }", "exists, and must not"),
        ("select: $.customer.citty, expect: { exists: false }", "has `city`"),
        ("select: $.buyer.password, expect: { exists: false }", "may be a mistake"),
        ("select: $.id.password, expect: { exists: false }", "is text"),
        ("expect: { schema: { required: [price] } }", "price"),
        (
            "expect: { schema: { properties: { totl: { type: string } } } }",
            "the answer has `total`",
        ),
        ("select: $.id, expect: { schema: { required: [id] } }", "describes an object"),
    ];
    let checked = check_all(&cases.map(|(fixture, _)| fixture));
    for (position, (_, saying)) in cases.into_iter().enumerate() {
        checked.has(position, "failed", &[saying]);
    }
}

#[test]
fn every_check_is_judged_and_each_failure_is_shown() {
    let checks = "checks: [{ select: $.id, expect: { equals: X } }, { select: $.total, expect: { at_least: 1 } },
        { select: $.customer, expect: { subset: { name: Bob } } }, { expect: { schema: { type: array } } }]";
    check_all(&[checks]).has(
        0,
        "failed",
        &["`$.id` does not equal", "`$.customer` does not have", "its `schema`", "- \"X\"", "Bob"],
    );
}

#[test]
fn no_word_shows_a_credential_that_it_selects() {
    let checked = check_all(&[
        "select: $.token, expect: { one_of: [a] }",
        "select: $.token, expect: { at_least: 1 }",
        "select: $.token, expect: { regex: '^a' }",
        "select: $.token, expect: { schema: { maxLength: 1 } }",
        "expect: { subset: { token: 1 } }",
    ]);
    assert_eq!(checked.fixture_statuses(), ["failed"; 5]);
    assert!(!checked.report.to_string().contains("hunter2"), "{:#}", checked.report);
}
