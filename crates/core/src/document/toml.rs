//! TOML, which Codex uses for its config.

use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::node::{Content, Entry, Node, Style};
use super::problem::{Problem, Span};

pub fn parse(text: &str) -> Result<Node, Problem> {
    let root = DeTable::parse(text).map_err(|error| {
        Problem::new(
            &error.span().unwrap_or_default(),
            format!("This is not valid TOML: {}", error.message()),
            "Check the quotes, commas and brackets here.",
        )
    })?;
    Ok(convert(text, 0..text.len(), DeValue::Table(root.into_inner())))
}

/// The parser limits the depth.
fn convert(text: &str, span: Span, value: DeValue<'_>) -> Node {
    let written = text.get(span.clone()).unwrap_or_default();
    let content = match value {
        DeValue::String(text) => {
            Content::Scalar { value: text.as_ref().into(), written: text.into_owned() }
        }
        DeValue::Array(items) => {
            let items = items.into_iter().map(|item| convert(text, item.span(), item.into_inner()));
            Content::List(items.collect(), Style::Bracketed)
        }
        DeValue::Table(table) => {
            let entries = table.into_iter().map(|(key, value)| Entry {
                key_span: key.span(),
                key: key.into_inner().into_owned(),
                value: convert(text, value.span(), value.into_inner()),
            });
            Content::Map(entries.collect(), Style::Indented)
        }
        _ => Content::Scalar {
            value: written.parse().unwrap_or_else(|_| Value::from(written)),
            written: written.to_owned(),
        },
    };
    Node { span, content }
}
