//! JSON, with comments and trailing commas.

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::Value;

use super::node::{Content, Entry, Node, Style, too_deep};
use super::problem::{Problem, Span};
use crate::limits;

pub fn parse(text: &str) -> Result<Node, Problem> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(
        |error| {
            let span = error.range().start..error.range().end;
            match error.kind() {
                ParseErrorKind::NestingDepthExceeded => too_deep(&span),
                kind => invalid(&span, &kind.to_string()),
            }
        },
    )?;
    match parsed.value {
        Some(root) => convert(root, 0),
        None => Ok(Node { span: 0..0, content: Content::Missing }),
    }
}

fn invalid(span: &Span, cause: &str) -> Problem {
    Problem::new(
        span,
        format!("This is not valid JSON. {cause}"),
        "Check the quotes, commas and brackets here.",
    )
}

fn convert(value: ast::Value<'_>, depth: usize) -> Result<Node, Problem> {
    let span = value.start()..value.end();
    let scalar =
        |value: Value, written: &str| Content::Scalar { value, written: written.to_owned() };
    let content = match value {
        ast::Value::Array(_) | ast::Value::Object(_) if depth == limits::NESTING => {
            return Err(too_deep(&span));
        }
        ast::Value::NullKeyword(_) => scalar(Value::Null, "null"),
        ast::Value::BooleanLit(literal) => scalar(literal.value.into(), &literal.value.to_string()),
        ast::Value::StringLit(literal) => scalar(literal.value.as_ref().into(), &literal.value),
        ast::Value::NumberLit(literal) => {
            let number = literal
                .value
                .parse()
                .map_err(|_| invalid(&span, "This number is not valid in JSON"))?;
            scalar(Value::Number(number), literal.value)
        }
        ast::Value::Array(array) => {
            let items = array.elements.into_iter().map(|item| convert(item, depth + 1));
            Content::List(items.collect::<Result<_, _>>()?, Style::Bracketed)
        }
        ast::Value::Object(object) => {
            let entries = object.properties.into_iter().map(|property| {
                let key_span = property.name.start()..property.name.end();
                Ok(Entry {
                    key: property.name.into_string(),
                    key_span,
                    value: convert(property.value, depth + 1)?,
                })
            });
            Content::Map(entries.collect::<Result<_, _>>()?, Style::Bracketed)
        }
    };
    Ok(Node { span, content })
}
