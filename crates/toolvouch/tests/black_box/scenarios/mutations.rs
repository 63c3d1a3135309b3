//! Tests the tester on the keys of scenarios: one mistyped name, or one broken part of an answer,
//! must never exit 0.

use serde_json::{Value, json};

use super::NOTES;
use crate::harness::Project;
use crate::mutations::{Random, SEED, broken_bodies, names_in};
use crate::scripted::{project, refusal, text, tool};

/// A fixture, the pointers that it speaks of, and further bodies that it forbids.
type Case = (Value, &'static [&'static str], Vec<Value>);

fn body() -> Value {
    json!({ "order": { "code": "AB-77", "total": 12, "state": "open", "lines": [{ "sku": "tea" }] } })
}

fn body_with(key: &str, value: Value) -> Value {
    let mut body = body();
    body["order"][key] = value;
    body
}

fn cases() -> Vec<Case> {
    let select = |path: &str, expect: Value| json!({ "select": path, "expect": expect });
    let schema = json!({ "required": ["total"], "properties": { "total": { "type": "integer", "minimum": 12, "maximum": 12 } } });
    vec![
        (
            select("$.order.code", json!({ "regex": "^AB-\\d+$" })),
            &["/order", "/order/code"],
            vec![],
        ),
        (
            select("$.order.total", json!({ "at_least": 12, "at_most": 12 })),
            &["/order/total"],
            vec![],
        ),
        (select("$.order.state", json!({ "one_of": ["open", "paid"] })), &["/order/state"], vec![]),
        (
            select("$.order.lines[*].sku", json!({ "one_of": ["tea"] })),
            &["/order/lines", "/order/lines/0/sku"],
            vec![],
        ),
        (
            select("$.order.lines", json!({ "max_items": 1 })),
            &["/order"],
            vec![body_with("lines", json!([1, 2])), body_with("lines", json!("x"))],
        ),
        (
            select("$.order.code", json!({ "exists": true })),
            &["/order"],
            vec![body_with("code", Value::Null)],
        ),
        (select("$.order", json!({ "schema": schema })), &["/order", "/order/total"], vec![]),
        (
            json!({ "expect": { "subset": { "order": { "total": 12, "lines": [{ "sku": "tea" }] } } } }),
            &["/order", "/order/total", "/order/lines", "/order/lines/0/sku"],
            vec![],
        ),
        (
            json!({ "checks": [select("$.order.total", json!({ "equals": 12 })), select("$.order.state", json!({ "equals": "open" }))] }),
            &["/order/total", "/order/state"],
            vec![],
        ),
        (
            json!({ "golden": { "ignore": ["$.order.code"] } }),
            &["/order/total", "/order/lines/0/sku"],
            vec![body_with("more", json!(1))],
        ),
        (
            json!({ "until": { "every": "1ms", "for": "2ms" }, "select": "$.order.state", "expect": { "equals": "open" } }),
            &["/order/state"],
            vec![],
        ),
        (
            json!({ "all_pages": { "next": "$.next", "arg": "cursor", "items": "$.order.lines" }, "expect": { "min_items": 1 } }),
            &["/order/lines"],
            vec![body_with("lines", json!([1, 1]))],
        ),
        (json!({ "capture": { "code": { "regex": "AB-\\d+" } } }), &["/order/code"], vec![]),
        (
            json!({ "each": [{ "wanted": 12 }], "select": "$.order.total", "expect": { "equals": "{{wanted}}" } }),
            &["/order/total"],
            vec![],
        ),
        (
            select("$.order.cost", json!({ "exists": false })),
            &[],
            vec![body_with("cost", json!(1)), body_with("cost", Value::Null), json!({})],
        ),
    ]
}

/// Each fixture with a tool of its own that gives this result.
fn statuses(calls: &[(Value, Value)]) -> Vec<String> {
    let name = |at| format!("t{at}");
    let tools: Vec<_> = calls
        .iter()
        .enumerate()
        .map(|(at, (_, result))| tool(&name(at), &["cursor"], result.clone()))
        .collect();
    let fixtures = calls.iter().enumerate().map(|(at, (fixture, _))| {
        let mut fixture = fixture.clone();
        fixture["tool"] = name(at).into();
        fixture.to_string()
    });
    let fixtures: Vec<_> = fixtures.collect();
    let project = project(&tools, &fixtures.iter().map(String::as_str).collect::<Vec<_>>());
    let project = (0..calls.len()).fold(project, |project, at| {
        project.file(&format!("golden/shop/{}.json", name(at)), body().to_string())
    });
    project.check("").fixture_statuses().into_iter().map(str::to_owned).collect()
}

