//! An expectation that was not met.

use serde_json::Value;

use crate::model::step::Status;
use crate::model::step_report::Check;
use crate::{json, words};

pub(crate) const WRONG_ANSWER_FIX: &str = "The answer does not match the fixture. Fix the tool or its data, or update the fixture if this answer is right.";

/// An expectation that did not hold.
pub struct Mismatch {
    pub status: Status,
    pub message: String,
    pub fix: String,
    pub diff: Option<String>,
}

impl Mismatch {
    pub fn new(message: String, fix: impl Into<String>) -> Self {
        Self { status: Status::Failed, message, fix: fix.into(), diff: None }
    }

    pub fn could_not_run(message: String, fix: impl Into<String>) -> Self {
        Self { status: Status::CouldNotRun, ..Self::new(message, fix) }
    }
}

/// A description of what passed, or the mismatch.
pub type CheckResult = Result<String, Mismatch>;

/// The message of a check that has nothing more to say.
pub(super) const SUCCEEDED: &str = "succeeded";

/// Every mismatch is shown. The fix is that of the first.
pub fn add_results(check: &mut Check, results: impl IntoIterator<Item = CheckResult>) {
    for result in results {
        match (result, check.status) {
            (Ok(passed), Status::Passed) if check.message == SUCCEEDED => check.message = passed,
            (Ok(passed), Status::Passed) => check.message += &format!(", {passed}"),
            (Ok(_), _) => {}
            (Err(miss), Status::Passed) => {
                check.fail(miss.status, miss.message, miss.fix);
                check.diff = miss.diff;
            }
            (Err(miss), _) if check.message.contains(&miss.message) => {}
            (Err(miss), _) => {
                check.message += &format!(". {}", miss.message);
                let diffs = check.diff.take().into_iter().chain(miss.diff);
                check.diff = diffs.reduce(|first, next| format!("{first}\n\n{next}"));
            }
        }
    }
}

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
