//! Tests the tester. It takes a passing suite and a sound server, breaks one thing at a time, and
//! requires that no break which the suite speaks of exits 0. The server ignores its arguments, so
//! it catches no mistake for us.

use serde_json::{Value, json};

use crate::harness::Project;
use crate::scripted::{refusal, text, tool};

pub const SEED: u64 = 13;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    /// A letter dropped, doubled, replaced, or swapped with the next.
    pub fn mistype(&mut self, word: &str) -> String {
        let mut letters: Vec<_> = word.chars().collect();
        let at = self.below(letters.len() - 1);
        match self.below(4) {
            0 => drop(letters.remove(at)),
            1 => letters.insert(at, letters[at]),
            2 => letters[at] = 'q',
            _ => letters.swap(at, at + 1),
        }
        Some(String::from_iter(letters))
            .filter(|typed| typed != word)
            .unwrap_or_else(|| self.mistype(word))
    }
}

/// A fixture, and what its tool answers when it is sound.
#[derive(Clone)]
struct Step {
    fixture: Value,
    parameters: &'static [&'static str],
    body: Value,
    /// Pointers to the parts of the body that the suite speaks of.
    spoken_of: &'static [&'static str],
    /// Bodies that hold what the fixture says is absent.
    forbidden: Vec<Value>,
}

fn steps(id: &str) -> Vec<Step> {
    let step = |fixture, parameters, body, spoken_of| Step {
        fixture,
        parameters,
        body,
        spoken_of,
        forbidden: Vec::new(),
    };
    let forbidding = |forbidden, step| Step { forbidden, ..step };
    let others = json!({ "orders": [{ "id": "ZZ-1", "state": "open" }] });
    let with_ours = || {
        vec![
            json!({ "orders": [{ "id": "ZZ-1", "state": "open" }, { "id": id, "state": "open" }] }),
        ]
    };
    vec![
        step(
            json!({ "tool": "create", "args": { "customer": "ada", "lines": [{ "sku": "tea" }] }, "capture": { "order": "$.order.id", "skus": "$.order.lines[*].sku" } }),
            &["customer", "lines"],
            json!({ "order": { "id": id, "lines": [{ "sku": "tea" }] } }),
            &["/order/id", "/order/lines", "/order/lines/0/sku"],
        ),
        step(
            json!({ "tool": "fetch", "args": { "number": "{{order}}" }, "expect": { "contains": ["{{order}}", "shipped", "{{skus}}"] } }),
            &["number"],
            json!({ "id": id, "shipped": { "state": "shipped" }, "sku": "tea" }),
            &["/id", "/shipped/state", "/sku"],
        ),
        step(
            json!({ "tool": "total", "select": "$.sum", "expect": { "equals": { "amount": 12.5, "paid": true } } }),
            &[],
            json!({ "sum": { "amount": 12.5, "paid": true } }),
            &["/sum", "/sum/amount", "/sum/paid"],
        ),
        step(
            json!({ "tool": "search", "args": { "query": "tea" }, "expect": { "min_items": 1 } }),
            &["query"],
            json!({ "hits": [7] }),
            &["/hits"],
        ),
        step(
            json!({ "tool": "groups", "select": "$.groups[*].items", "expect": { "min_items": 1 } }),
            &[],
            json!({ "groups": [{ "items": [7] }, { "items": [] }] }),
            &["/groups", "/groups/0/items"],
        ),
        forbidding(
            vec![json!({ "problems": [{ "text": "late" }] })],
            step(
                json!({ "tool": "audit", "select": "$.problems[*]", "expect": { "equals": [] } }),
                &[],
                json!({ "problems": [] }),
                &["/problems"],
            ),
        ),
        step(
            json!({ "tool": "cancel", "args": { "number": "{{order}}" } }),
            &["number"],
            json!("Done"),
            &[],
        ),
        forbidding(
            with_ours(),
            step(
                json!({ "tool": "listing", "select": "$.orders[*].id", "expect": { "not_contains": "{{order}}" } }),
                &[],
                others.clone(),
                &[],
            ),
        ),
        forbidding(
            with_ours(),
            step(
                json!({ "tool": "filtered", "select": "$.orders[?@.id=='{{order}}']", "expect": { "equals": [] } }),
                &[],
                others.clone(),
                &[],
            ),
        ),
        forbidding(
            with_ours(),
            step(
                json!({ "tool": "scripted", "test": "test('gone', () => expect(res.body.orders.map((one) => one.id)).to.not.include('{{order}}'))" }),
                &[],
                others,
                &[],
            ),
        ),
        step(
            json!({ "tool": "lookup", "args": { "number": "{{order}}" }, "expect_error": true }),
            &["number"],
            json!("No such order"),
            &[],
        ),
    ]
}

fn sound_result(step: &Step) -> Value {
    match (&step.body, step.fixture["expect_error"] == true) {
        (Value::String(words), true) => refusal(words),
        (Value::String(words), false) => text(words),
        (body, _) => text(body),
    }
}