#[test]
fn no_broken_answer_passes_any_word() {
    let mut random = Random(SEED);
    let sound: Vec<_> = cases().into_iter().map(|(fixture, ..)| (fixture, text(body()))).collect();
    assert_eq!(statuses(&sound), vec!["passed"; sound.len()]);

    let mut breaks = Vec::new();
    for (fixture, pointers, forbidden) in cases() {
        let bodies: Vec<_> = pointers
            .iter()
            .flat_map(|pointer| broken_bodies(&body(), pointer, &mut random))
            .chain(forbidden)
            .collect();
        let errors = [
            refusal("boom"),
            text("Error: boom"),
            text(json!({ "error": "boom" })),
            text(""),
            json!({ "code": -32603, "message": "boom" }),
        ];
        breaks.extend(
            bodies.into_iter().map(text).chain(errors).map(|result| (fixture.clone(), result)),
        );
    }
    assert!(breaks.len() > 150, "{}", breaks.len());
    let survivors: Vec<_> =
        breaks.iter().zip(statuses(&breaks)).filter(|(_, status)| status == "passed").collect();
    assert!(survivors.is_empty(), "{survivors:#?}");
}

/// It uses every key that a suite gains from scenarios.
fn suite() -> Value {
    let note = json!({ "id": "{{made}}" });
    json!({ "include": ["more.json"], "connectors": { "notes": {
        "start": "node notes.mjs {{port}}",
        "url": "http://127.0.0.1:{{port}}/mcp",
        "env": { "STORE": "{{tmp}}/notes.json", "MAIL_URL": "{{upstreams.mail}}" },
        "headers": { "Authorization": "Bearer ada-token-1234" },
        "vars": { "drink": "tea" },
        "identities": { "bob": { "headers": { "Authorization": "Bearer bob-token-5678" } } },
        "upstreams": { "mail": [{ "url": "/send" }] },
        "fixtures": {
            "setup": [{ "run": "true" }],
            "scenarios": [{
                "name": "all", "tags": ["one"], "isolated": true, "vars": { "size": 3 },
                "steps": [
                    { "tool": "create_note", "args": { "text": "{{drink}}" }, "capture": { "made": "$.id" },
                      "checks": [{ "select": "$.length", "expect": { "at_least": "{{size}}", "at_most": 3 } }, { "expect": { "subset": { "text": "tea" } } }] },
                    { "tool": "get_note", "args": note, "as": "bob", "expect_error": true, "expect": { "regex": "not found" } },
                    { "tool": "get_note", "args": note, "as": "anonymous", "expect_status": 401 },
                    { "tool": "get_note", "args": note, "expect": { "schema": { "properties": { "owner": { "type": "string" } } } } },
                    { "tool": "get_job", "until": { "every": "1ms", "for": "1s", "fail_if": { "equals": "failed" } }, "select": "$.status", "expect": { "one_of": ["done"] } },
                    { "tool": "send_note", "args": note, "expect_requests": { "mail": { "count": 1, "within": "1ms", "select": "$.subject", "expect": { "exists": true } } } },
                    { "together": [{ "tool": "claim" }, { "tool": "claim" }], "successes": 1 },
                    { "tool": "create_note", "args": { "text": "{{word}}" }, "each": [{ "word": "a" }, { "word": "b" }] },
                    { "tool": "list_notes", "all_pages": { "next": "$.nextCursor", "arg": "cursor", "items": "$.notes" }, "expect": { "max_items": 3 } },
                    { "restart": true },
                ],
                "cleanup": [{ "tool": "delete_note", "args": note }],
            }],
        },
    } } })
}

#[test]
fn no_mistyped_key_path_or_name_exits_0() {
    let exit_code = |suite: &str| {
        let more = r#"{ "connectors": { "notes": { "fixtures": { "calls": [{ "tool": "get_count" }] } } } }"#;
        Project::new()
            .file("notes.mjs", NOTES)
            .file("more.json", more)
            .file("toolvouch.json", suite)
            .run("check")
            .code
    };
    let written = suite().to_string();
    assert_eq!(exit_code(&written), 0);
    let mut random = Random(SEED);
    // The name of a variable is the server's business, and with another the suite checks as much.
    let names: Vec<_> = names_in(&written)
        .into_iter()
        .filter(|name| written[name.clone()] != *"STORE" && name.len() > 1)
        .collect();
    assert!(names.len() > 120, "{}", names.len());
    let breaks = names.into_iter().map(|name| {
        let mut mistyped = written.clone();
        mistyped.replace_range(name.clone(), &random.mistype(&written[name.clone()]));
        (mistyped, name)
    });
    let survivors = breaks.filter(|(mistyped, _)| exit_code(mistyped) == 0);
    let survivors: Vec<_> = survivors
        .map(|(mistyped, name)| mistyped[name.start.saturating_sub(30)..name.end + 5].to_owned())
        .collect();
    assert!(survivors.is_empty(), "{survivors:#?}");
}
