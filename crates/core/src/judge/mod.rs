//! Holds one call's outcome against its fixture. Judging sees the real answer; what it quotes is redacted.

mod count;
mod diff;
mod refusal;
mod script;
mod search;

use std::borrow::Cow;
use std::cell::LazyCell;

use serde_json::Value;

pub use refusal::{is_as_declared, is_worth_retrying};
pub use script::add_script;

use crate::catalog::Kind;
use crate::classify::{self, Rules};
use crate::finding::{Observation, Rule};
use crate::outcome::{Answer, Outcome};
use crate::redact::{MARK, Redactor};
use crate::run::Check;
use crate::suite::{Fixture, Selector};
use crate::verdict::Status;
use crate::{json, words};
use search::Haystack;

const EXCERPT_CHARACTERS: usize = 1_000;
const WRONG_ANSWER_FIX: &str = "It answers, but not as the fixture says. Fix the tool or its data, or update the fixture if this answer is right.";

/// An expectation that did not hold.
struct Miss {
    message: String,
    fix: String,
    diff: Option<String>,
}

impl Miss {
    fn new(message: String, fix: impl Into<String>) -> Self {
        Self { message, fix: fix.into(), diff: None }
    }
}

/// What held, in words, or else what did not.
type Ruling = Result<String, Miss>;

/// The values that a fixture captures from an answer, by name. The redactor learns of the secret ones.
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

/// `not_contains` holds for an empty list, which is also what a mistyped path selects.
pub fn empty_selection(fixture: &Fixture, answer: &Answer) -> Option<Observation> {
    let expect = &fixture.expect;
    let only_denies = expect.contains.is_empty() && expect.equals.is_none() && expect.min_items.is_none();
    let selector = fixture.select.as_ref().filter(|selector| only_denies && !selector.is_singular)?;
    let message =
        format!("\"{}\" judged nothing, since `{}` selects no value", fixture.label(), selector.text);
    json::items(&selector.apply(&answer.body())?)
        .is_empty()
        .then(|| Observation::new(Rule::EMPTY_SELECTION, message))
}

