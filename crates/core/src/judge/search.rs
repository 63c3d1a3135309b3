//! `contains` and `not_contains`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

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
}

impl Haystack {
    pub fn of_value(value: &Value) -> Self {
        let mut haystack = Self::default();
        haystack.add_json(value, value.to_string());
        haystack
    }

    pub fn of_answer(answer: &Answer) -> Self {
        let mut haystack = answer.structured().map(Self::of_value).unwrap_or_default();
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
        if holds(&self.values, wanted) {
            return Ok(format!("contains \"{wanted}\""));
        }
        let folded = wanted.to_lowercase();
        let (nearly, fix) = if self.values.iter().any(|value| value.to_lowercase().contains(&folded)) {
            (
                ": it matches only in another case",
                "Case matters. Correct the fixture, or the server if the case is wrong.",
            )
        } else if holds(&self.keys, wanted) {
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
        match [&self.values, &self.keys, &self.json_texts, &self.attachments]
            .into_iter()
            .any(|texts| holds(texts, unwanted))
        {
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
