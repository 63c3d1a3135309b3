//! Takes a fixture's captures from its answer.

use std::cell::LazyCell;

use super::assertion::{body_of, compile, searched_text};
use super::mismatch::{CheckResult, Mismatch, WRONG_ANSWER_FIX};
use super::selection;
use crate::model::outcome::Answer;
use crate::redact::Redactor;
use crate::suite::vars::Var;
use crate::suite::{CaptureSource, Fixture};

/// The values by name. The redactor learns of the secret ones.
pub fn capture(fixture: &Fixture, answer: &Answer, redactor: &Redactor) -> Vec<(String, Var)> {
    let body = LazyCell::new(|| answer.body());
    let captured = fixture.captures.iter().filter_map(|capture| {
        // A value inside a hidden field must stay hidden under whatever name it is sent on.
        let (var, is_hidden) = match &capture.source {
            CaptureSource::Path(selector) => (
                Var::typed(selector.apply(&body)?),
                selector.apply(&redactor.json(&body)).is_none(),
            ),
            CaptureSource::Regex(pattern) => {
                let text = searched_text(answer);
                let found = find(pattern, &text).ok()?;
                (Var::untyped(found), !redactor.text(&text).contains(found))
            }
        };
        if capture.is_secret || is_hidden {
            redactor.add_secrets_in(&var.value);
        }
        Some((capture.name.clone(), var))
    });
    captured.collect()
}

pub(super) fn check_all(fixture: &Fixture, answer: &Answer) -> Vec<CheckResult> {
    let results = fixture.captures.iter().map(|capture| {
        match &capture.source {
            CaptureSource::Path(selector) => {
                let body = body_of(answer)?;
                selector
                    .apply(&body)
                    .ok_or_else(|| selection::unmatched("capture", selector, &body))?;
            }
            CaptureSource::Regex(pattern) => find(pattern, &searched_text(answer)).map(drop)?,
        }
        Ok(format!("captured `{}`", capture.name))
    });
    results.collect()
}

fn find<'t>(pattern: &str, text: &'t str) -> Result<&'t str, Mismatch> {
    let regex = compile(pattern)?;
    let group = usize::from(regex.captures_len() > 1);
    let found =
        regex.captures(text).and_then(|groups| groups.get(group)).filter(|found| !found.is_empty());
    found.map(|found| found.as_str()).ok_or_else(|| {
        Mismatch::new(format!("`capture` found no text with `{pattern}`"), WRONG_ANSWER_FIX)
    })
}
