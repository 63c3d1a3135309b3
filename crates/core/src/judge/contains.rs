//! `contains` and `not_contains`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::mismatch::{CheckResult, Mismatch, WRONG_ANSWER_FIX};
use super::spelling::AnySpelling;
use crate::json::{self, Leaf};
use crate::model::outcome::Answer;

/// An answer taken apart, since a match in a key or in JSON's punctuation proves nothing.
#[derive(Default)]
pub struct Haystack {
    values: Texts,
    keys: BTreeSet<String>,
    json_texts: Vec<String>,
    /// What embedded resources, links and blobs say. It is not the text, but a model is shown it
    /// too.
    attachments: Vec<String>,
    /// How many of the first `values` are from structured content that has the last word.
    structured_values: Option<usize>,
}

/// Many short texts in one allocation.
#[derive(Default)]
struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        self.joined += &composed(text);
        self.ends.push(self.joined.len());
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, end)| &self.joined[start..*end])
    }
}

impl Haystack {
    pub fn of_value(value: &Value) -> Self {
        let mut haystack = Self::default();
        haystack.add_text(&json::to_text(value));
        haystack
    }

    pub fn of_answer(answer: &Answer) -> Self {
        let mut haystack = answer.structured().map(Self::of_value).unwrap_or_default();
        // A refusal's message is its text, whatever details stand beside it.
        haystack.structured_values = Some(haystack.values.ends.len()).filter(|count| {
            *count > 0 && !answer.is_refusal() && !answer.text_repeats_structured()
        });
        haystack.attachments = answer.blocks().into_iter().flat_map(attached_texts).collect();
        let text = answer.text();
        let blocks = answer.texts();
        if blocks.len() < 2
            || json::is_container(&text)
            || !blocks.iter().any(|block| json::is_container(block))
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
        if json::is_container(text) {
            self.json_texts.push(text.to_owned());
            for leaf in json::leaves(text) {
                match leaf {
                    Leaf::Key(key) if self.keys.contains(&*key) => {}
                    Leaf::Key(key) => drop(self.keys.insert(key.into_owned())),
                    // SDKs wrap a returned string as `{"result": "..."}`, and that string is often
                    // JSON itself.
                    Leaf::Text(text) => self.add_text(&text),
                    Leaf::Literal(literal) => self.values.push(literal),
                }
            }
        } else if text.trim().contains('\n') && text.trim().lines().all(json::is_container) {
            text.trim().lines().for_each(|line| self.add_text(line));
            self.json_texts.push(text.to_owned());
        } else {
            // A JSON string is searched both as written and unescaped.
            if let Some(Ok(unescaped)) =
                text.starts_with('"').then(|| serde_json::from_str::<String>(text))
            {
                self.values.push(&unescaped);
            }
            self.values.push(text);
        }
    }

    pub fn contains(&self, subject: &str, wanted: &str) -> CheckResult {
        if wanted.is_empty() {
            return Err(Mismatch::new(
                "`contains` cannot fail, since the captured value is empty".to_owned(),
                WRONG_ANSWER_FIX,
            ));
        }
        let wanted = &*composed(wanted);
        let folded = wanted.to_lowercase();
        let has_in_any_case = |count: usize| {
            self.values.iter().take(count).any(|value| is_value_in(&value.to_lowercase(), &folded))
        };
        let is_found = self.values.iter().any(|value| is_value_in(value, wanted));
        if is_found && self.structured_values.is_none_or(has_in_any_case) {
            return Ok(format!("contains \"{wanted}\""));
        }
        let (nearly, fix) = if is_found {
            (
                ": the text contains it, but `structuredContent` does not",
                "Programs read the structured content, so make the two agree, or check one of its fields with `select`. To check the text alone, use a `test` script with `res.getText()`.",
            )
        } else if wanted.ends_with('\n') && any_contains(self.values.iter(), wanted.trim_end()) {
            (
                ": it matches only without its last line break",
                "Start the YAML block with `|-`, which drops that line break.",
            )
        } else if has_in_any_case(usize::MAX) {
            (
                ": it matches only if case is ignored",
                "Case matters. Correct the fixture, or the server if the case is wrong.",
            )
        } else if any_contains(&self.keys, wanted) || any_contains(self.values.iter(), wanted) {
            (
                ": only a key matches, and keys are not searched",
                "To check a field, use `select` with `equals`.",
            )
        } else if any_contains(&self.json_texts, wanted) {
            (
                ": in JSON only the values are searched",
                "To check a field, use `select` with `equals`.",
            )
        } else if any_contains(&self.attachments, wanted) {
            (
                ": it is only in an attached resource, not in the text",
                "Check it with a `test` script, through `res.raw`.",
            )
        } else {
            ("", WRONG_ANSWER_FIX)
        };
        Err(Mismatch::new(format!("{subject} does not contain \"{wanted}\"{nearly}"), fix))
    }

