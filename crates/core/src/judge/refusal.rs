//! Whether an error is the refusal that a fixture expects, and whose problem it is if not.

use super::{Miss, Ruling};
use crate::classify::{self, Category, Classification, Failure, Rules};
use crate::outcome::{Answer, Outcome};
use crate::redact::Redactor;
use crate::suite::Fixture;

/// Any error may hold these, so they ask for none in particular.
const VAGUE: [&str; 4] = ["error", "failed", "exception", "false"];

/// Whether the call succeeded, or was refused, as its fixture says. Its `expect` may still not hold.
pub fn is_as_declared(fixture: &Fixture, outcome: &Outcome, rules: &Rules) -> bool {
    match classify::outcome(outcome, rules) {
        None => !fixture.expect_error,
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

fn is_expected(fixture: &Fixture, outcome: &Outcome, found: &Classification, rules: &Rules) -> bool {
    let is_refusal = match found.category {
        Category::Input => true,
        // A mock that plays a failing service provokes just this.
        Category::Broken => !found.is_recognised() || !found.is_crash && fixture.mocks.is_some(),
        Category::Config | Category::Transient | Category::Checker => false,
    };
    fixture.expect_error && (is_refusal || asks_for(fixture, outcome, found, rules))
}

/// `contains: city` does not ask for a crash that happens to mention `city`.
fn asks_for(fixture: &Fixture, outcome: &Outcome, found: &Classification, rules: &Rules) -> bool {
    if fixture.expect.equals.is_some() {
        return true;
    }
    let is_vague =
        |text: &str| VAGUE.iter().any(|word| text.trim_matches([' ', ':']).eq_ignore_ascii_case(word));
    let mut asked = fixture.expect.contains.iter().filter(|text| !is_vague(text));
    let Some(Failure { message, error_class, .. }) = Failure::of(outcome) else { return false };
    let by_words = classify::message(&message, rules);
    // Where only facts gave it away, no words are the right ones, and any will do.
    if by_words.category != found.category || !by_words.is_recognised() {
        return asked.next().is_some();
    }
    asked.any(|text| {
        let alone = classify::message(text, rules);
        let is_needed = || classify::message(&message.replace(text, " _x_ "), rules).rule != by_words.rule;
        error_class.as_deref() == Some(text)
            || alone.is_recognised() && alone.category == found.category
            // `contains: required` was written for a missing argument, not for a missing key.
            || alone.category != Category::Input && is_needed()
    })
}

/// `found` is the classification of `answer`, which a success does not have.
pub(super) fn ruling(
    fixture: &Fixture,
    (outcome, answer): (&Outcome, &Answer),
    found: Option<&Classification>,
    rules: &Rules,
    redactor: &Redactor,
) -> Option<Ruling> {
    let Some(found) = found else {
        let message = "The call succeeded, but the fixture expects a refusal".to_owned();
        let fix = "Have the tool refuse these arguments, or remove `expect_error`.";
        return fixture.expect_error.then(|| Err(Miss::new(message, fix)));
    };
    let is_expected = is_expected(fixture, outcome, found, rules);
    if let Some(reason) = outcome.blocked_request.as_deref().filter(|_| !is_expected || !says_which(fixture))
    {
        let message = redactor.quoted("The sandbox turned down a request of the tool's", Some(reason));
        let fix = "Add or correct a mock, or open the host with `allow_net`. If the tool should not make this request, fix the tool.";
        return Some(Err(Miss::new(message, fix)));
    }
    if is_expected {
        return Some(Ok("refused as expected".to_owned()));
    }
    let (what, whose) = blame(found);
    let (how, fix) = match answer {
        _ if fixture.expect_error => (
            format!("The fixture expects a refusal, but this is {what}"),
            format!("{whose} If this very error is meant, put the words that show it in `contains`."),
        ),
        Answer::Error(error) => {
            (format!("The call was refused with JSON-RPC error {}", error["code"]), whose.to_owned())
        }
        Answer::Result { .. } => ("The tool returned an error".to_owned(), whose.to_owned()),
    };
    let text = answer.text();
    Some(Err(Miss::new(redactor.quoted(&how, Some(text.as_str()).filter(|text| !text.is_empty())), fix)))
}

/// A tool that catches the sandbox's own "no" and reports it has refused nothing, and a mistyped mock must
/// not pass for the error that it was meant to provoke. Only a fixture that says which error it wants is trusted.
fn says_which(fixture: &Fixture) -> bool {
    !fixture.expect.contains.is_empty() || fixture.expect.equals.is_some()
}

/// What kind of error it is, and a fix that says whose problem that is.
fn blame(found: &Classification) -> (&'static str, &'static str) {
    match found.category {
        Category::Config => (
            "a lack of configuration",
            "This is a problem of the setup, not of the tool's code. Give it the key, setting, permission or credit that it asks for.",
        ),
        Category::Input => (
            "a refusal",
            "The tool refused these arguments. Correct the fixture's `args`, or the tool if they are right. If the refusal is meant, add `expect_error: true`.",
        ),
        Category::Transient => (
            "a passing fault",
            "This is a passing fault in the tool or in a service behind it. Run again later, or set `retries`.",
        ),
        Category::Checker => ("a fault of toolvouch", "This is a fault in toolvouch, not in the tool."),
        Category::Broken if found.is_crash => {
            ("a crash", "This is a bug in the tool, for its author to fix.")
        }
        Category::Broken if found.is_recognised() => (
            "a failed dependency",
            "Something that the tool depends on is missing, down or changed. That is for whoever runs the tool to fix.",
        ),
        Category::Broken => (
            "an unrecognised error",
            "No rule recognises this error, so it counts against the tool. Correct the fixture's `args`, or the tool if they are right. If the refusal is meant, add `expect_error: true`.",
        ),
    }
}
