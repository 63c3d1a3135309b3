//! Finds credentials that were pasted into a definition, in a place where they would not be moved
//! into a secret. Such a definition is refused on saving, and redacted when it is read.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use serde_json::{Value, json};
use toolvouch_core::credentials::find_keys;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite;

use crate::{Code, Error, Result};

/// It differs from the placeholder in reports, which a tool or a fixture may legitimately contain.
const MARK: &str = "[redacted credential]";
/// As in the redactor.
const MIN_SECRET_LENGTH: usize = 6;
const MAX_PLAIN_WORD_LENGTH: usize = 12;
const MAX_PROBLEMS_SHOWN: usize = 20;

#[derive(Clone, Default)]
pub struct PastedCredentials {
    /// Knows the values that nothing else would spell by chance.
    distinctive: Arc<Redactor>,
    /// Values such as `production` or `100000`, which count only as a whole argument of a fixture.
    plain: HashSet<String>,
}

fn is_plain_word(text: &str) -> bool {
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    let is_word =
        text.chars().all(char::is_alphabetic) && !text.chars().skip(1).any(char::is_uppercase);
    text.chars().count() <= MAX_PLAIN_WORD_LENGTH && (is_number || is_word)
}

/// The token of `Bearer TOKEN` or `Basic TOKEN`, unless it is prose or a placeholder such as
/// `YOUR_API_KEY`.
fn find_authorizations(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let schemes = ["bearer ", "basic "].into_iter().flat_map(|scheme| lower.match_indices(scheme));
    let tokens = schemes.filter_map(|(at, scheme)| {
        let rest = text[at + scheme.len()..].trim_start_matches(' ');
        let length = rest
            .find(|letter: char| !letter.is_ascii_alphanumeric() && !"-._~+/=".contains(letter));
        let token = rest[..length.unwrap_or(rest.len())].trim_end_matches('.');
        let is_placeholder = token.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        let is_prose =
            is_plain_word(token) && !token.starts_with(|first: char| first.is_ascii_digit());
        let written = format!("{scheme}{token}");
        let is_credential = token.len() >= MIN_SECRET_LENGTH
            && !is_placeholder
            && !is_prose
            && Redactor::default().text(&written) != written;
        let start = text.len() - rest.len();
        is_credential.then_some(start..start + token.len())
    });
    tokens.collect()
}

impl PastedCredentials {
    pub fn add(&mut self, value: &str) {
        if !is_plain_word(value) {
            self.distinctive.add_secret(value);
        } else if value.chars().count() >= MIN_SECRET_LENGTH {
            self.plain.insert(value.to_owned());
        }
    }

    pub fn redact_text(&self, text: &str) -> String {
        let known = self.distinctive.replace_secrets(text.as_bytes(), MARK);
        let text = String::from_utf8_lossy(&known);
        let mut ranges = [find_keys(text.as_bytes()), find_authorizations(&text)].concat();
        ranges.sort_by_key(|range| range.start);
        let mut redacted = String::new();
        let mut done = 0;
        for range in ranges {
            if range.start >= done {
                redacted += &text[done..range.start];
                redacted += MARK;
            }
            done = done.max(text.ceil_char_boundary(range.end));
        }
        redacted + &text[done..]
    }

    /// Returns the JSON pointer of each place that it changed.
    pub fn redact(&self, definition: &mut Value) -> Vec<String> {
        let mut changed = Vec::new();
        rewrite_texts(definition, "", &mut |text, pointer| {
            let is_argument = pointer.split('/').any(|key| key == "vars")
                || pointer.starts_with("/fixtures/")
                    && pointer.split('/').any(|key| ["args", "respond", "each"].contains(&key));
            let redacted = if is_argument && self.plain.contains(text) {
                MARK.to_owned()
            } else {
                self.redact_text(text)
            };
            if redacted != text {
                changed.push(self.redact_text(pointer));
            }
            redacted
        });
        changed
    }

    /// `definition` is a valid connector's, with its literal credentials still in it.
    pub fn refuse_in(&self, definition: &Value) -> Result<()> {
        // The literals that are about to become secrets must not stay behind in another place
        // either.
        let mut known = Self {
            distinctive: Arc::new(Redactor::on_top_of(self.distinctive.clone())),
            plain: self.plain.clone(),
        };
        let mut remainder = definition.clone();
        suite::take_out_credentials(&mut remainder, &mut |_, value| {
            known.add(value);
            "X".to_owned()
        });
        let mut marks = Vec::new();
        rewrite_texts(&mut definition.clone(), "", &mut |text, pointer| {
            marks.extend(text.contains(MARK).then(|| known.redact_text(pointer)));
            text.to_owned()
        });
        refuse(
            &marks,
            &format!(
                "still contains `{MARK}`, which stands for a credential that the server does not show"
            ),
            "Replace that text. A connection setting takes the secret as `${NAME}`, and a tool's code takes it from `secrets`.",
        )?;
        refuse(
            &known.redact(&mut remainder),
            "contains a credential, or the value of a secret or a test account's password",
            "Remove it, since every viewer can read a definition. A connection setting takes a secret as `${NAME}`, and a tool's code takes it from `secrets`.",
        )
    }
}

fn refuse(pointers: &[String], problem: &str, fix: &str) -> Result<()> {
    let Some(first) = pointers.first() else { return Ok(()) };
    let message = |pointer: &str| format!("`{pointer}` {problem}");
    let details = pointers.iter().take(MAX_PROBLEMS_SHOWN);
    let details =
        details.map(|pointer| json!({ "path": pointer, "message": message(pointer), "fix": fix }));
    Err(Error::new(Code::Invalid, message(first)).fix(fix).details(details.collect()))
}

/// Passes every key, string and number through `rewrite`, with its JSON pointer. A key has its
/// object's pointer.
fn rewrite_texts(value: &mut Value, pointer: &str, rewrite: &mut dyn FnMut(&str, &str) -> String) {
    match value {
        Value::Array(items) => {
            for (position, item) in items.iter_mut().enumerate() {
                rewrite_texts(item, &format!("{pointer}/{position}"), rewrite);
            }
        }
        Value::Object(fields) => {
            for (key, mut field) in std::mem::take(fields) {
                let key = if is_plain_word(&key) { key } else { rewrite(&key, pointer) };
                rewrite_texts(&mut field, &toolvouch_core::json::pointer(pointer, &key), rewrite);
                fields.insert(key, field);
            }
        }
        Value::String(_) | Value::Number(_) => {
            let text = toolvouch_core::json::to_text(value);
            let rewritten = rewrite(&text, pointer);
            if rewritten != text {
                *value = rewritten.into();
            }
        }
        Value::Bool(_) | Value::Null => {}
    }
}
