//! Whether an error is the one that a fixture expects.

use serde_json::Value;

use super::assertion::compile;
use super::blame;
use super::mismatch::{CheckResult, Mismatch};
use crate::analysis::classify::{self, Category, Classification, Failure, Rules};
use crate::model::outcome::{Answer, Outcome};
use crate::model::step::Status;
use crate::redact::Redactor;
use crate::suite::{ExpectError, Fixture};

/// Any error may hold these, so they ask for none in particular.
const VAGUE: [&str; 4] = ["error", "failed", "exception", "false"];

/// Whether the call succeeded, or was refused, as its fixture says. Its `expect` may still not
/// pass.
pub fn is_as_declared(fixture: &Fixture, outcome: &Outcome, rules: &Rules) -> bool {
    match classify::outcome(outcome, rules) {
        None => fixture.expect_error.allows_success(),
        Some(found) => outcome.answer.is_ok() && is_expected(fixture, outcome, &found, rules),
    }
}

/// Whether another try may go better. A refusal that the fixture expects is its answer.
pub fn is_worth_retrying(fixture: &Fixture, outcome: &Outcome, rules: &Rules) -> bool {
    match &outcome.answer {
        Err(no_answer) => no_answer.is_worth_retrying(),
        Ok(_) => classify::outcome(outcome, rules).is_some_and(|found| {
            found.category == Category::Transient && !is_expected(fixture, outcome, &found, rules)
        }),
    }
}

fn is_expected(
    fixture: &Fixture,
    outcome: &Outcome,
    found: &Classification,
    rules: &Rules,
) -> bool {
    let Some(failure) = Failure::of(outcome) else { return false };
    let names_an_argument =
        || failure.names_an_argument(&fixture.request.target.name, &fixture.request.args);
    let is_refusal = || match found.category {
        Category::Input => true,
        Category::Broken if found.is_crash || found.is_unknown_tool() => false,
        // A mock that plays a failing service provokes just this.
        Category::Broken if found.is_recognised() => has_met_a_mock(fixture, outcome),
        Category::Broken => {
            let has_failed = |status: &Option<u16>| status.is_none_or(|status| status >= 400);
            has_met_a_mock(fixture, outcome)
                && outcome.request_statuses.last().is_some_and(has_failed)
                || fixture.test.is_some()
                || names_an_argument()
        }
        Category::Config | Category::Transient | Category::Checker => false,
    };
    let is_provoked = has_met_a_mock(fixture, outcome) || !fixture.request.withhold.is_empty();
    match fixture.expect_error {
        ExpectError::No => false,
        ExpectError::Refusal => is_refusal() || asks_for(fixture, &failure, found, rules),
        ExpectError::Any | ExpectError::Optional if crash_in(&failure, rules).is_some() => false,
        ExpectError::Any => is_provoked,
        // An odd path may be outside what a tool may read, and an odd host cannot be found.
        ExpectError::Optional => {
            is_provoked || is_refusal() || !found.is_unknown_tool() && names_an_argument()
        }
    }
}

fn has_met_a_mock(fixture: &Fixture, outcome: &Outcome) -> bool {
    fixture.request.mocks.is_some() && !outcome.request_statuses.is_empty()
}

/// What the tool met upstream was the fixture's doing, so it excuses no crash.
fn crash_in(failure: &Failure, rules: &Rules) -> Option<Classification> {
    let found = classify::failure(&failure.clone().without_requests(), rules);
    (found.is_crash || failure.is_uncaught_parse_error()).then_some(Classification {
        is_crash: true,
        category: Category::Broken,
        ..found
    })
}

/// The classification that the fixture is judged by.
pub(super) fn classify(
    fixture: &Fixture,
    outcome: &Outcome,
    rules: &Rules,
) -> Option<Classification> {
    let failure = Failure::of(outcome)?;
    let is_lenient = matches!(fixture.expect_error, ExpectError::Any | ExpectError::Optional);
    let crash = is_lenient.then(|| crash_in(&failure, rules)).flatten();
    crash.or_else(|| Some(classify::failure(&failure, rules)))
}

fn is_vague(text: &str) -> bool {
    VAGUE.iter().any(|word| text.trim_matches([' ', ':']).eq_ignore_ascii_case(word))
}

/// `contains: city` does not ask for a crash that happens to mention `city`.
fn asks_for(fixture: &Fixture, failure: &Failure, found: &Classification, rules: &Rules) -> bool {
    if fixture.assertions().any(|(_, expect)| expect.names_a_value()) {
        return true;
    }
    let Failure { message, error_class, .. } = failure;
    let mut asked = Vec::new();
    for (_, expect) in fixture.assertions() {
        asked.extend(expect.contains.iter().map(String::as_str));
        let matches =
            expect.regex.iter().filter_map(|pattern| compile(pattern).ok()?.find(message));
        // A pattern that takes in the whole message says no more about it than `error` does.
        asked.extend(matches.map(|found| found.as_str()).filter(|text| {
            expect
                .regex
                .iter()
                .any(|pattern| text.split_whitespace().any(|word| pattern.contains(word)))
        }));
    }
    let mut asked = asked.into_iter().filter(|text| !is_vague(text));
    let by_words = classify::message(message, rules);
    // Where only facts gave it away, no words are the right ones, and any will do.
    if by_words.category != found.category || !by_words.is_recognised() {
        return asked.next().is_some();
    }
    asked.any(|text| {
        let alone = classify::message(text, rules);
        let is_needed =
            || classify::message(&message.replace(text, " _x_ "), rules).rule != by_words.rule;
        error_class.as_deref() == Some(text)
            || alone.is_recognised() && alone.category == found.category
            // `contains: required` was written for a missing argument, not for a missing key.
            || alone.category != Category::Input && is_needed()
    })
}

