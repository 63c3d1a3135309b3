//! `golden`: compares a body with the one in its file.

use serde_json::Value;

use super::assertion::body_of;
use super::equals;
use super::mismatch::{CheckResult, Mismatch};
use crate::json;
use crate::model::outcome::Answer;
use crate::redact::Redactor;
use crate::suite::Golden;

const IGNORED: &str = "[ignored]";

/// The body as its golden file has it. `tmp` is the run's temporary folder, which is never the same.
pub fn golden_body(
    golden: &Golden,
    answer: &Answer,
    tmp: Option<&str>,
    redactor: &Redactor,
) -> Result<Value, Mismatch> {
    let mut body = body_of(answer)?.into_owned();
    if let Some(tmp) = tmp {
        let text = body.to_string().replace(&json::escape(tmp), "{{tmp}}");
        body = json::parse(text.as_bytes()).unwrap_or(body);
    }
    let body = ignoring(golden, redactor.json(&body));
    if body.is_null() {
        let message =
            "`golden` has nothing to compare: the answer has no text or structured content";
        let fix = "Check this answer with a `test` script, or remove `golden`.";
        return Err(Mismatch::could_not_run(message.to_owned(), fix));
    }
    Ok(body)
}

/// An ignored field must still be there.
fn ignoring(golden: &Golden, mut body: Value) -> Value {
    for selector in &golden.ignore {
        for pointer in selector.pointers(&body) {
            body.pointer_mut(&pointer).into_iter().for_each(|value| *value = IGNORED.into());
        }
    }
    body
}

/// `name` is how messages speak of the file, and `body` is from [`golden_body`].
pub fn compare_golden(
    golden: &Golden,
    name: &str,
    expected: Value,
    body: &Value,
    redactor: &Redactor,
) -> CheckResult {
    let expected = ignoring(golden, redactor.json(&expected));
    if json::equal(&expected, body) {
        return Ok(format!("equals {name}"));
    }
    Err(Mismatch {
        fix: "Fix the tool or its data. If this answer is right, run `toolvouch check --update-golden`. List the parts that change on every run under `golden: { ignore: [...] }`.".to_owned(),
        ..equals::mismatch(&format!("The answer differs from {name}"), &expected, body, redactor)
    })
}
