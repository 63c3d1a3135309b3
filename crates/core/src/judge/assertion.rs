//! One `select` with its `expect`, against an answer.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Ordering;

use regex::Regex;
use serde_json::Value;

use super::comparison::Comparison;
use super::contains::Haystack;
use super::mismatch::{CheckResult, Mismatch, WRONG_ANSWER_FIX};
use super::{equals, item_count, selection};
use crate::model::outcome::Answer;
use crate::redact::{MARK, Redactor};
use crate::suite::{Expect, Selector};
use crate::{json, words};

const SHOWN_CHARACTERS: usize = 100;

pub struct Judging<'a> {
    pub answer: &'a Answer,
    pub comparison: Comparison<'a>,
    pub redactor: &'a Redactor,
}

/// What the words of one `expect` are about.
struct Subject<'a> {
    name: String,
    value: Cow<'a, Value>,
    select: Option<&'a Selector>,
    body: &'a Value,
}

pub fn body_of(answer: &Answer) -> Result<Cow<'_, Value>, Mismatch> {
    answer.try_body().map_err(|error| {
        Mismatch::could_not_run(
            format!("The answer's JSON cannot be read: {error}"),
            "Ask the tool for less data in one call.",
        )
    })
}

impl Judging<'_> {
    /// All but `schema` and `no_secrets`.
    pub fn check(&self, select: Option<&Selector>, expect: &Expect) -> Vec<CheckResult> {
        let mut results = Vec::new();
        if select.is_none() {
            results = search(expect, "The answer", || Haystack::of_answer(self.answer));
            let text = LazyCell::new(|| searched_text(self.answer));
            results.extend(
                expect.regex.iter().map(|pattern| match_pattern("The answer", pattern, &text)),
            );
            if !expect.reads_body() {
                return results;
            }
        }
        match body_of(self.answer) {
            Ok(body) => results.extend(self.check_body(select, expect, &body)),
            Err(mismatch) => results.push(Err(mismatch)),
        }
        results
    }

    fn check_body(
        &self,
        select: Option<&Selector>,
        expect: &Expect,
        body: &Value,
    ) -> Vec<CheckResult> {
        let (name, value) = match select {
            None => ("The answer".to_owned(), Cow::Borrowed(body)),
            Some(selector) if expect.exists == Some(false) => {
                return vec![selection::check_absent(selector, body)];
            }
            Some(selector) => match selector.apply(body) {
                Some(selected) => (format!("`{}`", selector.text), Cow::Owned(selected)),
                None => return vec![Err(selection::unmatched("select", selector, body))],
            },
        };
        let subject = Subject { name, value, select, body };
        let Subject { name, value, .. } = &subject;
        let mut results = Vec::new();
        if subject.is_selection() {
            results
                .push(Ok(format!("selected {}", words::count(json::items(value).len(), "value"))));
        }
        if select.is_some() {
            results.extend(search(expect, name, || Haystack::of_value(value)));
            results.extend(expect.regex.iter().map(|pattern| {
                subject.check_each("regex", |name, value| match value {
                    Value::String(_) | Value::Number(_) => {
                        match_pattern(name, pattern, &json::to_text(value))
                    }
                    other => Err(wrong_type("regex", "text", name, other)),
                })
            }));
        }
        if expect.exists == Some(true) {
            results.push(subject.check_each("exists", |name, value| match value {
                Value::Null => Err(Mismatch::new(format!("{name} is null"), WRONG_ANSWER_FIX)),
                _ => Ok("exists".to_owned()),
            }));
        }
        results
            .extend(expect.equals.as_ref().map(|expected| self.check_equals(&subject, expected)));
        results
            .extend(expect.subset.as_ref().map(|expected| self.check_subset(&subject, expected)));
        results.extend(
            (!expect.one_of.is_empty()).then(|| self.check_one_of(&subject, &expect.one_of)),
        );
        for (word, bound, wrong) in [
            ("at_least", &expect.at_least, Ordering::Less),
            ("at_most", &expect.at_most, Ordering::Greater),
        ] {
            results
                .extend(bound.as_ref().map(|bound| self.check_bound(&subject, word, bound, wrong)));
        }
        let counted = item_count::Counted {
            subject: name,
            value,
            select,
            is_refusal: self.answer.is_refusal(),
        };
        results.extend(expect.min_items.map(|minimum| counted.at_least(minimum)));
        results.extend(expect.max_items.map(|maximum| counted.at_most(maximum)));
        results
    }

    /// Selected from the redacted body: on its own, a value no longer shows that its field is a
    /// credential.
    fn shown(&self, subject: &Subject<'_>) -> Value {
        let body = self.redactor.json(subject.body);
        match subject.select {
            None => body,
            Some(selector) => selector.apply(&body).unwrap_or(MARK.into()),
        }
    }

    /// Ends a message about a wrong value.
    fn with_value(&self, subject: &Subject<'_>, mut mismatch: Mismatch) -> Mismatch {
        let shown = self.redactor.excerpt(&self.shown(subject).to_string(), SHOWN_CHARACTERS);
        mismatch.message += &format!(
            ": {} {shown}",
            if subject.is_selection() { "the values are" } else { "it is" }
        );
        mismatch
    }

    fn check_equals(&self, subject: &Subject<'_>, expected: &Value) -> CheckResult {
        if self.comparison.is_equal(expected, &subject.value) {
            return Ok("equals the expected value".to_owned());
        }
        let expected = self.redactor.json(&self.comparison.typed_like(expected, &subject.value));
        let claim = format!("{} does not equal the expected value", subject.name);
        Err(equals::mismatch(&claim, &expected, &self.shown(subject), self.redactor))
    }

    fn check_subset(&self, subject: &Subject<'_>, expected: &Value) -> CheckResult {
        let is_for_each = subject.is_selection() && expected.is_object();
        let values = subject.values_for(is_for_each, "subset")?;
        let Some(at) = values.iter().position(|value| !self.comparison.is_subset(expected, value))
        else {
            return Ok("has the expected fields".to_owned());
        };
        let shown = self.shown(subject);
        let expected = self.redactor.json(expected);
        let actual =
            self.comparison.project(&expected, if is_for_each { &shown[at] } else { &shown });
        let claim = format!(
            "{} does not have all that `subset` asks for",
            subject.name_of(is_for_each, at)
        );
        Err(equals::mismatch(
            &claim,
            &self.comparison.typed_like(&expected, &actual),
            &actual,
            self.redactor,
        ))
    }

    fn check_one_of(&self, subject: &Subject<'_>, allowed: &[Value]) -> CheckResult {
        let is_allowed =
            |value: &Value| allowed.iter().any(|one| self.comparison.is_equal(one, value));
        if is_allowed(&subject.value) {
            return Ok("is one of the allowed values".to_owned());
        }
        let checked = subject.check_each("one_of", |name, value| match is_allowed(value) {
            true => Ok("is one of the allowed values".to_owned()),
            false => {
                let allowed = self
                    .redactor
                    .excerpt(&self.redactor.json(&allowed.into()).to_string(), SHOWN_CHARACTERS);
                Err(Mismatch::new(format!("{name} is not one of {allowed}"), WRONG_ANSWER_FIX))
            }
        });
        checked.map_err(|mismatch| self.with_value(subject, mismatch))
    }

    fn check_bound(
        &self,
        subject: &Subject<'_>,
        word: &str,
        bound: &Value,
        wrong: Ordering,
    ) -> CheckResult {
        let bound = self.comparison.reading_of(bound);
        if !bound.is_number() {
            let message = format!(
                "`{word}` needs a number, but its placeholder is {}",
                json::describe(bound)
            );
            return Err(Mismatch::new(
                message,
                "Correct the var, the cell or the capture that it uses.",
            ));
        }
        let wanted = format!("{} {bound}", word.replace('_', " "));
        let checked = subject.check_each(word, |name, value| match compare(value, bound) {
            None => Err(wrong_type(word, "a number", name, value)),
            Some(order) if order == wrong => {
                Err(Mismatch::new(format!("{name} must be {wanted}"), WRONG_ANSWER_FIX))
            }
            Some(_) => Ok(wanted.clone()),
        });
        checked.map_err(|mismatch| self.with_value(subject, mismatch))
    }
}

