//! What to expect of an answer: its shape, and what the tool worked out. That is never an echo of
//! the arguments, nor data that ordinary use will change.

use serde_json::{Map, Value, json};

use super::{phrases, shape};
use crate::analysis::feeding::names;
use crate::json;
use crate::model::outcome::Answer;
use crate::redact::Redactor;

const MAX_WHOLE_BYTES: usize = 200;
const MAX_VALUE_BYTES: usize = 80;
const MAX_VALUES: usize = 8;
const MAX_PHRASES: usize = 3;
const MAX_DEPTH: usize = 4;
/// Two calls a second apart may agree on such a field.
const PASSING_FIELDS: &str =
    "at timestamp created updated modified elapsed took ms uptime version now";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// The answer follows from the arguments, or from what the suite itself has created.
    Computed,
    /// The answer shows data that others can change.
    Stored,
}

pub struct Answers<'a> {
    pub first: &'a Answer,
    pub second: &'a Answer,
    pub args: &'a Map<String, Value>,
    /// The values that fixtures capture, which another run will not have.
    pub captured: Vec<String>,
    pub nature: Nature,
}

/// The keys to add to a fixture, the most telling first. Each must still be tried on both answers,
/// and on damaged ones.
pub fn expectations(answers: &Answers<'_>, redactor: &Redactor) -> Vec<Value> {
    let [body, again] = [answers.first, answers.second].map(|answer| redactor.json(&answer.body()));
    let mut expected = match (text_of(&body), text_of(&again)) {
        (Some(text), Some(other)) => answers.of_text(&body, text, other),
        _ => answers.of_data(&body, &again),
    };
    expected.retain(|expect| expect.as_object().is_some_and(|keys| !keys.is_empty()));
    let mut all: Vec<_> = expected.into_iter().map(|expect| json!({ "expect": expect })).collect();
    all.extend(media_script(answers.first).map(|script| json!({ "test": script })));
    all.push(json!({ "expect": { "regex": r"\S" } }));
    all
}

/// SDKs wrap text in an object with one field.
fn text_of(body: &Value) -> Option<&str> {
    let wrapped = body.as_object().filter(|fields| fields.len() == 1);
    let wrapped = wrapped.and_then(|fields| fields.get("result").or(fields.get("content")));
    wrapped.unwrap_or(body).as_str()
}

impl Answers<'_> {
    fn of_text(&self, body: &Value, text: &str, again: &str) -> Vec<Value> {
        let mut all = Vec::new();
        if self.nature == Nature::Computed {
            if text == again && text.len() <= MAX_WHOLE_BYTES && self.is_own(text) {
                all.push(json!({ "equals": body }));
            }
            let mut kept = Vec::<&str>::new();
            for phrase in phrases::stable_phrases(text, again).filter(|phrase| self.is_own(phrase))
            {
                if kept.len() < MAX_PHRASES && kept.iter().all(|one| !one.contains(phrase)) {
                    kept.push(phrase);
                }
            }
            all.extend(contains(&kept));
        }
        // JSON inside a field is out of the reach of `schema`.
        all.extend(shape::pattern_of(text).map(|pattern| json!({ "regex": pattern })));
        all.extend(phrases::heading(text, again).map(|heading| json!({ "contains": heading })));
        all
    }

    fn of_data(&self, body: &Value, again: &Value) -> Vec<Value> {
        let shape = shape::of(body, again).map(|schema| json!({ "schema": schema }));
        if self.nature == Nature::Stored {
            return shape.into_iter().collect();
        }
        let mut expect = json!({});
        match self.worked_out("", body, again, 0, &mut 0) {
            Some(part) if part.is_object() => expect["subset"] = part,
            Some(whole) => expect["equals"] = whole,
            None => {}
        }
        if let Some(times) = contains(&self.converted_times(body, again)) {
            expect["contains"] = times["contains"].clone();
        }
        [expect].into_iter().chain(shape).collect()
    }

    /// The part of `value` that lasts, and that the call was not given.
    fn worked_out(
        &self,
        name: &str,
        value: &Value,
        again: &Value,
        depth: usize,
        count: &mut usize,
    ) -> Option<Value> {
        if *count >= MAX_VALUES
            || depth > MAX_DEPTH
            || names::is_id(name)
            || names::has_word(PASSING_FIELDS, name)
        {
            return None;
        }
        if let Value::Object(fields) = value {
            let kept = fields.iter().filter(|(key, _)| shape::is_field_name(key)).filter_map(
                |(key, field)| {
                    Some((
                        key.clone(),
                        self.worked_out(key, field, again.get(key)?, depth + 1, count)?,
                    ))
                },
            );
            return Some(kept.collect::<Map<_, _>>())
                .filter(|kept| !kept.is_empty())
                .map(Value::from);
        }
        let text = json::to_text(value);
        let is_kept = json::equal(value, again)
            && text.len() <= MAX_VALUE_BYTES
            && self.args.get(name).is_none_or(|given| !json::equal(given, value))
            && match value {
                Value::Number(_) | Value::Bool(_) => true,
                Value::String(_) => self.is_own(&text),
                Value::Array(items) => {
                    !items.is_empty() && !items.iter().any(Value::is_object) && self.is_own(&text)
                }
                _ => false,
            };
        *count += usize::from(is_kept);
        is_kept.then(|| value.clone())
    }

    fn is_own(&self, text: &str) -> bool {
        let is_echo = self.args.values().any(|given| json::to_text(given).contains(text));
        !is_echo
            && phrases::is_lasting(text)
            && !self.captured.iter().any(|value| text.contains(value))
    }

    /// The times of day that the tool worked out from one that it was given.
    fn converted_times<'v>(&self, body: &'v Value, again: &Value) -> Vec<&'v str> {
        let given = self.args.values().filter_map(Value::as_str).find(|given| {
            given
                .split_once(':')
                .is_some_and(|(hours, _)| hours.ends_with(|last: char| last.is_ascii_digit()))
        });
        let Some(given) = given else { return Vec::new() };
        let again = again.to_string();
        let fields = body.as_object().into_iter().flat_map(Map::values);
        let texts = fields
            .flat_map(|field| field.as_object().into_iter().flat_map(Map::values).chain([field]));
        let times = texts.filter_map(Value::as_str).filter_map(phrases::time_of_day);
        times
            .filter(|time| again.contains(time) && !time.contains(given) && !given.contains(time))
            .take(MAX_PHRASES)
            .collect()
    }
}

fn contains(phrases: &[&str]) -> Option<Value> {
    match phrases {
        [] => None,
        [phrase] => Some(json!({ "contains": phrase })),
        phrases => Some(json!({ "contains": phrases })),
    }
}

fn media_script(answer: &Answer) -> Option<String> {
    let media = answer.blocks().into_iter().find_map(|block| block["mimeType"].as_str())?;
    Some(format!(
        "test('has its type', () => expect((res.content ?? res.contents).map((block) => block.mimeType)).to.include({}))",
        json!(media)
    ))
}
