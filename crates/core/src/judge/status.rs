//! `expect_status`: the server must refuse the request before any tool sees it.

use super::mismatch::{CheckResult, Mismatch};
use crate::model::outcome::Outcome;

/// `None` if the call failed for another reason, which is then the result.
pub fn check(expected: u16, outcome: &Outcome) -> Option<CheckResult> {
    let (what, fix) = match &outcome.answer {
        Err(failure) if failure.http_status == Some(expected) => {
            return Some(Ok(format!("refused with HTTP {expected}")));
        }
        Err(failure) => (
            format!("answered HTTP {}", failure.http_status?),
            "Make the server answer 401 for a missing or invalid credential, and 403 for one that lacks a permission. Or correct `expect_status`.",
        ),
        Ok(answer) if answer.is_refusal() => (
            "accepted the request, and refused the call in its answer".to_owned(),
            "Check the credential before the request reaches the tool, so that clients know to sign in. If this refusal is right, use `expect_error: true`.",
        ),
        Ok(_) => (
            "accepted the call".to_owned(),
            "This caller got what it must not. Make the server check its credential on every request.",
        ),
    };
    Some(Err(Mismatch::new(
        format!("The fixture expects HTTP {expected}, but the server {what}"),
        fix,
    )))
}
