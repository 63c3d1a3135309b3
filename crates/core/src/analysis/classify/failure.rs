//! The input to classification: a failed call or load.

use serde_json::{Map, Value};

use super::named_arguments::{self, Parts};
use super::wording;
use crate::model::outcome::{Answer, Arguments, Cause, Outcome, Stage};

pub(crate) const METHOD_NOT_FOUND: i64 = -32601;
pub(crate) const INVALID_PARAMS: i64 = -32602;
pub(crate) const RESOURCE_NOT_FOUND: i64 = -32002;
pub(crate) const URL_ELICITATION_REQUIRED: i64 = -32042;

/// While a tool loads there are no arguments, so what these rules find wanting is a setting.
pub(crate) const MISSING_VALUE_RULES: [&str; 4] =
    ["schema-violation", "missing-argument", "unmet-requirement", "invalid-url"];

#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// Not redacted.
    pub message: String,
    pub stage: Stage,
    /// Why there was no answer, if there was none.
    pub cause: Option<Cause>,
    pub error_class: Option<String>,
    pub rpc_code: Option<i64>,
    /// The HTTP status of the last request that the tool made. It got past the earlier ones.
    pub last_status: Option<u16>,
    pub had_request_blocked: bool,
    pub is_cut_off: bool,
    pub arguments: Arguments,
    pub given: Option<Map<String, Value>>,
    /// The tool's parameters at any depth, if it lists them.
    pub parameters: Option<Vec<String>>,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    /// `None` for a success.
    pub fn of(outcome: &Outcome) -> Option<Self> {
        let (message, cause, rpc_code) = match &outcome.answer {
            Ok(answer) if !answer.is_refusal() => return None,
            Ok(answer @ Answer::Error(error)) => (words_of(answer), None, error["code"].as_i64()),
            Ok(answer) => (words_of(answer), None, None),
            Err(no_answer) => {
                let quote =
                    no_answer.quote.as_ref().map(|quote| format!(": {quote}")).unwrap_or_default();
                (format!("{}{quote}", no_answer.message), Some(no_answer.cause), None)
            }
        };
        Some(Self {
            message,
            stage: outcome.stage,
            cause,
            error_class: outcome.error_class.clone(),
            rpc_code,
            last_status: outcome.request_statuses.last().copied().flatten(),
            had_request_blocked: outcome.blocked_request.is_some(),
            is_cut_off: outcome.is_cut_off,
            arguments: outcome.arguments,
            given: outcome.given.clone(),
            parameters: outcome.parameters.clone(),
        })
    }

    /// The same, as if the tool had made no request.
    pub fn without_requests(self) -> Self {
        Self { last_status: None, is_cut_off: false, had_request_blocked: false, ..self }
    }

    /// `JSON.parse`, `new RegExp` and `decodeURIComponent` throw these. Nobody throws one to
    /// refuse.
    pub fn is_uncaught_parse_error(&self) -> bool {
        matches!(self.error_class.as_deref(), Some("SyntaxError" | "URIError"))
    }

    /// Whether a service behind the tool answered 404, as far as its requests or its words show.
    pub fn is_upstream_not_found(&self) -> bool {
        self.last_status.map_or_else(
            || named_arguments::has_value(&self.message, "404"),
            |status| status == 404,
        )
    }

    /// Whether it names a parameter, or a value that was given. `target` is the tool, the prompt or
    /// the resource.
    pub fn names_an_argument(&self, target: &str, arguments: &Map<String, Value>) -> bool {
        let parts = Parts::of(arguments);
        let mut names =
            parts.names.iter().copied().chain(self.parameters.iter().flatten().map(String::as_str));
        // "Error executing tool get_order" does not name the argument `order`.
        let is_compound = target.contains(['_', '-', '.']) || target.contains(char::is_uppercase);
        let message =
            wording::ends(&self.message).join("\n").replace(&format!("tool {target}"), "");
        let message = if is_compound { message.replace(target, "") } else { message };
        if target.contains("://") && self.message.contains(target) {
            return true;
        }
        // "Query failed" and "exit code 1" share a word with the arguments only by chance.
        match named_arguments::reports_a_fault(&message) {
            true => {
                parts.has_long_value_in(&message)
                    || names.any(|name| named_arguments::has_quoted_name(&message, name))
            }
            false => {
                parts.has_value_in(&message)
                    || names.any(|name| named_arguments::has_name(&message, name))
            }
        }
    }

    /// The tool had no part in it, so no reading of its words applies.
    pub(super) fn is_from_checker(&self) -> bool {
        self.cause == Some(Cause::Checker) || self.arguments == Arguments::Rejected
    }
}

/// A returned object may hold data beside its error, and the data must not be read as the error.
fn words_of(answer: &Answer) -> String {
    let text = answer.text();
    let structured = answer.structured();
    let extra = match answer {
        Answer::Error(error) => error.get("data"),
        Answer::Result { .. } if text.is_empty() || answer.text_repeats_structured() => {
            let fields =
                structured.into_iter().flat_map(|value| [&value["error"], &value["message"]]);
            let stated: Vec<_> = fields
                .filter(|field| {
                    field.is_object() || field.as_str().is_some_and(|text| !text.is_empty())
                })
                .map(crate::json::to_text)
                .collect();
            if !stated.is_empty() {
                return stated.join(": ");
            }
            structured.filter(|_| text.is_empty())
        }
        Answer::Result { .. } => None,
    };
    match extra.filter(|extra| !extra.is_null()).map(crate::json::to_text) {
        Some(extra) => format!("{text} {extra}").trim_start().to_owned(),
        None => text,
    }
}
