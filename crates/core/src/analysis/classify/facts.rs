//! Classifies a failure by what is known besides its text, such as its status code.

use super::category::Category::{Broken, Checker, Config, Input, Transient};
use super::category::{Classification, UNRECOGNISED};
use super::failure::{
    Failure, INVALID_PARAMS, METHOD_NOT_FOUND, MISSING_VALUE_RULES, RESOURCE_NOT_FOUND,
    URL_ELICITATION_REQUIRED,
};
use super::{by_arguments, wording};
use crate::model::outcome::{Arguments, Cause, Stage};

pub(super) fn decide(failure: &Failure) -> Classification {
    if let Some(certain) = by_origin(failure) {
        return certain;
    }
    let words =
        match failure.error_class.as_deref().filter(|class| !failure.message.contains(class)) {
            Some(class) => wording::decide(&format!("{class}: {}", failure.message)),
            None => wording::decide(&failure.message),
        };
    let decided = by_class(failure, words.as_ref())
        .or_else(|| by_requests(failure, words.as_ref()))
        .or_else(|| by_rpc_code(failure, words.as_ref()))
        .or_else(|| by_missing_answer(failure, words.as_ref()));
    match (decided.or(words), failure.stage) {
        (Some(found), Stage::Load) if MISSING_VALUE_RULES.contains(&found.rule.as_str()) => {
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
    // Libraries also validate their settings and their responses, and report spent credit as a rate
    // limit.
    let says = |category| words.is_some_and(|words| words.category == category);
    Some(match class.strip_prefix("AI_").unwrap_or(class) {
        "ReferenceError" | "InternalError" => Classification::crash("class-crash"),
        "AuthenticationError"
        | "LoadAPIKeyError"
        | "LoadSettingError"
        | "PermissionDeniedError" => Classification::new(Config, "class-config"),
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
    let text = words.map(|words| words.category);
    if failure.is_cut_off && text != Some(Config) {
        return Some(Classification::new(Transient, "request-unanswered"));
    }
    let (category, rule) = match failure.last_status? {
        // APIs use 403 for rate limits, 429 for spent credit, and 400 for both and for bad keys.
        403 if text == Some(Transient) => return None,
        429 if text == Some(Config) => return None,
        401..=403 | 407 => (Config, "request-unauthorized"),
        408 | 429 | 502..=504 | 529 => (Transient, "request-transient"),
        400 | 404 | 409 | 413 | 414 | 422 if text.is_none() => (Input, "request-refused"),
        500.. if text.is_none_or(|text| text == Input) => (Broken, "request-failed"),
        _ => return None,
    };
    Some(Classification::new(category, rule))
}

/// SDKs give -32603 to whatever a handler throws, so that code says nothing.
fn by_rpc_code(failure: &Failure, words: Option<&Classification>) -> Option<Classification> {
    // They also give -32602 to a result that breaks its schema and to an unknown tool, and authors
    // to a missing key.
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
fn by_missing_answer(failure: &Failure, words: Option<&Classification>) -> Option<Classification> {
    let wants_key = words.is_some_and(|words| words.category == Config);
    match failure.cause? {
        _ if failure.stage == Stage::Load && wants_key => None,
        Cause::Disconnected => Some(Classification::crash("server-gone")),
        _ => Some(Classification::crash("unusable-answer")),
    }
}
