//! `all_pages`: joins a tool's pages, and finds the faults of its paging.

use std::collections::HashMap;

use serde_json::Value;

use super::mismatch::{Mismatch, describe};
use super::selection;
use crate::limits::{LIST_PAGES, MESSAGE_BYTES, size};
use crate::model::unflagged_error;
use crate::suite::Paging;
use crate::words;

const PAGING_FIX: &str = "This is a bug in the tool's paging, unless the list changed while it was read. Check also that `arg` is the argument which takes the cursor.";
const CURSOR_WORDS: [&str; 6] = ["cursor", "next", "token", "continuation", "more", "marker"];
const MORE_FLAGS: [&str; 4] = ["more", "hasmore", "hasnext", "hasnextpage"];

#[derive(Default)]
pub struct Pages {
    pub items: Vec<Value>,
    pub count: usize,
    /// The page of each item, by its JSON.
    seen: HashMap<String, usize>,
    cursors: Vec<Value>,
    first_keys: Vec<String>,
    bytes: usize,
}

impl Pages {
    /// Gives the next page's cursor, if there is one.
    pub fn add(&mut self, paging: &Paging, body: &Value) -> Result<Option<Value>, Mismatch> {
        self.count += 1;
        let page = self.count;
        if let Some(field) = unflagged_error::field_of(body) {
            let message = format!("Page {page} reports a failure in `{field}`");
            return Err(Mismatch::new(
                message,
                "Fix what it says, and make the tool set `isError`.",
            ));
        }
        if page == 1 {
            self.first_keys = keys_of(body).cloned().collect();
        }
        let cursor = paging.next.apply(body);
        if cursor.is_none()
            && page == 1
            && let Some(key) = selection::near_miss(&paging.next, body).or(cursor_like_key(body))
        {
            let message = format!(
                "`next` found nothing at `{}`, but the answer has `{key}`",
                paging.next.text
            );
            return Err(Mismatch::new(
                message,
                "Correct `next`, so that the other pages are read.",
            ));
        }
        let cursor =
            cursor.filter(|cursor| !(cursor.is_null() || *cursor == "" || *cursor == false));
        let items = match paging.items.apply(body) {
            Some(Value::Array(items)) => items,
            // Some servers leave an empty list out.
            None | Some(Value::Null)
                if page > 1
                    && cursor.is_none()
                    && body.is_object()
                    && keys_of(body).all(|key| self.first_keys.contains(key)) =>
            {
                Vec::new()
            }
            None => return Err(selection::unmatched("items", &paging.items, body)),
            Some(other) => {
                let message = format!(
                    "`{}` is {} on page {page}, not a list",
                    paging.items.text,
                    describe(&other)
                );
                return Err(Mismatch::new(message, "Correct `items`, or the tool."));
            }
        };
        if let Some(cause) = selection::doubt(&paging.items, body).filter(|_| page == 1) {
            return Err(Mismatch::new(cause, "Correct `items`, or the tool."));
        }
        items.into_iter().try_for_each(|item| self.add_item(item))?;
        let Some(cursor) = cursor else {
            let Some(flag) = flag_for_more(body) else { return Ok(None) };
            let message = format!("Page {page} has no cursor, but its `{flag}` is true");
            return Err(Mismatch::new(message, "Correct `next`, or the tool's paging."));
        };
        if self.cursors.contains(&cursor) {
            return Err(Mismatch::new(
                format!("Page {page} gives the same cursor as an earlier page"),
                PAGING_FIX,
            ));
        }
        if page == LIST_PAGES || self.bytes > MESSAGE_BYTES {
            let message = format!(
                "The list does not end within the limit of {LIST_PAGES} pages or {}",
                size(MESSAGE_BYTES)
            );
            return Err(Mismatch::new(
                message,
                "Narrow the list with `args`, or fix the tool if its pages never end.",
            ));
        }
        self.cursors.push(cursor.clone());
        Ok(Some(cursor))
    }

    fn add_item(&mut self, item: Value) -> Result<(), Mismatch> {
        let mut sorted = item.clone();
        sorted.sort_all_objects();
        let text = sorted.to_string();
        self.bytes += text.len();
        self.items.push(item);
        match self.seen.insert(text, self.count) {
            None => Ok(()),
            Some(earlier) => Err(Mismatch::new(
                format!("An item comes twice, on page {earlier} and on page {}", self.count),
                PAGING_FIX,
            )),
        }
    }

    pub fn describe(&self) -> String {
        format!(
            "{} on {}",
            words::count(self.items.len(), "item"),
            words::count(self.count, "page")
        )
    }
}

fn keys_of(body: &Value) -> impl Iterator<Item = &String> {
    body.as_object().into_iter().flat_map(|fields| fields.keys())
}

fn flag_for_more(body: &Value) -> Option<&str> {
    body.as_object()?.iter().find_map(|(key, value)| {
        let is_named_so = MORE_FLAGS.contains(&&*key.to_lowercase().replace('_', ""));
        if is_named_so && *value == true { Some(key.as_str()) } else { flag_for_more(value) }
    })
}

/// A field, outside the list, that says there is more.
fn cursor_like_key(body: &Value) -> Option<&str> {
    body.as_object()?.iter().find_map(|(key, value)| {
        let says_more = !(value.is_null() || *value == "" || *value == false || value.is_array());
        let is_named_so = CURSOR_WORDS.iter().any(|word| key.to_lowercase().contains(word));
        if says_more && is_named_so { Some(key.as_str()) } else { cursor_like_key(value) }
    })
}
