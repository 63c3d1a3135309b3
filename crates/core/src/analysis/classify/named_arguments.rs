//! Whether an error speaks of a call's arguments.

use heck::ToSnakeCase;
use serde_json::{Map, Value};

use super::wording;
use crate::{json, words};

/// Any error may hold these words, so as names they show nothing.
const COMMON_NAMES: [&str; 5] = ["error", "failed", "message", "request", "tool"];
const MIN_UNQUOTED_BYTES: usize = 2;
const MIN_UNQUOTED_VALUE_BYTES: usize = 3;
const MAX_COMPARED: usize = 200;

/// The names and the values in a call's arguments, at any depth.
#[derive(Default)]
pub struct Parts<'a> {
    pub names: Vec<&'a str>,
    values: Vec<&'a Value>,
}

impl<'a> Parts<'a> {
    pub fn of(arguments: &'a Map<String, Value>) -> Self {
        let mut parts = Self::default();
        parts.add_fields(arguments);
        parts
    }

    fn add_fields(&mut self, fields: &'a Map<String, Value>) {
        for (name, field) in fields.iter().take(MAX_COMPARED) {
            self.names.push(name);
            self.add(field);
        }
    }

    fn add(&mut self, value: &'a Value) {
        match value {
            _ if self.values.len() >= MAX_COMPARED => {}
            Value::Object(fields) => self.add_fields(fields),
            Value::Array(items) => items.iter().for_each(|item| self.add(item)),
            Value::String(_) | Value::Number(_) => self.values.push(value),
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// A tool may pass a value on under another name. Numbers are left out, since errors are full
    /// of them.
    pub fn has_text_in(&self, message: &str) -> bool {
        self.values.iter().filter_map(|value| value.as_str()).any(|text| has_value(message, text))
    }

    /// Leaves out small numbers.
    pub fn has_long_value_in(&self, message: &str) -> bool {
        let texts = self.values.iter().map(|value| json::to_text(value));
        texts
            .filter(|text| text.len() >= MIN_UNQUOTED_VALUE_BYTES)
            .any(|text| has_value(message, &text))
    }

    pub fn has_value_in(&self, message: &str) -> bool {
        self.values.iter().any(|value| has_value(message, &json::to_text(value)))
    }
}

fn is_quoted(message: &str, text: &str) -> bool {
    !text.is_empty()
        && ['"', '\'', '`'].iter().any(|quote| message.contains(&format!("{quote}{text}{quote}")))
}

pub fn has_name(message: &str, name: &str) -> bool {
    match name.len() >= MIN_UNQUOTED_BYTES && !COMMON_NAMES.contains(&name) {
        true => words::mentions(message, name),
        false => has_quoted_name(message, name),
    }
}

pub fn has_quoted_name(message: &str, name: &str) -> bool {
    is_quoted(message, name) && !message.contains(&format!("\"{name}\":"))
}

/// Whether the message says that something went wrong inside the tool.
pub fn reports_a_fault(message: &str) -> bool {
    const WORDS: [&str; 8] =
        ["crashed", "database", "died", "exit", "exited", "failed", "failure", "internal"];
    WORDS.iter().any(|word| words::mentions(message, word))
}

/// As a whole word, so that `7` is not found in `507`.
pub fn has_value(message: &str, value: &str) -> bool {
    let is_edge = |next: Option<char>| !next.is_some_and(char::is_alphanumeric);
    let is_telling = value.trim().len() >= MIN_UNQUOTED_VALUE_BYTES || value.parse::<i64>().is_ok();
    wording::ends(message).into_iter().any(|end| {
        is_quoted(end, value)
            || is_telling
                && end.match_indices(value).any(|(at, _)| {
                    is_edge(end[..at].chars().next_back())
                        && is_edge(end[at + value.len()..].chars().next())
                })
    })
}

pub fn is_among(names: &[&str], wanted: &str) -> bool {
    let wanted = wanted.to_snake_case();
    names.iter().any(|name| name.to_snake_case() == wanted)
}

/// Whether each name in the message that looks like a variable, such as `ORDER_ID`, is one of
/// `names`.
pub fn are_its_variables(message: &str, names: &[&str]) -> bool {
    let start = wording::ends(message)[0];
    let words = start.split(|mark: char| !mark.is_alphanumeric() && mark != '_');
    let mut variables = words.filter(|word| wording::is_variable(word)).peekable();
    variables.peek().is_some()
        && variables.all(|variable| is_among(names, variable))
        && !["env", "environ", "environment"].iter().any(|word| words::mentions(start, word))
}
