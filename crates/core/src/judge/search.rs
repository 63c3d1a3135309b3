//! `contains` and `not_contains`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::spelling::AnySpelling;
use super::{Miss, Ruling, WRONG_ANSWER_FIX};
use crate::json;
use crate::outcome::Answer;

/// An answer taken apart, since a match in a key or in JSON's punctuation proves nothing.
#[derive(Default)]
pub struct Haystack {
    values: Vec<String>,
    keys: Vec<String>,
    json_texts: Vec<String>,
    /// What embedded resources, links and blobs say. It is not the text, but a model is shown it too.
    attachments: Vec<String>,
    /// How many of the first `values` are from structured content that has the last word.
    structured_values: Option<usize>,
}

impl Haystack {
    pub fn of_value(value: &Value) -> Self {
        let mut haystack = Self::default();
        haystack.add_json(value, value.to_string());
        haystack
    }

    pub fn of_answer(answer: &Answer) -> Self {
        let mut haystack = answer.structured().map(Self::of_value).unwrap_or_default();
        // A refusal's message is its text, whatever details stand beside it.
        haystack.structured_values = Some(haystack.values.len())
            .filter(|count| *count > 0 && !answer.is_refusal() && !answer.text_repeats_structured());
        haystack.attachments = answer.blocks().into_iter().flat_map(attached_texts).collect();
        let (text, blocks) = (answer.text(), answer.texts());
        if blocks.len() < 2
            || parse_container(&text).is_some()
            || !blocks.iter().any(|block| parse_container(block).is_some())
        {
            haystack.add_text(&text);
        } else {
            // Some SDKs send each item of a list as a JSON block of its own.
            blocks.into_iter().for_each(|block| haystack.add_text(block));
            haystack.json_texts.push(text);
        }
        haystack
    }

    fn add_text(&mut self, text: &str) {
        match parse_container(text) {
            Some(parsed) => self.add_json(&parsed, text.to_owned()),
            None if text.trim().contains('\n')
                && text.trim().lines().all(|line| parse_container(line).is_some()) =>
            {
                text.trim().lines().for_each(|line| self.add_text(line));
                self.json_texts.push(text.to_owned());
            }
            None => {
                // A JSON string is searched both as written and unescaped.
                let unescaped = text.starts_with('"').then(|| serde_json::from_str(text).ok()).flatten();
                self.values.extend(unescaped.into_iter().chain([text.to_owned()]));
            }
        }
    }

    fn add_json(&mut self, value: &Value, written: String) {
        if value.is_array() || value.is_object() {
            self.json_texts.push(written);
        }
        self.add_parts(value);
    }

    fn add_parts(&mut self, value: &Value) {
        match value {
            // SDKs wrap a returned string as `{"result": "..."}`, and that string is often JSON itself.
            Value::String(text) => self.add_text(text),
            Value::Array(items) => items.iter().for_each(|item| self.add_parts(item)),
            Value::Object(fields) => {
                self.keys.extend(fields.keys().cloned());
                fields.values().for_each(|field| self.add_parts(field));
            }
            scalar => self.values.push(scalar.to_string()),
        }
    }

