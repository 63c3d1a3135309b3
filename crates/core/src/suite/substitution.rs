//! Puts captured values into a fixture. A captured value stays data wherever it goes: in a path and
//! in a script it is escaped.

use serde_json::Value;

use super::code::Code;
use super::fixture::Fixture;
use super::mock::{Mock, MockAnswer};
use super::path_syntax::{fill_path, quotable};
use super::placeholders::{self, UnusableCapture, Values, scalar_text};
use super::selector::Selector;
use crate::json;
use crate::model::catalog::Kind;

impl Fixture {
    /// The fixture as it is sent and judged.
    pub fn filled(&self, values: &Values) -> Result<Self, UnusableCapture> {
        let mut filled = self.clone();
        filled.request.target.name = placeholders::fill_text(&self.request.target.name, values);
        let args = self.request.args.iter().map(|(name, argument)| {
            let argument = match argument {
                Value::String(text) if self.request.target.kind == Kind::Prompt => {
                    placeholders::fill_text(text, values).into()
                }
                other => placeholders::fill(other, values),
            };
            (placeholders::fill_text(name, values), argument)
        });
        filled.request.args = args.collect();
        for value in
            filled.request.respond.answers_mut().iter_mut().chain(&mut filled.expect.equals)
        {
            *value = placeholders::fill(value, values);
        }
        filled.expect.contains = fill_searched(&self.expect.contains, "contains", values)?;
        filled.expect.not_contains =
            fill_searched(&self.expect.not_contains, "not_contains", values)?;
        let captures = filled.captures.iter_mut().map(|capture| &mut capture.selector);
        for selector in filled.select.iter_mut().chain(captures) {
            *selector = fill_selector(selector, values)?;
        }
        if let Some(Code::Inline(script)) = &mut filled.test {
            *script = fill_script(script, values)?;
        }
        filled.request.mocks.iter_mut().flatten().for_each(|mock| fill_mock(mock, values));
        Ok(filled)
    }
}

/// A placeholder that is the whole text and refers to a list expands to each of its items.
fn fill_searched(
    texts: &[String],
    key: &str,
    values: &Values,
) -> Result<Vec<String>, UnusableCapture> {
    let mut filled = Vec::new();
    for text in texts {
        match placeholders::exact(text).and_then(|name| values.get_key_value(name)) {
            Some((name, Value::Array(items))) if !items.is_empty() => {
                for item in items {
                    filled.push(scalar_text(name, item, key)?);
                }
            }
            _ => filled.push(placeholders::fill_with(text, values, |_, name, value| {
                scalar_text(name, value, key)
            })?),
        }
    }
    Ok(filled)
}

fn fill_script(script: &str, values: &Values) -> Result<String, UnusableCapture> {
    placeholders::fill_with(script, values, |_, name, value| quotable(name, value, "test"))
}

fn fill_selector(selector: &Selector, values: &Values) -> Result<Selector, UnusableCapture> {
    if !selector.text.contains("{{") {
        return Ok(selector.clone());
    }
    Selector::compile(&fill_path(&selector.text, values)?).map_err(|_| UnusableCapture {
        message: format!(
            "`{}` is not a valid JSONPath once its captures are filled in",
            selector.text
        ),
        fix: "Put quotes around the placeholder, as in `$.orders[?@.id=='{{id}}']`.",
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
