//! `{{name}}` in text: finding it, and putting a value in its place. `{{{{` stands for a literal
//! `{{`.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ops::Range;

use serde_json::Value;

use crate::json;

pub const UUID: &str = "uuid";
pub const TIMESTAMP: &str = "timestamp";
pub const BUILT_IN: [&str; 2] = [UUID, TIMESTAMP];

const OPENING: &str = "{{";
const ESCAPE: &str = "{{{{";

pub type Values = HashMap<String, Value>;

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

/// The length and the name of the placeholder that `text` starts with. A path such as `order.id`
/// counts as a name, so that it is reported as unknown and not sent as typed.
fn leading(text: &str) -> Option<(usize, &str)> {
    let inside = text.strip_prefix(OPENING)?.trim_start_matches([' ', '\t']);
    let after = inside.trim_start_matches(|next| is_name_character(next) || ".[]$*".contains(next));
    let name = &inside[..inside.len() - after.len()];
    let rest = after.trim_start_matches([' ', '\t']).strip_prefix("}}")?;
    name.contains(char::is_alphanumeric).then_some((text.len() - rest.len(), name))
}

/// Each placeholder with its name, and each escape with none.
fn scan(text: &str) -> impl Iterator<Item = (Range<usize>, Option<&str>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            let start = done + text[done..].find(OPENING)?;
            let (length, name) = match leading(&text[start..]) {
                _ if text[start..].starts_with(ESCAPE) => (ESCAPE.len(), None),
                Some((length, name)) => (length, Some(name)),
                None => {
                    done = start + 1;
                    continue;
                }
            };
            done = start + length;
            return Some((start..done, name));
        }
    })
}

/// Each `{{name}}` in `text`, with where it stands.
pub fn find(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    scan(text).filter_map(|(range, name)| Some((range, name?)))
}

/// The name, if `text` is one placeholder and nothing else.
pub fn exact(text: &str) -> Option<&str> {
    leading(text).filter(|(length, _)| *length == text.len()).map(|(_, name)| name)
}

/// The text that is left when its placeholders and escapes are taken out.
pub fn without(text: &str) -> String {
    let mut left = String::new();
    let mut copied = 0;
    for (range, _) in scan(text) {
        left.push_str(&text[copied..range.start]);
        copied = range.end;
    }
    left + &text[copied..]
}

/// The text with `{{ name }}` as `{{name}}`, which stays one word of a command.
pub fn without_spaces(text: &str) -> String {
    let mut tight = text.to_owned();
    let ours = find(text).filter(|(_, name)| name.starts_with(char::is_alphabetic));
    for (range, name) in ours.collect::<Vec<_>>().into_iter().rev() {
        tight.replace_range(range, &format!("{{{{{name}}}}}"));
    }
    tight
}

/// Any number shows whether the text around a placeholder is valid.
pub fn stand_ins(text: &str) -> Values {
    find(text).map(|(_, name)| (name.to_owned(), 1.into())).collect()
}

/// `write` is given the place, the name and the value of each placeholder that has a value.
pub fn fill_with<Error>(
    text: &str,
    values: &Values,
    mut write: impl FnMut(Range<usize>, &str, &Value) -> Result<String, Error>,
) -> Result<String, Error> {
    let mut filled = String::new();
    let mut copied = 0;
    for (range, name) in scan(text) {
        let replacement = match name.map(|name| values.get_key_value(name)) {
            None => OPENING.to_owned(),
            Some(Some((name, value))) => write(range.clone(), name, value)?,
            Some(None) => continue,
        };
        filled.push_str(&text[copied..range.start]);
        filled.push_str(&replacement);
        copied = range.end;
    }
    Ok(filled + &text[copied..])
}

pub fn fill_text(text: &str, values: &Values) -> String {
    let Ok(filled) = fill_with::<Infallible>(text, values, |_, _, value| Ok(json::to_text(value)));
    filled
}

/// A placeholder that stands alone keeps its value's type. Inside other text, or as a key, it
/// becomes text.
pub fn fill(value: &Value, values: &Values) -> Value {
    let whole = |text: &str| exact(text).and_then(|name| values.get(name)).cloned();
    map_texts(value, &|text| whole(text).unwrap_or_else(|| fill_text(text, values).into()))
}

/// The value as a fixture must have it, for its text to be used as it is.
pub fn escape(value: &Value) -> Value {
    map_texts(value, &|text| text.replace(OPENING, ESCAPE).into())
}

fn map_texts(value: &Value, map: &dyn Fn(&str) -> Value) -> Value {
    match value {
        Value::String(text) => map(text),
        Value::Array(items) => items.iter().map(|item| map_texts(item, map)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, field)| (json::to_text(&map(key)), map_texts(field, map)))
            .collect(),
        other => other.clone(),
    }
}

/// A captured value that cannot mean what the fixture uses it for.
pub struct UnusableCapture {
    pub message: String,
    pub fix: &'static str,
}

impl UnusableCapture {
    fn new(name: &str, value: &Value, key: &str) -> Self {
        let what = match value.as_array().is_some_and(Vec::is_empty) {
            true => "an empty list",
            false => json::describe(value),
        };
        Self {
            message: format!("`{name}` captured {what}, which `{key}` cannot use as text"),
            fix: "Capture one text or number, with a path such as `$.orders[0].id`. If the path is right, look at the answer of the fixture that captures it.",
        }
    }
}

pub(crate) fn scalar_text(name: &str, value: &Value, key: &str) -> Result<String, UnusableCapture> {
    match value {
        Value::Null | Value::Array(_) | Value::Object(_) => {
            Err(UnusableCapture::new(name, value, key))
        }
        scalar => Ok(json::to_text(scalar)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_text_is_filled_back_to_itself() {
        let values = Values::from([("id".to_owned(), 7.into())]);
        for text in ["{{id}}", "{{{id}}}", "{{{{id}}", "{{{{{ id }}", "{ {{", "{{}}{{é"] {
            assert_eq!(fill(&escape(&text.into()), &values), text);
        }
        assert_eq!(fill_text("{{{ id }}} {{{{id}} {{#if}}", &values), "{7} {{id}} {{#if}}");
    }
}
