//! What is known about a failure besides its words, and how that decides.

use serde_json::{Map, Value};

use super::Category::{Broken, Checker, Config, Input, Transient};
use super::named_arguments::{self, Parts};
use super::{Classification, UNRECOGNISED, by_arguments, wording};
use crate::outcome::{Answer, Arguments, Cause, Outcome, Stage};

const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const RESOURCE_NOT_FOUND: i64 = -32002;
const URL_ELICITATION_REQUIRED: i64 = -32042;

/// While a tool loads there are no arguments, so what these rules find wanting is a setting.
const WANTING_RULES: [&str; 4] = ["schema-violation", "missing-argument", "unmet-requirement", "invalid-url"];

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
                let quote = no_answer.quote.as_ref().map(|quote| format!(": {quote}")).unwrap_or_default();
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

    /// `JSON.parse`, `new RegExp` and `decodeURIComponent` throw these. Nobody throws one to refuse.
    pub fn is_uncaught_parse_error(&self) -> bool {
        matches!(self.error_class.as_deref(), Some("SyntaxError" | "URIError"))
    }

    /// Whether a service behind the tool answered 404, as far as its requests or its words show.
    pub fn is_upstream_not_found(&self) -> bool {
        self.last_status
            .map_or_else(|| named_arguments::has_value(&self.message, "404"), |status| status == 404)
    }

    /// Whether it names a parameter, or a value that was given. `target` is the tool, the prompt or the resource.
    pub fn names_an_argument(&self, target: &str, arguments: &Map<String, Value>) -> bool {
        let parts = Parts::of(arguments);
        let mut names =
            parts.names.iter().copied().chain(self.parameters.iter().flatten().map(String::as_str));
        // "Error executing tool get_order" does not name the argument `order`.
        let is_compound = target.contains(['_', '-', '.']) || target.contains(char::is_uppercase);
        let message = wording::ends(&self.message).join("\n").replace(&format!("tool {target}"), "");
        let message = if is_compound { message.replace(target, "") } else { message };
        target.contains("://") && self.message.contains(target)
            || parts.has_value_in(&message)
            || names.any(|name| named_arguments::has_name(&message, name))
    }

    /// The tool had no part in it, so no reading of its words applies.
    pub(super) fn is_from_checker(&self) -> bool {
        self.cause == Some(Cause::Checker) || self.arguments == Arguments::Rejected
    }
}

