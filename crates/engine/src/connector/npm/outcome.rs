//! Turns the result of a package's tool into an outcome.

use std::time::Duration;

use serde_json::Value;
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::outcome::{Arguments, CallFailure, Cause, Guest, Outcome, Stage};
use toolvouch_npm::Fault;
use toolvouch_npm::{Exchange, Failure};

use crate::javascript::result::{self, as_a_call};

/// The error types for a name that is not an export, and for an export that is not a tool.
pub const TOOL_NOT_FOUND: &str = "ToolNotFound";

pub const INVALID_TOOL: &str = "InvalidTool";

pub fn checker_failure(fault: &Fault) -> CallFailure {
    CallFailure::new(Cause::Checker, fault.to_string(), fault.fix())
}

pub fn not_imported(error: &GuestError) -> CallFailure {
    let cause = if error.is_from_sandbox && error.kind == GuestError::TIMEOUT {
        Cause::TimedOut
    } else {
        Cause::Unusable
    };
    let fix = "If it asks for a variable, set that in `env`. Otherwise this is a bug in the package, for its maintainers to fix.";
    CallFailure::new(cause, "The package cannot be imported", fix)
        .quoting(format!("{}: {}", error.kind, error.message))
}

fn is_refusal(value: &Value) -> bool {
    result::is_refusal(value) || value.as_str().is_some_and(|text| text.starts_with("Error"))
}

pub fn outcome_of(
    result: Result<Value, Failure>,
    requests: &[Exchange],
    duration: Duration,
) -> Outcome {
    let stage = result.as_ref().err().map(|failure| failure.stage);
    let absent = |kind: &str, error| GuestError { kind: kind.to_owned(), ..error };
    let result = result.map_err(|Failure { stage, error }| match stage {
        toolvouch_npm::Stage::NotFound => absent(TOOL_NOT_FOUND, error),
        toolvouch_npm::Stage::NotATool => absent(INVALID_TOOL, error),
        _ => error,
    });
    let unloaded = result.as_ref().err().and_then(|error| match stage? {
        toolvouch_npm::Stage::Import => Some(not_imported(error)),
        toolvouch_npm::Stage::NotFound | toolvouch_npm::Stage::NotATool => Some(
            CallFailure::new(
                Cause::Unusable,
                "The package names a tool that it does not have",
                "Correct `exports`, or the `tpmjs` field of its package.json.",
            )
            .quoting(&error.message),
        ),
        _ => None,
    });
    let called =
        as_a_call(Guest { result, memory_used: None, cpu_time: None }, duration, is_refusal);
    Outcome {
        stage: if unloaded.is_some() || stage == Some(toolvouch_npm::Stage::Creation) {
            Stage::Load
        } else {
            Stage::Execute
        },
        arguments: if stage == Some(toolvouch_npm::Stage::Arguments) {
            Arguments::Rejected
        } else {
            Arguments::Unchecked
        },
        blocked_request: requests.iter().find_map(|request| request.refused.clone()),
        is_cut_off: requests.last().is_some_and(|request| request.failed.is_some()),
        request_statuses: requests
            .iter()
            .map(|request| request.status.filter(|_| request.failed.is_none()))
            .collect(),
        answer: unloaded.map_or(called.answer, Err),
        ..called
    }
}