impl Subject<'_> {
    /// Its path can match any number of values.
    fn is_selection(&self) -> bool {
        self.select.is_some_and(|selector| !selector.is_singular)
    }

    fn values_for(&self, is_for_each: bool, word: &str) -> Result<&[Value], Mismatch> {
        match json::items(&self.value) {
            _ if !is_for_each => Ok(std::slice::from_ref(&self.value)),
            [] => Err(Mismatch::new(
                format!("{} selects nothing, so `{word}` has nothing to check", self.name),
                WRONG_ANSWER_FIX,
            )),
            values => {
                self.select.map_or(Ok(()), |path| selection::check_each_has_it(path, self.body))?;
                Ok(values)
            }
        }
    }

    fn name_of(&self, is_for_each: bool, at: usize) -> String {
        if is_for_each { format!("Value {} of {}", at + 1, self.name) } else { self.name.clone() }
    }

    /// A word about one value holds for a selection if it holds for each of its values.
    fn check_each(&self, word: &str, check: impl Fn(&str, &Value) -> CheckResult) -> CheckResult {
        let mut passed = String::new();
        for (at, value) in self.values_for(self.is_selection(), word)?.iter().enumerate() {
            passed = check(&self.name_of(self.is_selection(), at), value)?;
        }
        Ok(passed)
    }
}

