//! A parsed value that remembers where it was written.

use std::collections::HashSet;

use serde_json::Value;

use super::problem::{Problem, Span, shifted};
use crate::limits;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// A key with nothing after it, which is not the same as a written `null`.
    Missing,
    /// `written` keeps `1.10` or `007` for the places where text is meant.
    Scalar {
        value: Value,
        written: String,
    },
    List(Vec<Node>, Style),
    Map(Vec<Entry>, Style),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Indented,
    Bracketed,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    pub fn entries(&self) -> Option<&[Entry]> {
        match &self.content {
            Content::Map(entries, _) => Some(entries),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<&[Node]> {
        match &self.content {
            Content::List(items, _) => Some(items),
            _ => None,
        }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries()?.iter().find(|entry| entry.key == key)
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// A scalar as it was written, unless it is null.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar { value, written } if !value.is_null() => Some(written),
            _ => None,
        }
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self.content, Content::Missing | Content::Scalar { value: Value::Null, .. })
    }

    /// Nothing, or a map or a list with nothing in it.
    pub fn is_empty(&self) -> bool {
        self.is_nothing() || self.text().is_none() && self.children().next().is_none()
    }

    pub(crate) fn shift(&mut self, offset: usize) {
        self.span = shifted(&self.span, offset);
        match &mut self.content {
            Content::List(items, _) => items.iter_mut().for_each(|item| item.shift(offset)),
            Content::Map(entries, _) => {
                for entry in entries {
                    entry.key_span = shifted(&entry.key_span, offset);
                    entry.value.shift(offset);
                }
            }
            Content::Missing | Content::Scalar { .. } => {}
        }
    }

    pub fn describe(&self) -> &'static str {
        match &self.content {
            Content::Missing => "empty",
            Content::Scalar { value, .. } => crate::json::describe(value),
            Content::List(..) => "a list",
            Content::Map(..) => "a map",
        }
    }

    pub fn to_json(&self) -> Value {
        match &self.content {
            Content::Missing => Value::Null,
            Content::Scalar { value, .. } => value.clone(),
            Content::List(items, _) => items.iter().map(Node::to_json).collect(),
            Content::Map(entries, _) => {
                entries.iter().map(|entry| (entry.key.clone(), entry.value.to_json())).collect()
            }
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let values = self.entries().unwrap_or_default().iter().map(|entry| &entry.value);
        self.items().unwrap_or_default().iter().chain(values)
    }

    /// The JSON pointer of the innermost value that is written at `offset`, its key included.
    pub fn pointer_to(&self, offset: usize) -> String {
        let mut entries = self.entries().unwrap_or_default().iter();
        let entry =
            entries.find(|entry| (entry.key_span.start..entry.value.span.end).contains(&offset));
        let item = self
            .items()
            .unwrap_or_default()
            .iter()
            .enumerate()
            .find(|(_, item)| item.span.contains(&offset));
        match (entry, item) {
            (Some(Entry { key, value, .. }), _) => {
                crate::json::pointer("", key) + &value.pointer_to(offset)
            }
            (_, Some((position, item))) => format!("/{position}{}", item.pointer_to(offset)),
            _ => String::new(),
        }
    }

    pub(crate) fn find_repeated_keys(&self, problems: &mut Vec<Problem>) {
        let mut seen = HashSet::new();
        for entry in self.entries().unwrap_or_default() {
            if !seen.insert(&entry.key) {
                let message = format!("The key `{}` is written twice", entry.key);
                problems.push(Problem::new(
                    &entry.key_span,
                    message,
                    "Keep one of them, or rename one.",
                ));
            }
        }
        self.children().for_each(|child| child.find_repeated_keys(problems));
    }
}

pub(crate) fn too_deep(span: &Span) -> Problem {
    let message = format!("This is nested deeper than the limit of {} levels", limits::NESTING);
    Problem::new(span, message, "Flatten it.")
}