    pub fn contains(&self, subject: &str, wanted: &str) -> Ruling {
        if wanted.is_empty() {
            return Err(Miss::new(
                "`contains` cannot fail, since the captured value is empty".to_owned(),
                WRONG_ANSWER_FIX,
            ));
        }
        let folded = wanted.to_lowercase();
        let has_in_any_case =
            |values: &[String]| values.iter().any(|value| is_value_in(&value.to_lowercase(), &folded));
        let is_found = self.values.iter().any(|value| is_value_in(value, wanted));
        if is_found && self.structured_values.is_none_or(|count| has_in_any_case(&self.values[..count])) {
            return Ok(format!("contains \"{wanted}\""));
        }
        let (nearly, fix) = if is_found {
            (
                ": the text says it, but `structuredContent` does not",
                "Programs read the structured content, so make the two agree, or judge one of its fields with `select`. To judge the text alone, use a `test` script with `res.getText()`.",
            )
        } else if wanted.ends_with('\n') && holds(&self.values, wanted.trim_end()) {
            (
                ": it matches only without its last line break",
                "Start the YAML block with `|-`, which drops that line break.",
            )
        } else if has_in_any_case(&self.values) {
            (
                ": it matches only in another case",
                "Case matters. Correct the fixture, or the server if the case is wrong.",
            )
        } else if holds(&self.keys, wanted) || holds(&self.values, wanted) {
            (
                ": only a key matches, and keys are not searched",
                "To judge a field, use `select` with `equals`.",
            )
        } else if holds(&self.json_texts, wanted) {
            (": in JSON only the values are searched", "To judge a field, use `select` with `equals`.")
        } else if holds(&self.attachments, wanted) {
            (
                ": it is only in an attached resource, which is not the text",
                "Judge it with a `test` script, through `res.raw`.",
            )
        } else {
            ("", WRONG_ANSWER_FIX)
        };
        Err(Miss::new(format!("{subject} does not contain \"{wanted}\"{nearly}"), fix))
    }

    pub fn lacks(&self, subject: &str, unwanted: &str) -> Ruling {
        let spelling = AnySpelling::of(unwanted);
        let mut texts = [&self.values, &self.keys, &self.json_texts, &self.attachments].into_iter().flatten();
        match texts.any(|text| text.contains(unwanted) || spelling.is_in(text)) {
            true => {
                Err(Miss::new(format!("{subject} contains \"{unwanted}\", and must not"), WRONG_ANSWER_FIX))
            }
            false => Ok(format!("does not contain \"{unwanted}\"")),
        }
    }
}

fn holds(texts: &[String], wanted: &str) -> bool {
    texts.iter().any(|text| text.contains(wanted))
}

/// Whether `wanted` is in the text, and not only inside a key. Text may hold what is almost JSON: with `NaN`, cut
/// short, in Python's quotes, or inside prose.
fn is_value_in(text: &str, wanted: &str) -> bool {
    text.match_indices(wanted).any(|(at, _)| !is_inside_a_key(text, at..at + wanted.len()))
}

fn is_inside_a_key(text: &str, found: std::ops::Range<usize>) -> bool {
    const MAX_KEY_BYTES: usize = 200;
    const QUOTES: [char; 2] = ['"', '\''];
    let inner = text[found.clone()].trim_start_matches(QUOTES);
    let start = found.end - inner.len();
    let end = start + inner.trim_end_matches(QUOTES).len();
    let before = &text[text.floor_char_boundary(start.saturating_sub(MAX_KEY_BYTES))..start];
    let after = &text[end..text.ceil_char_boundary(end + MAX_KEY_BYTES)];
    let opens_a_key =
        |(outside, _): (&str, &str)| outside.trim_end_matches('\\').trim_end().ends_with(['{', ',']);
    !text[start..end].contains(QUOTES)
        && before.rsplit_once(QUOTES).is_some_and(opens_a_key)
        && after.split_once(QUOTES).is_some_and(|(_, outside)| outside.trim_start().starts_with(':'))
}

fn parse_container(text: &str) -> Option<Value> {
    text.trim_start().starts_with(['{', '[']).then(|| json::parse(text.as_bytes()).ok()).flatten()
}

fn attached_texts(block: &Value) -> Vec<String> {
    let resource = block.get("resource").unwrap_or(block);
    let fields = match block["type"].as_str() {
        Some("resource") => &["text", "uri"][..],
        Some("resource_link") => &["uri", "name", "title", "description"],
        _ => &[],
    };
    let blob = resource["blob"].as_str().and_then(|blob| String::from_utf8(STANDARD.decode(blob).ok()?).ok());
    fields.iter().filter_map(|field| resource[field].as_str().map(str::to_owned)).chain(blob).collect()
}