/// `found` is the classification of `answer`, which a success does not have.
pub(super) fn check_error(
    fixture: &Fixture,
    (outcome, answer): (&Outcome, &Answer),
    found: Option<&Classification>,
    rules: &Rules,
    redactor: &Redactor,
) -> Option<CheckResult> {
    let Some(found) = found else {
        let (message, fix) = match fixture.expect_error {
            ExpectError::No | ExpectError::Optional => return None,
            ExpectError::Refusal => (
                "The call succeeded, but the fixture expects a refusal",
                "Make the tool refuse these arguments, or remove `expect_error`.",
            ),
            ExpectError::Any => (
                "The call succeeded, but the fixture expects an error",
                "Make the tool report the failure that this fixture causes, or remove `expect_error`.",
            ),
        };
        return Some(Err(Mismatch::new(message.to_owned(), fix)));
    };
    let is_expected = is_expected(fixture, outcome, found, rules);
    if let Some(reason) = outcome
        .blocked_request
        .as_deref()
        .filter(|_| !is_expected || !names_expected_error(fixture))
    {
        let message = redactor.quoted("The sandbox blocked a request from the tool", Some(reason));
        let fix = "Add or correct a mock, or allow the host with `allow_net`. If the tool should not make this request, fix the tool.";
        return Some(Err(Mismatch::new(message, fix)));
    }
    if is_expected {
        return Some(Ok("refused as expected".to_owned()));
    }
    let text = answer.text();
    let miss = |how: &str, fix: String| {
        Mismatch::new(
            redactor.quoted(how, Some(text.as_str()).filter(|text| !text.is_empty())),
            fix,
        )
    };
    let (what, whose) = blame::of(found, outcome);
    Some(Err(match (fixture.expect_error, answer) {
        (ExpectError::No, Answer::Error(error)) => miss(
            &format!("The call was refused with JSON-RPC error {}", error["code"]),
            whose.to_owned(),
        ),
        (ExpectError::No, _) => miss("The tool returned an error", whose.to_owned()),
        (ExpectError::Any, _) if !found.is_crash => miss(
            "The tool failed before it made a request, so the mocked failure was not tested",
            "Correct `args`, or give it the key that it asks for with `mock_keys`.".to_owned(),
        ),
        (ExpectError::Refusal, _) if found.is_unknown_tool() || !found.is_recognised() => {
            let fix = if found.is_unknown_tool() {
                whose.to_owned()
            } else {
                expectation_to_add(&text, redactor)
            };
            Mismatch {
                status: Status::CouldNotRun,
                ..miss("Nothing in this error shows that the arguments were refused", fix)
            }
        }
        (ExpectError::Refusal, _) => miss(
            &format!("The fixture expects a refusal, but this is {what}"),
            format!("{whose} If you expect this exact error, put its text in `contains`."),
        ),
        _ => miss(&format!("The fixture allows a refusal, but this is {what}"), whose.to_owned()),
    }))
}

fn expectation_to_add(error: &str, redactor: &Redactor) -> String {
    let expectation = match distinctive_words(error, redactor).filter(|words| !is_vague(words)) {
        Some(words) => format!("`expect: {{ contains: {} }}`", Value::from(words)),
        None => "an `expect` with `equals`".to_owned(),
    };
    format!(
        "If this is the refusal that you expect, add {expectation}. Otherwise fix the tool, or make its error name the argument."
    )
}

/// The start of an error, as far as it can stand in a fixture.
pub fn distinctive_words(error: &str, redactor: &Redactor) -> Option<String> {
    const MAX_BYTES: usize = 60;
    let message = crate::json::parse(error.as_bytes()).ok().and_then(|body| {
        ["error", "message"].iter().find_map(|field| body[field].as_str().map(str::to_owned))
    });
    let redacted = redactor.excerpt(message.as_deref().unwrap_or(error), MAX_BYTES * 2);
    let start = redacted
        .split(['\n', '[', '{', '$', '\\', '…'])
        .find(|part| part.contains(char::is_alphabetic))?;
    // A line number changes whenever the code moves.
    let start = start.split_once(" at line ").map_or(start, |(before, _)| before);
    let start = start[..start.floor_char_boundary(MAX_BYTES)].trim();
    error.contains(start).then(|| start.to_owned())
}

/// A tool that only reports that the sandbox blocked its request has not refused anything, and a
/// mistyped mock must not count as the error that it should cause. So such an error passes only if
/// the fixture says which error it expects.
fn names_expected_error(fixture: &Fixture) -> bool {
    let mut expects = fixture.assertions().map(|(_, expect)| expect);
    expects.any(|expect| {
        !expect.contains.is_empty() || !expect.regex.is_empty() || expect.names_a_value()
    })
}
