//! Puts captured values into a fixture. A captured value stays data wherever it goes: in a path and in a
//! script it is escaped.

use serde_json::Value;

use super::{Code, Fixture, Mock, MockAnswer, Selector};
use crate::catalog::Kind;
use crate::json;
use crate::placeholders::{self, Values};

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

impl Fixture {
    /// The fixture as it is sent and judged.
    pub fn filled(&self, values: &Values) -> Result<Self, UnusableCapture> {
        let mut filled = self.clone();
        filled.target.name = placeholders::fill_text(&self.target.name, values);
        let args = self.args.iter().map(|(name, argument)| {
            let argument = match argument {
                Value::String(text) if self.target.kind == Kind::Prompt => {
                    placeholders::fill_text(text, values).into()
                }
                other => placeholders::fill(other, values),
            };
            (placeholders::fill_text(name, values), argument)
        });
        filled.args = args.collect();
        for value in filled.respond.answers_mut().iter_mut().chain(&mut filled.expect.equals) {
            *value = placeholders::fill(value, values);
        }
        filled.expect.contains = fill_searched(&self.expect.contains, "contains", values)?;
        filled.expect.not_contains = fill_searched(&self.expect.not_contains, "not_contains", values)?;
        let captures = filled.captures.iter_mut().map(|capture| &mut capture.selector);
        for selector in filled.select.iter_mut().chain(captures) {
            *selector = fill_selector(selector, values)?;
        }
        if let Some(Code::Inline(script)) = &mut filled.test {
            *script = fill_script(script, values)?;
        }
        filled.mocks.iter_mut().flatten().for_each(|mock| fill_mock(mock, values));
        Ok(filled)
    }
}

fn scalar_text(name: &str, value: &Value, key: &str) -> Result<String, UnusableCapture> {
    match value {
        Value::Null | Value::Array(_) | Value::Object(_) => Err(UnusableCapture::new(name, value, key)),
        scalar => Ok(json::to_text(scalar)),
    }
}

/// A placeholder that stands alone for a list stands for each of its items.
fn fill_searched(texts: &[String], key: &str, values: &Values) -> Result<Vec<String>, UnusableCapture> {
    let mut filled = Vec::new();
    for text in texts {
        match placeholders::exact(text).and_then(|name| values.get_key_value(name)) {
            Some((name, Value::Array(items))) if !items.is_empty() => {
                for item in items {
                    filled.push(scalar_text(name, item, key)?);
                }
            }
            _ => filled
                .push(placeholders::fill_with(text, values, |_, name, value| scalar_text(name, value, key))?),
        }
    }
    Ok(filled)
}

/// Text that means the same between any quotes of JavaScript or JSONPath, and cannot end them.
fn quotable(name: &str, value: &Value, key: &str) -> Result<String, UnusableCapture> {
    let text = scalar_text(name, value, key)?;
    if !value.is_string() {
        return Ok(text);
    }
    let units = text.encode_utf16().map(|unit| match u8::try_from(unit).map(char::from) {
        Ok(plain) if plain.is_ascii_alphanumeric() || "_-".contains(plain) => plain.to_string(),
        _ => format!("\\u{unit:04X}"),
    });
    Ok(units.collect())
}

fn fill_script(script: &str, values: &Values) -> Result<String, UnusableCapture> {
    placeholders::fill_with(script, values, |_, name, value| quotable(name, value, "test"))
}

fn fill_selector(selector: &Selector, values: &Values) -> Result<Selector, UnusableCapture> {
    if !selector.text.contains("{{") {
        return Ok(selector.clone());
    }
    Selector::compile(&fill_path(&selector.text, values)?).map_err(|_| UnusableCapture {
        message: format!("`{}` is not a valid JSONPath once its captures are filled in", selector.text),
        fix: "Put quotes around the placeholder, as in `$.orders[?@.id=='{{id}}']`.",
    })
}

/// In a comparison a placeholder keeps its value's type, with quotes around it or not: `'7'` never equals `7`.
pub(super) fn fill_path(path: &str, values: &Values) -> Result<String, UnusableCapture> {
    let mut path = path.to_owned();
    let placeholders: Vec<_> = placeholders::find(&path).map(|(range, _)| range).collect();
    for range in placeholders.into_iter().rev() {
        let quote = path[..range.start].chars().next_back().filter(|quote| "'\"".contains(*quote));
        if quote.is_some_and(|quote| path[range.end..].starts_with(quote))
            && (path[..range.start - 1].trim_end().ends_with(['=', '<', '>'])
                || path[range.end + 1..].trim_start().starts_with(['=', '!', '<', '>']))
        {
            path.remove(range.end);
            path.remove(range.start - 1);
        }
    }
    placeholders::fill_with(&path, values, |range, name, value| {
        let text = quotable(name, value, "select")?;
        let is_quoted = super::path_syntax::ends_inside_quotes(&path[..range.start]);
        Ok(if value.is_string() && !is_quoted { format!("'{text}'") } else { text })
    })
}

fn fill_mock(mock: &mut Mock, values: &Values) {
    mock.url = placeholders::fill_text(&mock.url, values);
    let MockAnswer::Response { headers, body, .. } = &mut mock.answer else { return };
    for (_, value) in headers {
        *value = placeholders::fill_text(value, values);
    }
    if body.contains("{{") {
        *body = match json::parse(body.as_bytes()) {
            Ok(parsed) => placeholders::fill(&parsed, values).to_string(),
            Err(_) => placeholders::fill_text(body, values),
        };
    }
}
