//! JSON as a tester needs it: bounded nesting, and numbers compared by value at any size.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer};
use serde_json::{Number, Value};

use crate::limits;

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("it is nested deeper than the limit of {} levels", limits::NESTING)]
    TooDeep,
    #[error(
        "it has so many small values that it would take more than the limit of {} times its size, plus {}, in memory",
        limits::JSON_EXPANSION,
        limits::size(limits::JSON_EXTRA_BYTES)
    )]
    TooDense,
    #[error(transparent)]
    Syntax(#[from] serde_json::Error),
}

pub fn parse(bytes: &[u8]) -> Result<Value, JsonError> {
    let shape = Shape::of(bytes);
    if shape.depth > limits::NESTING {
        return Err(JsonError::TooDeep);
    }
    if shape.memory > bytes.len() * limits::JSON_EXPANSION + limits::JSON_EXTRA_BYTES {
        serde_json::from_slice::<IgnoredAny>(bytes)?;
        return Err(JsonError::TooDense);
    }
    let bytes = without_lone_surrogates(bytes);
    // serde_json's limit is one level lower than ours, and its error cannot be distinguished from
    // others.
    let mut deserializer = serde_json::Deserializer::from_slice(&bytes);
    deserializer.disable_recursion_limit();
    let value = Value::deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(value)
}

/// What parsing a text would cost.
#[derive(Default)]
struct Shape {
    depth: usize,
    /// In bytes, apart from the text of long strings.
    memory: usize,
}

impl Shape {
    /// Measured for `serde_json::Value` with glibc's allocator. A container reserves room for
    /// several items.
    const VALUE_BYTES: usize = 104;
    const KEY_BYTES: usize = 64;
    const CONTAINER_BYTES: usize = 200;

    fn of(bytes: &[u8]) -> Self {
        let mut shape = Self::default();
        let mut depth = 0usize;
        let mut at = 0;
        while let Some(byte) = bytes.get(at) {
            match byte {
                b'"' => at = closing_quote(bytes, at).unwrap_or(bytes.len()),
                b'[' | b'{' => {
                    depth += 1;
                    shape.depth = shape.depth.max(depth);
                    shape.memory += Self::CONTAINER_BYTES + Self::VALUE_BYTES;
                }
                b']' | b'}' => depth = depth.saturating_sub(1),
                b',' => shape.memory += Self::VALUE_BYTES,
                b':' => shape.memory += Self::KEY_BYTES,
                _ => {}
            }
            at += 1;
        }
        shape
    }
}

/// Whether the text is a JSON list or object, of any size.
pub fn is_container(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub enum Leaf<'a> {
    Key(Cow<'a, str>),
    Text(Cow<'a, str>),
    /// A number, a boolean or null, as written.
    Literal(&'a str),
}

/// The keys and scalars of valid JSON, without building its tree.
pub fn leaves(text: &str) -> impl Iterator<Item = Leaf<'_>> {
    let is_punctuation =
        |character: char| character.is_ascii_whitespace() || "{}[],:".contains(character);
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_punctuation);
        if !rest.starts_with('"') {
            let (literal, after) = rest.split_at(rest.find(is_punctuation).unwrap_or(rest.len()));
            rest = after;
            return (!literal.is_empty()).then_some(Leaf::Literal(literal));
        }
        let (quoted, after) = rest.split_at(closing_quote(rest.as_bytes(), 0)? + 1);
        rest = after;
        let text = match quoted.contains('\\') {
            true => Cow::Owned(
                serde_json::from_slice(&without_lone_surrogates(quoted.as_bytes())).ok()?,
            ),
            false => Cow::Borrowed(&quoted[1..quoted.len() - 1]),
        };
        Some(if after.trim_start().starts_with(':') { Leaf::Key(text) } else { Leaf::Text(text) })
    })
}

/// JavaScript servers send half an emoji whenever they cut text. That is valid JSON, but no Rust
/// string.
fn without_lone_surrogates(bytes: &[u8]) -> Cow<'_, [u8]> {
    let unit = |at: usize| {
        u16::from_str_radix(str::from_utf8(bytes.get(at..at + 6)?.strip_prefix(b"\\u")?).ok()?, 16)
            .ok()
    };
    let mut repaired = Cow::Borrowed(bytes);
    let mut done = 0;
    for at in memchr::memchr_iter(b'\\', bytes) {
        match unit(at) {
            _ if at < done => {}
            Some(0xd800..0xdc00) if matches!(unit(at + 6), Some(0xdc00..0xe000)) => done = at + 12,
            Some(0xd800..0xe000) => repaired.to_mut()[at..at + 6].copy_from_slice(b"\\ufffd"),
            _ => done = at + 2,
        }
    }
    repaired
}

