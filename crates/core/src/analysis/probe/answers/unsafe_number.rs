//! `unsafe-number`: a number that a JavaScript client reads as another.

use serde_json::{Number, Value};

use crate::analysis::feeding::names;
use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;

/// A client does not parse the text, so there only an id counts: it must be sent back as a number.
pub fn find(answer: &Answer) -> Option<Violation> {
    let is_structured = answer.structured().is_some();
    let body = answer.body();
    let (name, number) = first_in(&body, "", &|name| is_structured || names::is_id(name))?;
    let message = "returns a number that a JavaScript client silently changes";
    Some(Violation::new(Rule::UNSAFE_NUMBER, message).quoting(format!("\"{name}\": {number}")))
}

fn first_in<'a>(
    value: &'a Value,
    name: &'a str,
    counts: &impl Fn(&str) -> bool,
) -> Option<(&'a str, &'a Number)> {
    match value {
        Value::Number(number) => (is_unsafe(number) && counts(name)).then_some((name, number)),
        Value::Array(items) => items.iter().find_map(|item| first_in(item, name, counts)),
        Value::Object(fields) => {
            fields.iter().find_map(|(key, field)| first_in(field, key, counts))
        }
        _ => None,
    }
}

/// A fraction is expected to be rounded. A whole number is not, and no number to become infinite.
fn is_unsafe(number: &Number) -> bool {
    const SAFE_DIGITS: usize = 15;
    let written = number.as_str();
    let digits = written.trim_start_matches('-');
    let is_long_integer =
        digits.len() > SAFE_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit());
    number.as_f64().is_none_or(|read| is_long_integer && read.to_string() != written)
}