/// `result` replaces the answer of the step at that position.
fn exit_code(steps: &[Step], calls: &[Value], result: Option<(usize, &Value)>) -> i32 {
    let tools = steps.iter().enumerate().map(|(at, step)| {
        let answer = result
            .filter(|(position, _)| *position == at)
            .map_or(sound_result(step), |(_, result)| result.clone());
        let mut tool = tool(step.fixture["tool"].as_str().unwrap(), step.parameters, answer);
        if let Some(lines) = tool.pointer_mut("/inputSchema/properties/lines") {
            *lines = json!({ "type": "array", "items": { "type": "object", "properties": { "sku": {} } } });
        }
        tool
    });
    let suite = json!({ "connectors": { "shop": { "command": "faulty-mcp --tools tools.json", "fixtures": { "calls": calls } } } });
    let project = Project::new().file("tools.json", Value::from_iter(tools).to_string());
    project.file("toolvouch.json", suite.to_string()).run("check").code
}

/// The body with one part dropped, changed or emptied.
pub fn broken_bodies(body: &Value, pointer: &str, random: &mut Random) -> Vec<Value> {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let mut dropped = body.clone();
    dropped.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key);
    let old = body.pointer(pointer).unwrap();
    let others = match old {
        Value::String(_) => vec![json!(format!("x{}", random.below(1_000))), json!("")],
        Value::Number(_) => vec![json!(13 + random.below(1_000)), json!(0), json!(old.to_string())],
        Value::Bool(old) => vec![json!(!old), json!(old.to_string())],
        Value::Array(_) => vec![json!("none"), json!([])],
        _ => vec![json!({})],
    };
    let replaced = others.into_iter().chain([Value::Null]).filter(|new| new != old).map(|new| {
        let mut changed = body.clone();
        *changed.pointer_mut(pointer).unwrap() = new;
        changed
    });
    replaced.chain([dropped]).collect()
}

fn errors_in_its_place(step: &Step) -> Vec<Value> {
    let mut errors = vec![
        refusal("boom"),
        refusal("TypeError: Cannot read properties of undefined (reading 'number')"),
        refusal("Invalid API key"),
        json!({ "code": -32602, "message": "Unknown tool" }),
        text("Error: boom"),
        text(json!({ "error": "boom", "details": ["bad"] })),
    ];
    errors.push(if step.fixture["expect_error"] == true {
        text("Found it")
    } else {
        refusal("No such order")
    });
    errors
}

fn passing_suite(random: &mut Random) -> (Vec<Step>, Vec<Value>) {
    let steps = steps(&format!("AB-{}", 100 + random.below(900)));
    let calls: Vec<_> = steps.iter().map(|step| step.fixture.clone()).collect();
    assert_eq!(exit_code(&steps, &calls, None), 0);
    (steps, calls)
}

#[test]
fn no_broken_answer_that_the_suite_speaks_of_exits_0() {
    let mut random = Random(SEED);
    let (steps, calls) = passing_suite(&mut random);
    let mut breaks = Vec::new();
    for (at, step) in steps.iter().enumerate() {
        let bodies = step
            .spoken_of
            .iter()
            .flat_map(|pointer| broken_bodies(&step.body, pointer, &mut random));
        let results =
            bodies.chain(step.forbidden.clone()).map(text).chain(errors_in_its_place(step));
        breaks.extend(results.map(|result| (at, result)));
    }
    assert!(breaks.len() > 120, "{}", breaks.len());
    breaks.retain(|(at, result)| exit_code(&steps, &calls, Some((*at, result))) == 0);
    let survivors: Vec<_> =
        breaks.iter().map(|(at, result)| format!("{} with {result}", calls[*at])).collect();
    assert!(survivors.is_empty(), "{survivors:#?}");
}

/// Each key, tool name, name in a path and name of a capture in a fixture's JSON.
pub fn names_in(written: &str) -> Vec<std::ops::Range<usize>> {
    let is_letter = |letter: char| letter.is_ascii_alphabetic() || letter == '_';
    let starts = written
        .match_indices(is_letter)
        .map(|(at, _)| at)
        .filter(|at| !written[..*at].ends_with(is_letter));
    let words = starts.map(|at| at..at + written[at..].find(|next| !is_letter(next)).unwrap());
    let is_name = |word: &std::ops::Range<usize>| {
        let before = &written[..word.start];
        let is_in_a_path =
            before.ends_with('.') && before.rsplit('"').next().unwrap().starts_with('$');
        is_in_a_path
            || written[word.end..].starts_with("\":")
            || before.ends_with("{{")
            || before.ends_with("{{upstreams.")
            || ["tool", "as", "arg"].iter().any(|key| before.ends_with(&format!("\"{key}\":\"")))
    };
    words.filter(is_name).collect()
}

#[test]
fn no_mistyped_key_path_name_or_capture_exits_0() {
    let mut random = Random(SEED);
    let (steps, calls) = passing_suite(&mut random);
    let mut breaks = Vec::new();
    for (at, written) in calls.iter().map(Value::to_string).enumerate() {
        for name in names_in(&written) {
            let mut mistyped = written.clone();
            mistyped.replace_range(name.clone(), &random.mistype(&written[name]));
            breaks.push((at, mistyped));
        }
    }
    assert!(breaks.len() > 70, "{}", breaks.len());
    breaks.retain(|(at, mistyped)| {
        let mut calls = calls.clone();
        calls[*at] = mistyped.parse().unwrap();
        exit_code(&steps, &calls, None) == 0
    });
    assert!(breaks.is_empty(), "{breaks:#?}");
}
