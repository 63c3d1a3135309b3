//! An expectation that was not met.

use serde_json::Value;

use crate::model::step::Status;
use crate::{json, words};

pub(crate) const WRONG_ANSWER_FIX: &str = "The answer does not match the fixture. Fix the tool or its data, or update the fixture if this answer is right.";

/// An expectation that did not hold.
pub(crate) struct Mismatch {
    pub(crate) status: Status,
    pub(crate) message: String,
    pub(crate) fix: String,
    pub(crate) diff: Option<String>,
}

impl Mismatch {
    pub(crate) fn new(message: String, fix: impl Into<String>) -> Self {
        Self { status: Status::Failed, message, fix: fix.into(), diff: None }
    }
}

/// A description of what passed, or the mismatch.
pub(crate) type CheckResult = Result<String, Mismatch>;

/// What a body is, with its keys: it may not be the text that the excerpt begins with.
pub(crate) fn describe(body: &Value) -> String {
    match body.as_object().filter(|fields| !fields.is_empty()) {
        Some(fields) if fields.len() == 1 && fields.values().all(Value::is_string) => {
            format!(
                "an object whose one field, {}, is text",
                words::names(fields.keys().map(String::as_str))
            )
        }
        Some(fields) => {
            format!("an object with the keys {}", words::names(fields.keys().map(String::as_str)))
        }
        None => json::describe(body).to_owned(),
    }
}
