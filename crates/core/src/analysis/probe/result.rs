//! Interprets the outcome of a probe case.

use super::plan::{Case, PAGE_TEXT, Scenario};
use crate::analysis::classify::{self, Category, Classification, Failure, Rules};
use crate::credentials::is_secret_setting;
use crate::model::finding::Rule;
use crate::model::outcome::{Answer, Arguments, CallFailure, Cause, Outcome};
use crate::model::unflagged_error;
use crate::redact::Redactor;
use crate::words::mentions;

#[derive(Clone, Debug)]
pub enum ProbeResult {
    Answers,
    Refuses,
    /// The case did not get as far as what it tests. The words complete "It".
    Unproven(&'static str),
    /// Something outside the tool stands in the way.
    Blocked {
        cause: String,
        fix: String,
    },
    /// The words follow the tool's name.
    Fault {
        rule: Rule,
        words: &'static str,
        quote: Option<String>,
    },
}

fn fault(rule: Rule, words: &'static str, quote: impl Into<Option<String>>) -> ProbeResult {
    ProbeResult::Fault { rule, words, quote: quote.into() }
}

/// `secrets` knows the values that must not come out.
pub fn rule(case: &Case, outcome: &Outcome, rules: &Rules, secrets: &Redactor) -> ProbeResult {
    if outcome.shows_a_secret_of(secrets) {
        return fault(Rule::LEAKED_SECRET, "leaks a secret", None);
    }
    let answer = match &outcome.answer {
        Ok(answer) => answer,
        Err(no_answer) => return unanswered(case, no_answer),
    };
    // The upstream failure was injected by the probe, so it does not excuse a crash.
    let failure = Failure::of(outcome).map(Failure::without_requests);
    let is_parse_error = case.scenario != Scenario::HappyPath
        && failure.as_ref().is_some_and(Failure::is_uncaught_parse_error);
    let error = failure.map(|failure| (classify::failure(&failure, rules), failure.message));
    let has_requested = !outcome.request_statuses.is_empty();
    match (case.scenario, error) {
        (Scenario::UpstreamFault | Scenario::NonJsonBody, _)
            if outcome.blocked_request.is_some() =>
        {
            ProbeResult::Unproven("makes its requests without `fetch`")
        }
        (Scenario::UpstreamFault | Scenario::NonJsonBody, _) if !has_requested => {
            ProbeResult::Unproven("makes no request")
        }
        (Scenario::Validation, _) if outcome.blocked_request.is_some() => {
            fault(Rule::ACCEPTS_INVALID_INPUT, "still makes its request", None)
        }
        (Scenario::MissingSecret, _) if outcome.blocked_request.is_some() => unnamed(case, None),
        (_, _) if outcome.blocked_request.is_some() => {
            ProbeResult::Unproven("makes a request that no mock answers")
        }
        (_, Some((found, message))) if found.is_crash || is_parse_error => {
            fault(Rule::TOOL_CRASH, "crashes", message)
        }
        (Scenario::UpstreamFault | Scenario::NonJsonBody, Some(_)) => ProbeResult::Refuses,
        (Scenario::NonJsonBody, None)
            if answer.text().contains(PAGE_TEXT) || has_read_no_body(answer) =>
        {
            ProbeResult::Answers
        }
        (Scenario::UpstreamFault | Scenario::NonJsonBody, None) => {
            fault(Rule::FALSE_SUCCESS, "claims success", answer.text())
        }
        (Scenario::MissingSecret, Some((_, message))) if mentions(&message, &case.subject) => {
            ProbeResult::Refuses
        }
        (Scenario::MissingSecret, None) if !has_requested => ProbeResult::Answers,
        (Scenario::MissingSecret, error) => unnamed(case, error.map(|(_, message)| message)),
        (Scenario::HappyPath, None) if unflagged_error::reads_like_an_error(answer) => {
            ProbeResult::Unproven("answers with text that looks like an error")
        }
        (Scenario::Validation | Scenario::Edge, None) if unflagged_error::is_in(answer) => {
            ProbeResult::Refuses
        }
        (Scenario::Validation, None) if unflagged_error::sounds_like_a_refusal(answer) => {
            ProbeResult::Refuses
        }
        (Scenario::Validation, None) => {
            fault(Rule::ACCEPTS_INVALID_INPUT, "answers", answer.text())
        }
        (_, None) => ProbeResult::Answers,
        (_, Some((found, message))) => refused(case, outcome, &found, message),
    }
}

/// A link checker reports only the status, and a tool that writes returns its own message.
fn has_read_no_body(answer: &Answer) -> bool {
    let body = answer.body();
    body["message"].is_string()
        || body.as_object().is_some_and(|fields| fields.values().any(|field| *field == 200))
}

fn unnamed(case: &Case, message: Option<String>) -> ProbeResult {
    match is_secret_setting(&case.subject) {
        true => fault(Rule::UNNAMED_SECRET, "does not say what is missing", message),
        false => ProbeResult::Unproven("may not need that setting"),
    }
}

fn refused(case: &Case, outcome: &Outcome, found: &Classification, message: String) -> ProbeResult {
    let is_happy = case.scenario == Scenario::HappyPath;
    let blocked = |fix: &str| ProbeResult::Blocked { cause: message.clone(), fix: fix.to_owned() };
    let field = case.subject.rsplit('.').next().unwrap_or_default().trim_end_matches("[0]");
    match found.category {
        Category::Input if is_happy && outcome.arguments == Arguments::Rejected => {
            ProbeResult::Unproven("has a schema that rejects the generated arguments")
        }
        Category::Input if !is_happy && takes_text_for_syntax(field, &message) => {
            fault(Rule::UNCLEAR_REFUSAL, "interprets the text as syntax", message)
        }
        Category::Input => ProbeResult::Refuses,
        Category::Config if is_happy => {
            blocked("Give it the key, setting or permission that it asks for.")
        }
        Category::Transient | Category::Checker
            if is_happy || found.rule.starts_with("rate-limit") =>
        {
            blocked("This error may be transient. Run again later.")
        }
        // An odd path is outside what a tool may read, and an odd host cannot be found.
        Category::Config | Category::Transient | Category::Checker => ProbeResult::Refuses,
        Category::Broken if is_happy => fault(Rule::BROKEN_ERROR, "fails", message),
        Category::Broken if mentions(&message, field) => ProbeResult::Refuses,
        Category::Broken if found.is_recognised() => fault(Rule::BROKEN_ERROR, "fails", message),
        Category::Broken => {
            fault(Rule::UNCLEAR_REFUSAL, "gives an error that does not say what is wrong", message)
        }
    }
}

/// The error of a parser, for a field whose name does not say that it is parsed.
fn takes_text_for_syntax(field: &str, message: &str) -> bool {
    ["Invalid regular expression", "URI malformed", "unterminated subpattern"]
        .iter()
        .any(|words| message.contains(words))
        && !["pattern", "regex", "regexp", "glob", "url", "uri"]
            .iter()
            .any(|name| mentions(field, name))
}

fn unanswered(case: &Case, no_answer: &CallFailure) -> ProbeResult {
    let stated = [Some(&no_answer.message), no_answer.quote.as_ref()].into_iter().flatten();
    let stated = stated.map(String::as_str).collect::<Vec<_>>().join(": ");
    match (no_answer.cause, no_answer.http_status) {
        (Cause::Checker | Cause::Unauthorized, _) | (_, Some(429)) => {
            ProbeResult::Blocked { cause: stated, fix: no_answer.fix.clone() }
        }
        // A server may turn a large or odd request away before the tool sees it.
        (_, Some(400 | 413 | 414 | 422 | 431)) if case.scenario != Scenario::HappyPath => {
            ProbeResult::Refuses
        }
        (Cause::TimedOut, _) => fault(Rule::TOOL_HANG, "hangs", stated),
        (Cause::Disconnected | Cause::Transient, _) => {
            fault(Rule::DEAD_SERVER, "closes the connection", stated)
        }
        (Cause::Unusable, _) => fault(Rule::TOOL_CRASH, "crashes", stated),
    }
}
