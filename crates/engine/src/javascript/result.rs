//! Makes what JavaScript returned or threw look like an MCP tool's answer.

use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_core::analysis::classify::Category;
use toolvouch_core::model::catalog::Kind;
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::outcome::{Answer, CallFailure, Cause, Guest, Outcome};
use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::Check;
use toolvouch_core::suite::{Mock, MockUse};

pub fn fail_hidden_mismatch(
    outcome: Outcome,
    mocks: Option<&[Mock]>,
    mock_use: &MockUse,
) -> Outcome {
    let hidden = |answer: &Answer| mock_use.hidden_mismatch(mocks.unwrap_or_default(), answer);
    Outcome {
        answer: outcome.answer.and_then(|answer| hidden(&answer).map_or(Ok(answer), Err)),
        ..outcome
    }
}

/// Makes what JavaScript returned or threw look like an MCP tool's answer.
pub fn as_a_call(guest: Guest, duration: Duration, is_refusal: fn(&Value) -> bool) -> Outcome {
    let answer = match &guest.result {
        Ok(value) => Ok(tool_answer(call_result(
            &toolvouch_core::json::to_text(value),
            Some(value),
            is_refusal(value),
        ))),
        Err(error) if error.is_from_sandbox => Err(stopped(error)),
        Err(error) => Ok(refusal(&format!("{}: {}{}", error.kind, error.message, error.place()))),
    };
    let thrown = guest.result.as_ref().err().filter(|error| !error.is_from_sandbox);
    Outcome {
        error_class: thrown.map(|error| error.kind.clone()),
        guest: Some(guest),
        ..Outcome::new(duration, answer)
    }
}

/// A returned object refuses with `success: false`, `isError: true` or a truthy `error`.
pub fn is_refusal(value: &Value) -> bool {
    let is_falsy = |error: &Value| {
        error.is_null() || error == false || error == "" || error.as_f64() == Some(0.0)
    };
    value["success"] == false || value["isError"] == true || !is_falsy(&value["error"])
}

pub fn call_result(text: &str, structured: Option<&Value>, is_error: bool) -> Value {
    let mut result = json!({ "content": [{ "type": "text", "text": text }], "isError": is_error });
    if let Some(object) = structured.filter(|value| value.is_object()) {
        result["structuredContent"] = object.clone();
    }
    result
}

fn tool_answer(raw: Value) -> Answer {
    Answer::Result { kind: Kind::Tool, raw }
}

pub fn refusal(text: &str) -> Answer {
    tool_answer(call_result(text, None, true))
}

/// The tool did without something that the sandbox lacks, so in Node its answer may have been
/// right.
pub(crate) fn blame_sandbox(check: &mut Check, gap: &str) {
    if check.status == Status::Failed {
        check.status = Status::CouldNotRun;
        check.category = Some(Category::Checker);
        check.message =
            format!("{}, but the tool had caught an error from the sandbox: {gap}", check.message);
        check.fix = Some(GuestError::UNSUPPORTED_FIX.to_owned());
    }
}

fn stopped(error: &GuestError) -> CallFailure {
    if error.is_unsupported() {
        let message = format!("The sandbox cannot run the tool{}", error.place());
        return CallFailure::new(Cause::Checker, message, GuestError::UNSUPPORTED_FIX)
            .quoting(&error.message);
    }
    let (cause, fix) = match error.kind.as_str() {
        GuestError::TIMEOUT => (
            Cause::TimedOut,
            "Look in the tool for an endless loop or a wait. Its console output shows how far it got.",
        ),
        GuestError::MEMORY => (Cause::Unusable, "Make the tool use less memory."),
        _ => (Cause::Unusable, "Correct the tool, or the size of what it is given."),
    };
    CallFailure::new(
        cause,
        format!("The sandbox stopped the tool with {}{}", error.kind, error.place()),
        fix,
    )
    .quoting(&error.message)
}
