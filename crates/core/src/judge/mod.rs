//! Checks one call's outcome against its fixture. The check uses the real answer, and redacts
//! whatever it quotes.

mod blame;
mod contains;
mod equals;
mod expect_error;
mod min_items;
mod mismatch;
mod script;
mod selection;
mod spelling;

use std::borrow::Cow;
use std::cell::LazyCell;

use serde_json::Value;

use crate::analysis::classify::{Category, Rules};
use crate::model::catalog::Kind;
use crate::model::finding::Rule;
use crate::model::outcome::{Answer, Outcome};
use crate::model::step::Status;
use crate::model::step_report::Check;
use crate::model::unflagged_error;
use crate::redact::{MARK, Redactor};
use crate::suite::{Expect, ExpectError, Fixture, Selector};
use crate::{json, words};
use contains::Haystack;
pub use expect_error::{distinctive_words, is_as_declared, is_worth_retrying};
use mismatch::{CheckResult, Mismatch, WRONG_ANSWER_FIX, describe};
pub use script::add_script;
pub use selection::empty_selections;

const EXCERPT_CHARACTERS: usize = 1_000;

/// The values that a fixture captures from an answer, by name. The redactor learns of the secret
/// ones.
pub fn capture(fixture: &Fixture, answer: &Answer, redactor: &Redactor) -> Vec<(String, Value)> {
    let body = LazyCell::new(|| answer.body());
    let captured = fixture.captures.iter().filter_map(|capture| {
        let value = capture.selector.apply(&body)?;
        // A value inside a hidden field must stay hidden under whatever name it is sent on.
        if capture.is_secret || capture.selector.apply(&redactor.json(&body)).is_none() {
            redactor.add_secrets_in(&value);
        }
        Some((capture.name.clone(), value))
    });
    captured.collect()
}

/// The row of a fixture that was not called.
pub fn not_run(fixture: &Fixture, message: impl Into<String>) -> Check {
    Check {
        label: fixture.label().to_owned(),
        kind: fixture.request.target.kind,
        target: fixture.request.target.name.clone(),
        args: fixture.request.args.clone().into(),
        status: Status::NotRun,
        duration_ms: 0,
        message: message.into(),
        fix: None,
        category: None,
        rule: None,
        excerpt: String::new(),
        diff: None,
        flaky: false,
        location: fixture.location.clone(),
        tests: Vec::new(),
        console_output: Vec::new(),
    }
}

pub fn judge(fixture: &Fixture, outcome: &Outcome, rules: &Rules, redactor: &Redactor) -> Check {
    let found = expect_error::classify(fixture, outcome, rules);
    let console_output = script::console(&outcome.console, |text| script::cut(redactor, text));
    let row = Check {
        duration_ms: words::millis(outcome.duration),
        console_output,
        ..not_run(fixture, "")
    };
    let answer = match &outcome.answer {
        Ok(answer) => answer,
        Err(no_answer) => {
            let message = redactor.quoted(&no_answer.message, no_answer.quote.as_deref());
            let fix = Some(no_answer.fix.clone());
            return Check { status: no_answer.status(), message, fix, ..row }.classified(found);
        }
    };
    let mut results = match expect_error::check_error(
        fixture,
        (outcome, answer),
        found.as_ref(),
        rules,
        redactor,
    ) {
        Some(Err(miss)) => vec![Err(miss)],
        expected => expected.into_iter().chain(expectations(fixture, answer, redactor)).collect(),
    };
    results.extend(unflagged_error(fixture, answer, redactor).map(Err));
    results.extend(fixture.max_time.map(|limit| match outcome.duration <= limit {
        true => Ok(format!("within {}", words::duration(limit))),
        false => Err(Mismatch::new(
            format!(
                "It took {}, and `max_time` is {}",
                words::duration(outcome.duration),
                words::duration(limit)
            ),
            "Find out what made it slow, or raise `max_time`.",
        )),
    }));

    let row = Check { excerpt: excerpt(answer, redactor), ..row };
    let misses: Vec<_> =
        results.iter().filter_map(|check_result| check_result.as_ref().err()).collect();
    match misses.first() {
        Some(first) => Check {
            status: first.status,
            message: misses.iter().map(|miss| miss.message.as_str()).collect::<Vec<_>>().join(". "),
            fix: Some(first.fix.clone()),
            diff: misses.iter().find_map(|miss| miss.diff.clone()),
            ..row
        }
        .classified(found),
        None if results.is_empty() => {
            Check { status: Status::Passed, message: "succeeded".to_owned(), ..row }
        }
        None => {
            let current: Vec<_> = results.into_iter().flatten().collect();
            Check { status: Status::Passed, message: current.join(", "), ..row }
        }
    }
}

/// A fixture with assertions on the answer does not need this check. Any other fixture relies only
/// on the call's success.
fn unflagged_error(fixture: &Fixture, answer: &Answer, redactor: &Redactor) -> Option<Mismatch> {
    let expect = &fixture.expect;
    let has_evidence = !expect.contains.is_empty()
        || expect.equals.is_some()
        || expect.min_items.is_some()
        || fixture.select.is_some()
        || fixture.test.is_some();
    (fixture.expect_error == ExpectError::No && !has_evidence && unflagged_error::is_in(answer))
        .then(|| {
            Mismatch::new(
                redactor.quoted(
                    "The tool returned an error without `isError`",
                    Some(&excerpt(answer, redactor)),
                ),
                "Fix what the error says, and make the tool set `isError`. If this answer is right, say so in a fixture with `contains` or `equals`.",
            )
        })
}