/// Where the string that opens at `opening` closes, past any backslash escapes.
pub(crate) fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr::memchr2(bytes[opening], b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at);
        }
        at += 2;
    }
}

/// Deep equality in which key order does not matter and `1.0` equals `1`.
pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => {
            left == right || decimal(left) == decimal(right)
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len()
                && left.iter().zip(right).all(|(left, right)| equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left
                    .iter()
                    .all(|(key, left)| right.get(key).is_some_and(|right| equal(left, right)))
        }
        _ => left == right,
    }
}

/// Sign, significant digits and power of ten. Floats would call two different 20-digit ids equal.
fn decimal(number: &Number) -> (bool, String, String) {
    let text = number.as_str();
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{}{fraction}", whole.trim_start_matches('-'));
    let significant = digits.trim_matches('0');
    if significant.is_empty() {
        return (false, String::new(), String::new());
    }
    let shift =
        (digits.len() - digits.trim_end_matches('0').len()) as i128 - fraction.len() as i128;
    let power = match exponent.parse::<i64>() {
        Ok(exponent) => (i128::from(exponent) + shift).to_string(),
        Err(_) => format!("{exponent}{shift:+}"),
    };
    (text.starts_with('-'), significant.to_owned(), power)
}

/// `a list`, `text`: what a value is, for messages.
pub fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "an object",
    }
}

/// A string as it is, and anything else as JSON.
pub fn to_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Text as it stands inside a JSON string.
pub fn escape(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// The items of a list, or none for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One more segment on a JSON pointer.
pub fn pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The step of a JSONPath that leads to this field.
pub fn path_step(key: &str) -> String {
    let is_plain = key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_plain { format!(".{key}") } else { format!("[{}]", Value::from(key)) }
}

/// For an optional field in which `null` is a value, and not the field's absence.
pub fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// The word that a unit variant has in JSON.
pub fn word_for(variant: impl serde::Serialize) -> String {
    to_text(&serde_json::json!(variant))
}

/// The unit variant that has this word in JSON.
pub fn from_word<T: serde::de::DeserializeOwned>(word: &str) -> Option<T> {
    serde_json::from_value(word.into()).ok()
}

/// For JSON that toolvouch wrote, in which a value at the nesting limit is wrapped in a few more
/// levels.
pub fn read_own<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    const OUR_OWN_LEVELS: usize = 16;
    if Shape::of(text.as_bytes()).depth > limits::NESTING + OUR_OWN_LEVELS {
        return Err(serde::de::Error::custom(JsonError::TooDeep));
    }
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    T::deserialize(&mut deserializer)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(left: &str, right: &str) -> bool {
        equal(&parse(left.as_bytes()).unwrap(), &parse(right.as_bytes()).unwrap())
    }

    #[test]
    fn numbers_compare_by_value() {
        for (left, right) in
            [("1", "1.0"), ("100", "1e2"), ("0.5", "5e-1"), ("0", "-0.0"), ("1.10", "1.1")]
        {
            assert!(same(left, right), "{left} and {right}");
        }
        for (left, right) in
            [("12345678901234567890123", "12345678901234567890124"), ("1", "-1"), ("1", "10")]
        {
            assert!(!same(left, right), "{left} and {right}");
        }
    }

    #[test]
    fn half_an_emoji_is_still_json() {
        assert_eq!(parse(br#""\ud83d\ude00 \ud83d \\ud83d""#).unwrap(), "😀 \u{fffd} \\ud83d");
    }

    #[test]
    fn nesting_stops_exactly_at_the_limit() {
        let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
        assert!(parse(nested(128).as_bytes()).is_ok());
        assert!(matches!(parse(nested(129).as_bytes()), Err(JsonError::TooDeep)));
        assert!(parse(format!("\"\\\"{}\"", "[".repeat(200)).as_bytes()).is_ok());
    }
}
