//! `min_items`.

use serde_json::Value;

use super::{Miss, Ruling};
use crate::{json, words};

/// A full list of these is no sign that the tool works.
const NEVER_COUNTED: &[&str] = &["errors", "warnings"];

pub fn at_least(subject: &str, body: &Value, least: usize) -> Ruling {
    let (list, length) = find_list(body).map_err(|reason| {
        let fix = "Add `select` with the path of the list, such as `select: $.items`. If it should be a list, fix the server.";
        Miss::new(format!("`min_items` could not count. {subject} {reason}"), fix)
    })?;
    let counted = format!("{list} has {}", words::count(length, "item"));
    if length >= least {
        return Ok(counted);
    }
    let fix = "Check the server's data and its credentials for what is behind it: an expired one often gives an empty list.";
    Err(Miss::new(format!("Expected at least {least}, but {counted}"), fix))
}

fn find_list(body: &Value) -> Result<(String, usize), String> {
    let fields = match body {
        Value::Array(items) => return Ok(("the list".to_owned(), items.len())),
        Value::Object(fields) => fields,
        other => return Err(format!("is {}, not a list", json::describe(other))),
    };
    let is_counted = |name: &str| !NEVER_COUNTED.iter().any(|never| name.eq_ignore_ascii_case(never));
    let lists: Vec<_> = fields
        .iter()
        .filter(|(name, field)| field.is_array() && is_counted(name) && !holds_content_blocks(name, field))
        .collect();
    match lists.as_slice() {
        [(name, list)] => Ok((format!("the list `{name}`"), json::items(list).len())),
        [] => Err(format!("is {}, with no list to count", super::describe(body))),
        several => Err(format!(
            "has several lists ({})",
            words::names(several.iter().map(|(name, _)| name.as_str()))
        )),
    }
}

/// Some servers repeat their content blocks inside `structuredContent`.
fn holds_content_blocks(name: &str, list: &Value) -> bool {
    let is_block = |item: &Value| {
        item["type"].is_string()
            && ["text", "data", "resource", "uri"].iter().any(|key| item.get(key).is_some())
    };
    name == "content" && json::items(list).first().is_some_and(is_block)
}
