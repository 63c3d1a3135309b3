//! The log of one call. Its JSON is public.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::catalog::{Kind, Target};
use super::execution::{ConsoleEntry, GuestError};
use super::outcome::{Answer, CallFailure, Cause, Outcome};
use crate::analysis::classify::{self, Category, Rules};
use crate::credentials::is_hidden_field;
use crate::redact::{MASK, Redacted, Redactor};
use crate::words;

/// Parameters or a result past this are kept as the text of their start.
const KEPT_BYTES: usize = 256 * 1024;
const MESSAGE_CHARACTERS: usize = 8_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    Success,
    Error,
    Timeout,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CallError {
    /// A thrown error's name, or a toolvouch error name such as `Timeout`, `ToolError` or
    /// `JsonRpcError`.
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack: Option<String>,
    /// The category of the error.
    pub category: Category,
    /// The classification rule that matched.
    pub rule: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CallLog {
    /// The tool's or the prompt's name, or the resource's URI.
    pub tool: String,
    pub kind: Kind,
    pub duration_ms: u64,
    pub status: CallStatus,
    pub params: Value,
    pub console_output: Vec<ConsoleEntry>,
    #[serde(
        default,
        deserialize_with = "crate::json::present",
        skip_serializing_if = "Option::is_none"
    )]
    pub result: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<CallError>,
    /// A JavaScript tool's peak heap, in bytes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_used: Option<u64>,
    /// Milliseconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_time: Option<u64>,
    /// `params` or `result` was too large to store, and was truncated to text.
    pub truncated: bool,
}

impl CallLog {
    /// A name as it is stored, which is short enough for a database to index.
    pub fn tool_name(name: &str, redactor: &Redactor) -> String {
        redactor.excerpt(name, 300)
    }

    pub fn of(
        target: &Target,
        params: &Value,
        outcome: &Outcome,
        rules: &Rules,
        in_use: &Arc<Redactor>,
    ) -> Redacted<Self> {
        let redactor = Redactor::for_call(in_use, params);
        let mut truncated = false;
        let mut keep = |value: &Value| match value.to_string().len() <= KEPT_BYTES {
            true => value.clone(),
            false => {
                truncated = true;
                redactor.excerpt(&redactor.json(value).to_string(), KEPT_BYTES / 2).into()
            }
        };
        let guest = outcome.guest.as_ref();
        let result = match (guest, &outcome.answer) {
            (Some(guest), _) => guest.result.as_ref().ok(),
            (None, Ok(Answer::Result { raw, .. })) => Some(raw),
            (None, _) => None,
        };
        let error = error_of(outcome).zip(classify::outcome(outcome, rules)).map(
            |((kind, message, stack), found)| {
                let cut = |text: String| redactor.excerpt(&text, MESSAGE_CHARACTERS);
                CallError {
                    kind: cut(kind),
                    message: cut(message),
                    stack: stack.map(cut),
                    category: found.category,
                    rule: found.rule,
                }
            },
        );
        let status = match &outcome.answer {
            Err(no_answer) if no_answer.cause == Cause::TimedOut => CallStatus::Timeout,
            _ if error.is_some() => CallStatus::Error,
            _ => CallStatus::Success,
        };
        let params = keep(&masked(params));
        let result = result.map(&mut keep);
        redactor.redact(Self {
            tool: Self::tool_name(&target.name, &redactor),
            kind: target.kind,
            duration_ms: words::millis(outcome.duration),
            status,
            params,
            console_output: outcome.console.clone(),
            result,
            error,
            memory_used: guest.and_then(|guest| guest.memory_used),
            cpu_time: guest.and_then(|guest| guest.cpu_time).map(words::millis),
            truncated,
        })
    }

    /// A call that its caller left before it had ended. That says nothing about the tool.
    pub fn cancelled(
        target: &Target,
        params: &Value,
        took: Duration,
        in_use: &Arc<Redactor>,
    ) -> Redacted<Self> {
        let left =
            CallFailure::new(Cause::Checker, "The caller disconnected before the call ended", "");
        let mut log =
            Self::of(target, params, &Outcome::new(took, Err(left)), &Rules::default(), in_use)
                .into_inner();
        log.error.iter_mut().for_each(|error| error.kind = "Cancelled".to_owned());
        in_use.redact(log)
    }
}

/// Its type, message and stack.
fn error_of(outcome: &Outcome) -> Option<(String, String, Option<String>)> {
    let error = |kind: &str, message| Some((kind.to_owned(), message, None));
    if let Some(Err(thrown)) = outcome.guest.as_ref().map(|guest| &guest.result) {
        let GuestError { kind, message, stack, .. } = thrown.clone();
        return Some((kind, message, stack));
    }
    match &outcome.answer {
        Ok(answer) if !answer.is_refusal() => None,
        Ok(answer @ Answer::Error(_)) => error("JsonRpcError", answer.text()),
        Ok(answer) => error("ToolError", answer.text()),
        Err(no_answer) => {
            let quote =
                no_answer.quote.as_ref().map(|quote| format!(": {quote}")).unwrap_or_default();
            error(no_answer.cause.error_type(), format!("{}{quote}", no_answer.message))
        }
    }
}

fn masked(params: &Value) -> Value {
    match params {
        Value::Array(items) => items.iter().map(masked).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, field)| {
                (name.clone(), if is_hidden_field(name) { MASK.into() } else { masked(field) })
            })
            .collect(),
        other => other.clone(),
    }
}
