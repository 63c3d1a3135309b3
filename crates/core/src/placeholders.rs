//! `{{name}}` in fixtures: captured values and the two built-ins. Other braces stay as typed.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use crate::catalog::Kind;
use crate::json;
use crate::suite::Fixture;

pub const UUID: &str = "uuid";
pub const TIMESTAMP: &str = "timestamp";

pub type Values = HashMap<String, Value>;

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

/// Each `{{name}}` in `text`, with where it stands.
pub fn find(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices("}}").filter_map(|(closing, _)| {
        let before = text[..closing].trim_end_matches(is_name_character);
        let name = &text[before.len()..closing];
        (before.ends_with("{{") && !name.is_empty()).then(|| (before.len() - 2..closing + 2, name))
    })
}

/// The name, if `text` is one placeholder and nothing else.
pub fn exact(text: &str) -> Option<&str> {
    text.strip_prefix("{{")?.strip_suffix("}}").filter(|name| is_name(name))
}

pub fn fill_text(text: &str, values: &Values) -> String {
    let mut filled = String::new();
    let mut copied = 0;
    for (range, name) in find(text) {
        if let Some(value) = values.get(name) {
            filled.push_str(&text[copied..range.start]);
            filled.push_str(&json::to_text(value));
            copied = range.end;
        }
    }
    filled + &text[copied..]
}

/// A placeholder that stands alone keeps its value's type; inside other text it becomes text.
pub fn fill(value: &mut Value, values: &Values) {
    match value {
        Value::String(text) => {
            *value = match exact(text).and_then(|name| values.get(name)) {
                Some(whole) => whole.clone(),
                None => Value::String(fill_text(text, values)),
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| fill(item, values)),
        Value::Object(fields) => fields.values_mut().for_each(|field| fill(field, values)),
        _ => {}
    }
}

/// The fixture as it is sent and judged. Expectations are filled too: a `not_contains: "{{id}}"` that
/// stayed as typed could never fail.
pub fn fill_fixture(fixture: &Fixture, values: &Values) -> Fixture {
    let mut filled = fixture.clone();
    filled.target.name = fill_text(&fixture.target.name, values);
    for argument in filled.args.values_mut() {
        match argument {
            Value::String(text) if fixture.target.kind == Kind::Prompt => *text = fill_text(text, values),
            other => fill(other, values),
        }
    }
    let expect = &mut filled.expect;
    filled.respond.answers_mut().iter_mut().chain(&mut expect.equals).for_each(|value| fill(value, values));
    expect
        .contains
        .iter_mut()
        .chain(&mut expect.not_contains)
        .for_each(|text| *text = fill_text(text, values));
    filled
}
