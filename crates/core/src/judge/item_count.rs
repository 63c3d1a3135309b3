//! `min_items` and `max_items`.

use serde_json::Value;

use super::mismatch::{CheckResult, Mismatch, WRONG_ANSWER_FIX};
use crate::model::unflagged_error;
use crate::suite::{Selector, path_syntax};
use crate::{json, words};

/// A full list of these is no sign that the tool works.
const NEVER_COUNTED: &[&str] = &["error", "errors", "warnings"];

pub struct Counted<'a> {
    pub subject: &'a str,
    /// What `select` gave, or else the body.
    pub value: &'a Value,
    pub select: Option<&'a Selector>,
    /// An error is expected there.
    pub is_refusal: bool,
}

impl Counted<'_> {
    pub fn at_least(&self, minimum: usize) -> CheckResult {
        let (counted, length) = self.count("min_items")?;
        if length >= minimum {
            return Ok(counted);
        }
        let fix = "Check the server's data, and its credentials for the services that it uses. An expired credential often gives an empty list.";
        Err(Mismatch::new(format!("Expected at least {minimum}, but {counted}"), fix))
    }

    pub fn at_most(&self, maximum: usize) -> CheckResult {
        match self.count("max_items")? {
            (counted, length) if length <= maximum => Ok(counted),
            (counted, _) => Err(Mismatch::new(
                format!("Expected at most {maximum}, but {counted}"),
                WRONG_ANSWER_FIX,
            )),
        }
    }

    /// In words, and as a number.
    fn count(&self, word: &str) -> Result<(String, usize), Mismatch> {
        let counted = match self.select.filter(|selector| !selector.is_singular) {
            Some(selector) => Ok(count_selected(selector, json::items(self.value))),
            None => find_list(self.value, self.is_refusal),
        };
        let (list, length) = counted.map_err(|reason| {
            let fix = "Add `select` with the path of the list, such as `select: $.items`. If it should be a list, fix the server.";
            Mismatch::new(format!("`{word}` could not count. {} {reason}", self.subject), fix)
        })?;
        Ok((format!("{list} has {}", words::count(length, "item")), length))
    }
}

/// `$.groups[*].items` names lists, and it is their items that are meant. `$.rows[*]` selects the
/// items themselves.
fn count_selected(selector: &Selector, selected: &[Value]) -> (String, usize) {
    let names_a_field =
        selector.segments().last().is_some_and(|(_, last)| !path_syntax::takes_children(last));
    let counts_items = names_a_field && selected.iter().any(Value::is_array);
    let sizes = selected.iter().map(|value| match value {
        _ if counts_items => json::items(value).len(),
        Value::Array(items) => usize::from(!items.is_empty()),
        other => usize::from(!other.is_null()),
    });
    ("the selection".to_owned(), sizes.sum())
}

fn find_list(body: &Value, is_refusal: bool) -> Result<(String, usize), String> {
    let fields = match body {
        Value::Array(items) if !is_refusal && items.len() == 1 && is_only_an_error(&items[0]) => {
            return Err("is a list with only an error in it".to_owned());
        }
        Value::Array(items) => return Ok(("the list".to_owned(), items.len())),
        Value::Object(fields) => fields,
        other => return Err(format!("is {}, not a list", json::describe(other))),
    };
    if let Some(field) = failure_field(body).filter(|_| !is_refusal) {
        return Err(format!("reports a failure in `{field}`"));
    }
    let is_counted =
        |name: &str| !NEVER_COUNTED.iter().any(|never| name.eq_ignore_ascii_case(never));
    let lists: Vec<_> = fields
        .iter()
        .filter(|(name, field)| {
            field.is_array() && is_counted(name) && !has_content_blocks(name, field)
        })
        .collect();
    match lists.as_slice() {
        [(name, list)] => Ok((format!("the list `{name}`"), json::items(list).len())),
        [] => Err(format!("is {}, with no list to count", super::mismatch::describe(body))),
        several => Err(format!(
            "has several lists ({})",
            words::names(several.iter().map(|(name, _)| name.as_str()))
        )),
    }
}

/// Beside a failure, a list is as likely to hold its details as any results.
fn failure_field(body: &Value) -> Option<&str> {
    let has_errors = !json::items(&body["errors"]).is_empty();
    let has_failed = body["status"] == "error";
    unflagged_error::field_of(body)
        .or(has_errors.then_some("errors"))
        .or(has_failed.then_some("status"))
}

fn is_only_an_error(item: &Value) -> bool {
    item.as_object().is_some_and(|fields| fields.len() == 1) && failure_field(item).is_some()
}

/// Some servers repeat their content blocks inside `structuredContent`.
fn has_content_blocks(name: &str, list: &Value) -> bool {
    let is_block = |item: &Value| {
        item["type"].is_string()
            && ["text", "data", "resource", "uri"].iter().any(|key| item.get(key).is_some())
    };
    name == "content" && json::items(list).first().is_some_and(is_block)
}