/// A returned object may hold data beside its error, and the data must not be read as the error.
fn words_of(answer: &Answer) -> String {
    let (text, structured) = (answer.text(), answer.structured());
    let extra = match answer {
        Answer::Error(error) => error.get("data"),
        Answer::Result { .. } if text.is_empty() || answer.text_repeats_structured() => {
            let fields = structured.into_iter().flat_map(|value| [&value["error"], &value["message"]]);
            let said: Vec<_> = fields
                .filter(|field| field.is_object() || field.as_str().is_some_and(|text| !text.is_empty()))
                .map(crate::json::to_text)
                .collect();
            if !said.is_empty() {
                return said.join(": ");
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

pub(super) fn decide(failure: &Failure) -> Classification {
    if let Some(certain) = by_origin(failure) {
        return certain;
    }
    let words = match failure.error_class.as_deref().filter(|class| !failure.message.contains(class)) {
        Some(class) => wording::decide(&format!("{class}: {}", failure.message)),
        None => wording::decide(&failure.message),
    };
    let decided = by_class(failure, words.as_ref())
        .or_else(|| by_requests(failure, words.as_ref()))
        .or_else(|| by_rpc_code(failure, words.as_ref()))
        .or_else(|| by_lack_of_answer(failure, words.as_ref()));
    match (decided.or(words), failure.stage) {
        (Some(found), Stage::Load) if WANTING_RULES.contains(&found.rule.as_str()) => {
            Classification::new(Config, "load-needs-setting")
        }
        (Some(found), Stage::Load) if found.category != Input => found,
        (_, Stage::Load) => Classification::crash("load-failed"),
        (Some(found), Stage::Execute) => by_arguments::settle(failure, found),
        (None, Stage::Execute) if failure.arguments == Arguments::Unfit => {
            Classification::new(Input, "arguments-unfit")
        }
        (None, Stage::Execute) => Classification::new(Broken, UNRECOGNISED),
    }
}

fn by_origin(failure: &Failure) -> Option<Classification> {
    let (category, rule) = match failure.cause {
        Some(Cause::Checker) => (Checker, "checker-fault"),
        _ if failure.arguments == Arguments::Rejected => (Input, "arguments-rejected"),
        Some(Cause::TimedOut) => (Transient, "no-answer-in-time"),
        Some(Cause::Transient) => (Transient, "connection-fault"),
        Some(Cause::Unauthorized) => (Config, "not-signed-in"),
        Some(Cause::Disconnected | Cause::Unusable) | None => return None,
    };
    Some(Classification::new(category, rule))
}

/// Only classes with one meaning. A `TypeError` may be a crash, a failed `fetch` or a refusal.
fn by_class(failure: &Failure, words: Option<&Classification>) -> Option<Classification> {
    let class = failure.error_class.as_deref()?;
    // Libraries also validate their settings and their responses, and report spent credit as a rate limit.
    let says = |category| words.is_some_and(|words| words.category == category);
    Some(match class.strip_prefix("AI_").unwrap_or(class) {
        "ReferenceError" | "InternalError" => Classification::crash("class-crash"),
        "AuthenticationError" | "LoadAPIKeyError" | "LoadSettingError" | "PermissionDeniedError" => {
            Classification::new(Config, "class-config")
        }
        "TimeoutError" | "RateLimitError" | "APIConnectionTimeoutError" if !says(Config) => {
            Classification::new(Transient, "class-transient")
        }
        "ZodError" | "InvalidToolInputError" | "InvalidToolArgumentsError"
            if failure.stage == Stage::Execute && !says(Config) && !says(Broken) =>
        {
            Classification::new(Input, "class-input")
        }
        _ => return None,
    })
}

/// A tool that trips over a 401 or a 429 works once it has its key or its turn.
fn by_requests(failure: &Failure, words: Option<&Classification>) -> Option<Classification> {
    if failure.had_request_blocked {
        return Some(Classification::new(Config, "request-blocked"));
    }
    let said = words.map(|words| words.category);
    if failure.is_cut_off && said != Some(Config) {
        return Some(Classification::new(Transient, "request-unanswered"));
    }
    let (category, rule) = match failure.last_status? {
        // APIs use 403 for rate limits, 429 for spent credit, and 400 for both and for bad keys.
        403 if said == Some(Transient) => return None,
        429 if said == Some(Config) => return None,
        401..=403 | 407 => (Config, "request-unauthorized"),
        408 | 429 | 502..=504 | 529 => (Transient, "request-transient"),
        400 | 404 | 409 | 413 | 414 | 422 if said.is_none() => (Input, "request-refused"),
        500.. if said.is_none_or(|said| said == Input) => (Broken, "request-failed"),
        _ => return None,
    };
    Some(Classification::new(category, rule))
}

/// SDKs give -32603 to whatever a handler throws, so that code says nothing.
fn by_rpc_code(failure: &Failure, words: Option<&Classification>) -> Option<Classification> {
    // They also give -32602 to a result that breaks its schema and to an unknown tool, and authors to a missing key.
    let is_plain = words.is_none_or(|words| {
        !words.is_crash
            && words.category != Config
            && !words.is_unknown_tool()
            && words.rule != "bad-response"
    });
    let (category, rule) = match failure.rpc_code? {
        INVALID_PARAMS if is_plain => (Input, "rpc-invalid-params"),
        RESOURCE_NOT_FOUND if is_plain => (Input, "rpc-resource-not-found"),
        METHOD_NOT_FOUND if is_plain => (Broken, "rpc-method-not-found"),
        URL_ELICITATION_REQUIRED => (Config, "rpc-needs-consent"),
        _ => return None,
    };
    Some(Classification::new(category, rule))
}

/// A server may exit at its start for want of a key. Otherwise silence is never a fair answer.
fn by_lack_of_answer(failure: &Failure, words: Option<&Classification>) -> Option<Classification> {
    let wants_key = words.is_some_and(|words| words.category == Config);
    match failure.cause? {
        _ if failure.stage == Stage::Load && wants_key => None,
        Cause::Disconnected => Some(Classification::crash("server-gone")),
        _ => Some(Classification::crash("unusable-answer")),
    }
}