/// The row of a fixture that was not called.
pub fn not_run(fixture: &Fixture, message: impl Into<String>) -> Check {
    Check {
        label: fixture.label().to_owned(),
        kind: fixture.target.kind,
        target: fixture.target.name.clone(),
        args: fixture.args.clone().into(),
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
    let found = classify::outcome(outcome, rules);
    let console_output = script::console(&outcome.console, |text| script::cut(redactor, text));
    let row = Check { duration_ms: words::millis(outcome.duration), console_output, ..not_run(fixture, "") };
    let answer = match &outcome.answer {
        Ok(answer) => answer,
        Err(no_answer) => {
            let message = redactor.quoted(&no_answer.message, no_answer.quote.as_deref());
            let fix = Some(no_answer.fix.clone());
            return Check { status: no_answer.status(), message, fix, ..row }.classified(found);
        }
    };
    let mut rulings = match refusal::ruling(fixture, (outcome, answer), found.as_ref(), rules, redactor) {
        Some(Err(miss)) => vec![Err(miss)],
        expected => expected.into_iter().chain(expectations(fixture, answer, redactor)).collect(),
    };
    rulings.extend(fixture.max_time.map(|limit| match outcome.duration <= limit {
        true => Ok(format!("within {}", words::duration(limit))),
        false => Err(Miss::new(
            format!(
                "It took {}, and `max_time` is {}",
                words::duration(outcome.duration),
                words::duration(limit)
            ),
            "Find out what made it slow, or raise `max_time`.",
        )),
    }));

    let row = Check { excerpt: excerpt(answer, redactor), ..row };
    let misses: Vec<_> = rulings.iter().filter_map(|ruling| ruling.as_ref().err()).collect();
    match misses.first() {
        Some(first) => Check {
            status: Status::Failed,
            message: misses.iter().map(|miss| miss.message.as_str()).collect::<Vec<_>>().join(". "),
            fix: Some(first.fix.clone()),
            diff: misses.iter().find_map(|miss| miss.diff.clone()),
            ..row
        }
        .classified(found),
        None if rulings.is_empty() => {
            Check { status: Status::Passed, message: "succeeded".to_owned(), ..row }
        }
        None => {
            let held: Vec<_> = rulings.into_iter().flatten().collect();
            Check { status: Status::Passed, message: held.join(", "), ..row }
        }
    }
}

/// A call that no fixture asked for. Nobody has said what it should answer, so any refusal but a crash will do.
pub fn judge_unasked(fixture: &Fixture, outcome: &Outcome, rules: &Rules, redactor: &Redactor) -> Check {
    let check = judge(fixture, outcome, rules, redactor);
    match classify::outcome(outcome, rules) {
        Some(found) if outcome.answer.is_ok() && !found.is_crash => {
            let message = "answered with a refusal".to_owned();
            Check { status: Status::Passed, message, fix: None, category: None, rule: None, ..check }
        }
        _ => check,
    }
}

fn expectations(fixture: &Fixture, answer: &Answer, redactor: &Redactor) -> Vec<Ruling> {
    let body = answer.body();
    let unmatched = |key: &str, selector: &Selector| {
        Miss::new(
            format!("`{key}` found nothing at `{}` in {}", selector.text, describe(&body)),
            WRONG_ANSWER_FIX,
        )
    };
    let (subject, value) = match &fixture.select {
        None => ("The answer".to_owned(), Cow::Borrowed(&*body)),
        Some(selector) => match selector.apply(&body) {
            Some(selected) => (format!("`{}`", selector.text), Cow::Owned(selected)),
            None => return vec![Err(unmatched("select", selector))],
        },
    };
    // Selected from the redacted body: on its own, a value no longer shows that its field is a credential.
    let shown = || match &fixture.select {
        None => redactor.json(&body),
        Some(selector) => selector.apply(&redactor.json(&body)).unwrap_or(MARK.into()),
    };

    let expect = &fixture.expect;
    let mut rulings = Vec::new();
    if fixture.select.as_ref().is_some_and(|selector| !selector.is_singular) {
        rulings.push(Ok(format!("selected {}", words::count(json::items(&value).len(), "value"))));
    }
    if !expect.contains.is_empty() || !expect.not_contains.is_empty() {
        let haystack =
            if fixture.select.is_some() { Haystack::of_value(&value) } else { Haystack::of_answer(answer) };
        rulings.extend(expect.contains.iter().map(|text| haystack.contains(&subject, text)));
        rulings.extend(expect.not_contains.iter().map(|text| haystack.lacks(&subject, text)));
    }
    rulings.extend(expect.equals.as_ref().map(|expected| match json::equal(expected, &value) {
        true => Ok("equals the expected value".to_owned()),
        false => Err(diff::mismatch(&subject, &redactor.json(expected), &shown(), redactor)),
    }));
    rulings.extend(expect.min_items.map(|least| count::at_least(&subject, &value, least)));
    rulings.extend(fixture.captures.iter().map(|capture| match capture.selector.apply(&body) {
        Some(_) => Ok(format!("captured `{}`", capture.name)),
        None => Err(unmatched("capture", &capture.selector)),
    }));
    rulings
}

/// What a body is, with its keys: it may not be the text that the excerpt begins with.
fn describe(body: &Value) -> String {
    match body.as_object().filter(|fields| !fields.is_empty()) {
        Some(fields) if fields.len() == 1 && fields.values().all(Value::is_string) => {
            format!("an object whose one field, {}, is text", words::names(fields.keys().map(String::as_str)))
        }
        Some(fields) => {
            format!("an object with the keys {}", words::names(fields.keys().map(String::as_str)))
        }
        None => json::describe(body).to_owned(),
    }
}

/// The start of an answer: its text, else its structured content, else what kinds of block it has.
pub fn excerpt(answer: &Answer, redactor: &Redactor) -> String {
    let text = answer.text();
    let whole = match (answer, answer.structured()) {
        (Answer::Error(error), _) => error.to_string(),
        (_, Some(structured)) if text.is_empty() => structured.to_string(),
        // `equals` and `min_items` judge the structured content, so it is shown where the text differs.
        (_, Some(structured)) if !answer.text_repeats_structured() => {
            let half = |part: &str| redactor.excerpt(part, EXCERPT_CHARACTERS / 2);
            return format!("{}\nstructuredContent: {}", half(&text), half(&structured.to_string()));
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