    pub fn does_not_contain(&self, subject: &str, unwanted: &str) -> CheckResult {
        let spelling = AnySpelling::of(unwanted);
        let others = self.keys.iter().chain(&self.json_texts).chain(&self.attachments);
        let mut texts = self.values.iter().chain(others.map(String::as_str));
        match texts.any(|text| text.contains(unwanted) || spelling.is_in(text)) {
            true => Err(Mismatch::new(
                format!("{subject} contains \"{unwanted}\", and must not"),
                WRONG_ANSWER_FIX,
            )),
            false => Ok(format!("does not contain \"{unwanted}\"")),
        }
    }
}

/// An accented letter can be saved as one character or as two, and both are the same text.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

fn any_contains(texts: impl IntoIterator<Item = impl AsRef<str>>, wanted: &str) -> bool {
    texts.into_iter().any(|text| text.as_ref().contains(wanted))
}

/// Whether `wanted` is in the text, and not only inside a key. Text may hold what is almost JSON:
/// with `NaN`, cut short, in Python's quotes, or inside prose.
fn is_value_in(text: &str, wanted: &str) -> bool {
    text.match_indices(wanted).any(|(at, _)| {
        let end = at + wanted.len();
        !is_inside_a_key(text, at..end) && !is_set_to_false(&text[end..])
    })
}

/// The rest of `shipped: false`, `shipped=False` or `<shipped>false`.
fn is_set_to_false(rest: &str) -> bool {
    let value =
        rest.strip_prefix([':', '=', '>']).and_then(|rest| rest.trim_start_matches(' ').get(..5));
    value.is_some_and(|value| value.eq_ignore_ascii_case("false"))
}

fn is_inside_a_key(text: &str, found: std::ops::Range<usize>) -> bool {
    const MAX_KEY_BYTES: usize = 200;
    const QUOTES: [char; 2] = ['"', '\''];
    let inner = text[found.clone()].trim_start_matches(QUOTES);
    let start = found.end - inner.len();
    let end = start + inner.trim_end_matches(QUOTES).len();
    let before = &text[text.floor_char_boundary(start.saturating_sub(MAX_KEY_BYTES))..start];
    let after = &text[end..text.ceil_char_boundary(end + MAX_KEY_BYTES)];
    let opens_a_key = |(outside, _): (&str, &str)| {
        outside.trim_end_matches('\\').trim_end().ends_with(['{', ','])
    };
    !text[start..end].contains(QUOTES)
        && before.rsplit_once(QUOTES).is_some_and(opens_a_key)
        && after
            .split_once(QUOTES)
            .is_some_and(|(_, outside)| outside.trim_start().starts_with(':'))
}

fn attached_texts(block: &Value) -> Vec<String> {
    let resource = block.get("resource").unwrap_or(block);
    let fields = match block["type"].as_str() {
        Some("resource") => &["text", "uri"][..],
        Some("resource_link") => &["uri", "name", "title", "description"],
        _ => &[],
    };
    let blob = resource["blob"]
        .as_str()
        .and_then(|blob| String::from_utf8(STANDARD.decode(blob).ok()?).ok());
    fields
        .iter()
        .filter_map(|field| resource[field].as_str().map(str::to_owned))
        .chain(blob)
        .collect()
}
