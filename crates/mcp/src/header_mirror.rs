//! The headers in which 2026-07-28 repeats parts of a request: `Mcp-Method`, `Mcp-Name` and
//! `Mcp-Param-*`.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value};
use toolvouch_core::json;
use toolvouch_core::model::catalog::visit_schemas;
use toolvouch_core::suite::is_header_name;
use toolvouch_net::{HeaderMap, HeaderName, HeaderValue};

use crate::meta::META_VERSION;

pub const PROTOCOL_VERSION: &str = "mcp-protocol-version";

/// `None` for a message of an earlier revision.
pub fn standard(message: &Value) -> Option<HeaderMap> {
    let params = &message["params"];
    let mut headers = HeaderMap::new();
    headers.insert(PROTOCOL_VERSION, encode(params["_meta"][META_VERSION].as_str()?));
    headers.insert("mcp-method", encode(message["method"].as_str()?));
    if let Some(name) = ["name", "uri", "taskId"].iter().find_map(|key| params[key].as_str()) {
        headers.insert("mcp-name", encode(name));
    }
    Some(headers)
}

/// The headers for the arguments that the tool marks with `x-mcp-header`.
pub fn arguments(tool: &Value, arguments: &Value) -> HeaderMap {
    let mirrored =
        annotations(tool).unwrap_or_default().into_iter().filter_map(|(name, pointer)| {
            let value = arguments.pointer(&pointer).filter(|value| !value.is_null())?;
            let mut value = encode(&json::to_text(value));
            value.set_sensitive(true);
            Some((name, value))
        });
    mirrored.collect()
}

/// Each header with the pointer to its argument, or else what is wrong with the first bad
/// annotation.
pub fn annotations(tool: &Value) -> Result<Vec<(HeaderName, String)>, String> {
    let mut found = Vec::new();
    let mut taken = HashSet::new();
    visit_schemas(&tool["inputSchema"], "", &mut |schema, pointer| {
        if let Some(name) = schema.get("x-mcp-header") {
            let annotation = read(name, schema, pointer).and_then(|read| {
                if taken.insert(read.0.clone()) {
                    Ok(read)
                } else {
                    Err("has the same name as another one")
                }
            });
            found.push(
                annotation
                    .map_err(|fault| format!("`x-mcp-header` at /inputSchema{pointer} {fault}")),
            );
        }
    });
    found.into_iter().collect()
}

fn read(
    name: &Value,
    schema: &Map<String, Value>,
    pointer: &str,
) -> Result<(HeaderName, String), &'static str> {
    let name = name.as_str().filter(|name| is_header_name(name));
    let header = name
        .and_then(|name| format!("mcp-param-{name}").parse().ok())
        .ok_or("is not a valid header name")?;
    // The official SDKs drop a tool whose `type` here is missing or a list, even `["string",
    // "null"]`.
    if !matches!(schema.get("type").and_then(Value::as_str), Some("string" | "integer" | "boolean"))
    {
        return Err(
            "is on a property whose `type` is not exactly `string`, `integer` or `boolean`",
        );
    }
    let segments: Vec<_> = pointer.split('/').skip(1).collect();
    let argument = segments.chunks(2).map(|pair| match pair {
        ["properties", name] => Some(format!("/{name}")),
        _ => None,
    });
    let argument = argument.collect::<Option<String>>().filter(|argument| !argument.is_empty());
    Ok((header, argument.ok_or("is not reached through `properties` alone")?))
}

fn encode(text: &str) -> HeaderValue {
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !looks_encoded;
    let safe =
        if is_plain { text.to_owned() } else { format!("=?base64?{}?=", STANDARD.encode(text)) };
    HeaderValue::try_from(safe).expect("printable ASCII is a valid header value")
}