/// A call that no fixture asked for. It has no arguments, and its tool needs none.
pub fn judge_smoke_call(
    fixture: &Fixture,
    outcome: &Outcome,
    rules: &Rules,
    redactor: &Redactor,
) -> Check {
    let check = judge(fixture, outcome, rules, redactor);
    match check.category.filter(|_| outcome.answer.is_ok()) {
        Some(Category::Config | Category::Transient) => {
            Check { status: Status::CouldNotRun, ..check }
        }
        // It needs an argument after all, so the call shows nothing either way.
        Some(Category::Input) => Check { status: Status::NotApplicable, fix: None, ..check },
        _ => check,
    }
}

/// `no_secrets`. `secrets` knows the values that the connector was given.
pub fn check_no_secrets(check: &mut Check, outcome: &Outcome, secrets: &Redactor) {
    if !secrets.has_secrets() {
        let fix = "Add a secret to the connector in `headers`, `env` or `secrets`, or remove `no_secrets`.";
        check.fail(
            Status::CouldNotRun,
            "`no_secrets` has nothing to look for: the connector has no secret",
            fix,
        );
    } else if outcome.shows_a_secret_of(secrets) {
        check.fail(
            Status::Failed,
            "A secret is in the answer or in the tool's console",
            Rule::LEAKED_SECRET.fix,
        );
    } else if check.status == Status::Passed {
        check.message += ", shows no secret";
    }
}

fn expectations(fixture: &Fixture, answer: &Answer, redactor: &Redactor) -> Vec<CheckResult> {
    let expect = &fixture.expect;
    let mut results = Vec::new();
    if fixture.select.is_none() {
        results = search(expect, "The answer", || Haystack::of_answer(answer));
        if expect.equals.is_none() && expect.min_items.is_none() && fixture.captures.is_empty() {
            return results;
        }
    }
    match answer.try_body() {
        Ok(body) => results.extend(body_expectations(fixture, answer, &body, redactor)),
        Err(error) => results.push(Err(Mismatch {
            status: Status::CouldNotRun,
            ..Mismatch::new(
                format!("The answer's JSON cannot be read: {error}"),
                "Ask the tool for less data in one call.",
            )
        })),
    }
    results
}

fn search(expect: &Expect, subject: &str, haystack: impl FnOnce() -> Haystack) -> Vec<CheckResult> {
    let haystack = LazyCell::new(haystack);
    let wanted = expect.contains.iter().map(|text| haystack.contains(subject, text));
    wanted
        .chain(expect.not_contains.iter().map(|text| haystack.does_not_contain(subject, text)))
        .collect()
}

fn body_expectations(
    fixture: &Fixture,
    answer: &Answer,
    body: &Value,
    redactor: &Redactor,
) -> Vec<CheckResult> {
    let unmatched = |key: &str, selector: &Selector| {
        Mismatch::new(
            format!("`{key}` found nothing at `{}` in {}", selector.text, describe(body)),
            WRONG_ANSWER_FIX,
        )
    };
    let (subject, value) = match &fixture.select {
        None => ("The answer".to_owned(), Cow::Borrowed(body)),
        Some(selector) => match selector.apply(body) {
            Some(selected) => (format!("`{}`", selector.text), Cow::Owned(selected)),
            None => return vec![Err(unmatched("select", selector))],
        },
    };
    // Selected from the redacted body: on its own, a value no longer shows that its field is a
    // credential.
    let shown = || match &fixture.select {
        None => redactor.json(body),
        Some(selector) => selector.apply(&redactor.json(body)).unwrap_or(MARK.into()),
    };

    let expect = &fixture.expect;
    let mut results = Vec::new();
    if fixture.select.as_ref().is_some_and(|selector| !selector.is_singular) {
        results.push(Ok(format!("selected {}", words::count(json::items(&value).len(), "value"))));
    }
    if fixture.select.is_some() {
        results.extend(search(expect, &subject, || Haystack::of_value(&value)));
    }
    results.extend(expect.equals.as_ref().map(|expected| match json::equal(expected, &value) {
        true => Ok("equals the expected value".to_owned()),
        false => Err(equals::mismatch(&subject, &redactor.json(expected), &shown(), redactor)),
    }));
    results.extend(expect.min_items.map(|minimum| {
        min_items::at_least(&subject, &value, fixture.select.as_ref(), minimum, answer.is_refusal())
    }));
    results.extend(fixture.captures.iter().map(|capture| match capture.selector.apply(body) {
        Some(_) => Ok(format!("captured `{}`", capture.name)),
        None => Err(unmatched("capture", &capture.selector)),
    }));
    results
}

/// The start of an answer: its text, else its structured content, else what kinds of block it has.
pub fn excerpt(answer: &Answer, redactor: &Redactor) -> String {
    let text = answer.text();
    let whole = match (answer, answer.structured()) {
        (Answer::Error(error), _) => error.to_string(),
        (_, Some(structured)) if text.is_empty() => structured.to_string(),
        // `equals` and `min_items` judge the structured content, so it is shown where the text
        // differs.
        (_, Some(structured)) if !answer.text_repeats_structured() => {
            let half = |part: &str| redactor.excerpt(part, EXCERPT_CHARACTERS / 2);
            return format!(
                "{}\nstructuredContent: {}",
                half(&text),
                half(&structured.to_string())
            );
        }
        (Answer::Result { kind, .. }, None) if text.is_empty() => {
            let unnamed = if *kind == Kind::Resource { "blob" } else { "unknown" };
            let blocks = answer
                .blocks()
                .into_iter()
                .map(|block| format!("[{}]", block["type"].as_str().unwrap_or(unnamed)));
            blocks.collect::<Vec<_>>().join(" ")
        }
        _ => text,
    };
    redactor.excerpt(&whole, EXCERPT_CHARACTERS)
}