fn wrong_type(word: &str, wanted: &str, name: &str, value: &Value) -> Mismatch {
    let fix = "Correct `select`, or the tool if the value should have that type.";
    Mismatch::new(format!("`{word}` needs {wanted}. {name} is {}", json::describe(value)), fix)
}

/// Whole numbers are compared exactly, however large an id or an amount is.
fn compare(value: &Value, bound: &Value) -> Option<Ordering> {
    let (value, bound) = value.as_number().zip(bound.as_number())?;
    match value.as_i128().zip(bound.as_i128()) {
        Some((value, bound)) => Some(value.cmp(&bound)),
        None => value.as_f64()?.partial_cmp(&bound.as_f64()?),
    }
}

fn search(expect: &Expect, subject: &str, haystack: impl FnOnce() -> Haystack) -> Vec<CheckResult> {
    let haystack = LazyCell::new(haystack);
    let wanted = expect.contains.iter().map(|text| haystack.contains(subject, text));
    wanted
        .chain(expect.not_contains.iter().map(|text| haystack.does_not_contain(subject, text)))
        .collect()
}

/// What a regular expression reads: the text, or else the structured content as JSON.
pub fn searched_text(answer: &Answer) -> String {
    match (answer.text(), answer.structured()) {
        (text, Some(structured)) if text.is_empty() => structured.to_string(),
        (text, _) => text,
    }
}

pub fn compile(pattern: &str) -> Result<Regex, Mismatch> {
    Regex::new(pattern).map_err(|_| {
        Mismatch::could_not_run(
            "The regular expression is not valid once its placeholders are filled in".to_owned(),
            "Correct it, or the value that it uses.",
        )
    })
}

fn match_pattern(name: &str, pattern: &str, text: &str) -> CheckResult {
    if pattern.is_empty() {
        let message = "`regex` cannot fail, since the value of its placeholder is empty";
        return Err(Mismatch::new(message.to_owned(), WRONG_ANSWER_FIX));
    }
    // A command's output and many answers end in a line break, which `$` should not have to name.
    let regex = compile(pattern)?;
    match regex.is_match(text) || regex.is_match(text.trim_end_matches(['\r', '\n'])) {
        true => Ok(format!("matches `{pattern}`")),
        false => Err(Mismatch::new(format!("{name} does not match `{pattern}`"), WRONG_ANSWER_FIX)),
    }
}
