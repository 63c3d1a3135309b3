//! A connector as JSON, the form in which it is sent to a server and stored.

use std::path::Path;

use serde_json::Value;

use super::account::{self, Account};
use super::account_keys::ACCOUNT;
use super::connector::ConnectorConfig;
use super::fixture::Fixture;
use super::keys::{CALL, CONNECTOR};
use super::mock::{self, Mock};
use super::placeholders::{self, Values};
use super::reader::{Read, Reader, as_file};
use super::section::Shape;
use super::{connector_reader, fixture_mistakes, fixture_reader};
use crate::document::{Entry, Node, SourceFile};

/// It uses the suite reader, so the same rules apply. Its errors have no line numbers.
pub fn read_definition(name: &str, definition: &Value, folder: &Path) -> Read<ConnectorConfig> {
    let mut connector = Reader::read(&as_file(definition), |reader, root| {
        connector_reader::read(
            reader,
            &Entry { key: name.to_owned(), key_span: 0..0, value: root.clone() },
            folder,
        )
    })?;
    connector.location = None;
    connector.fixtures.iter_mut().for_each(|fixture| fixture.location = None);
    connector.further.iter_mut().for_each(|further| further.location = None);
    Ok(connector)
}

/// It is `None` only where it is an error too.
pub fn read_account(name: &str, definition: &Value) -> Read<Option<Account>> {
    Reader::read(&as_file(definition), |reader, root| {
        account::read(reader, &Entry { key: name.to_owned(), key_span: 0..0, value: root.clone() })
    })
}

/// A call as a suite must have it, for its text to be sent as it is.
pub fn escape_call(call: &Value) -> Value {
    let mut escaped = placeholders::escape(call);
    let args = escaped
        .get_mut("args")
        .and_then(Value::as_object_mut)
        .filter(|_| call["expect_error"] == true);
    for argument in args.into_iter().flat_map(|args| args.values_mut()) {
        if let Some(variable) = argument.as_str().filter(|text| fixture_mistakes::is_variable(text))
        {
            *argument = format!("${variable}").into();
        }
    }
    escaped
}

/// Reads a generated call, which has no placeholders. It is validated like any fixture, so it
/// contains no credential and can be pasted once it is escaped.
pub fn read_call(call: &Value) -> Option<Fixture> {
    let file = as_file(&serde_json::json!({ "calls": [escape_call(call)] }));
    let fixture = Reader::read(&file, |reader, root| fixture_reader::read_all(reader, root, true))
        .ok()?
        .pop()?;
    let mut fixture = fixture.filled(&Values::new()).ok()?;
    fixture.location = None;
    fixture.request.is_known_good = false;
    Some(fixture)
}

pub fn read_mocks_value(mocks: &Value) -> Read<Vec<Mock>> {
    Reader::read(&as_file(mocks), mock::read_all)
}

/// Each connector of a valid suite, by name.
pub fn definitions_in(file: &SourceFile) -> Vec<(String, Value)> {
    let root = file.parse(&mut Vec::new());
    let connectors =
        root.as_ref().and_then(|root| root.get("connectors")?.entries()).unwrap_or_default();
    let definition = |node: &Node| match to_json(node, &Shape::Section(&CONNECTOR)) {
        Value::Null => Value::Object(Default::default()),
        definition => definition,
    };
    connectors.iter().map(|entry| (entry.key.clone(), definition(&entry.value))).collect()
}

/// Each test account of a valid suite, by name.
pub fn accounts_in(file: &SourceFile) -> Vec<(String, Value)> {
    let root = file.parse(&mut Vec::new());
    let accounts =
        root.as_ref().and_then(|root| root.get("accounts")?.entries()).unwrap_or_default();
    accounts
        .iter()
        .map(|entry| (entry.key.clone(), to_json(&entry.value, &Shape::Section(&ACCOUNT))))
        .collect()
}

/// Where text is meant, a bare `007` or `1.10` becomes the text that was written.
fn to_json(node: &Node, shape: &Shape) -> Value {
    let map = |entries: &[Entry], convert: &dyn Fn(&Entry) -> Value| {
        entries.iter().map(|entry| (entry.key.clone(), convert(entry))).collect()
    };
    match (shape, node.entries(), node.items()) {
        (Shape::Text | Shape::Duration | Shape::OneOf(_), ..) => {
            node.text().map_or_else(|| node.to_json(), Value::from)
        }
        (Shape::Section(section), Some(entries), _) => map(entries, &|entry| {
            let is_for_prompt = std::ptr::eq(*section, &CALL)
                && entry.key == "args"
                && node.get("prompt").is_some();
            let declared = section
                .keys
                .iter()
                .find(|key| key.name == entry.key)
                .map_or(&Shape::Any, |key| &key.shape);
            to_json(
                &entry.value,
                if is_for_prompt { &Shape::MapOf(&Shape::Text) } else { declared },
            )
        }),
        (Shape::MapOf(inner), Some(entries), _) => {
            map(entries, &|entry| to_json(&entry.value, inner))
        }
        (Shape::ListOf(inner) | Shape::OneOrListOf(inner), _, Some(items)) => {
            items.iter().map(|item| to_json(item, inner)).collect()
        }
        (Shape::OneOrListOf(inner) | Shape::Either(inner, _), None, _)
        | (Shape::OneOrListOf(inner) | Shape::Either(_, inner), ..) => to_json(node, inner),
        _ => node.to_json(),
    }
}
