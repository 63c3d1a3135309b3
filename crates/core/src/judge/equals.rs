//! The diff and the message of a failed `equals`, `subset` or `golden`.

use serde_json::{Map, Value};
use similar::{ChangeTag, TextDiff};

use super::mismatch::{Mismatch, WRONG_ANSWER_FIX};
use crate::json;
use crate::redact::Redactor;

const CONTEXT_LINES: usize = 2;
/// Diffing is quadratic, so only this much is compared, from the first difference on.
const COMPARED_LINES: usize = 500;
const SHOWN_LINES: usize = 40;
const LINE_CHARACTERS: usize = 200;

/// Both values are already redacted: a hunk of lines could separate a credential from its name.
pub fn mismatch(claim: &str, expected: &Value, actual: &Value, redactor: &Redactor) -> Mismatch {
    let wanted = json::describe(expected);
    let found = json::describe(actual);
    let detail = if wanted != found {
        format!(": it is {found}, not {wanted}")
    } else if json::equal(expected, actual) {
        ": they differ only in a part that is redacted".to_owned()
    } else {
        String::new()
    };
    let diff = unified(&render(expected), &render(&aligned(actual, expected)), redactor);
    Mismatch { diff, ..Mismatch::new(format!("{claim}{detail}"), WRONG_ANSWER_FIX) }
}

/// Text of several lines is compared line by line; everything else as JSON.
fn render(value: &Value) -> String {
    match value {
        Value::String(text) if text.trim_end().contains('\n') => format!("\"{text}\""),
        other => format!("{other:#}"),
    }
}

/// `actual` with the key order and number spelling of `expected`, so that only real differences
/// show.
fn aligned(actual: &Value, expected: &Value) -> Value {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            let shared = expected
                .iter()
                .filter_map(|(key, model)| Some((key.clone(), aligned(actual.get(key)?, model))));
            let extra = actual.iter().filter(|(key, _)| !expected.contains_key(*key));
            shared
                .chain(extra.map(|(key, value)| (key.clone(), value.clone())))
                .collect::<Map<_, _>>()
                .into()
        }
        (Value::Array(actual), _) => {
            actual.iter().enumerate().map(|(at, item)| aligned(item, &expected[at])).collect()
        }
        (Value::Number(_), _) if json::equal(actual, expected) => expected.clone(),
        _ => actual.clone(),
    }
}

fn unified(expected: &str, actual: &str, redactor: &Redactor) -> Option<String> {
    let same = expected
        .split('\n')
        .zip(actual.split('\n'))
        .take_while(|(left, right)| left == right)
        .count();
    let window = |text| {
        str::split(text, '\n')
            .skip(same.saturating_sub(CONTEXT_LINES))
            .take(COMPARED_LINES)
            .collect::<Vec<_>>()
    };
    let expected = window(expected);
    let actual = window(actual);
    let diff = TextDiff::from_slices(&expected, &actual);

    let mut lines = Vec::new();
    for hunk in diff.grouped_ops(CONTEXT_LINES) {
        lines.extend((!lines.is_empty()).then(|| "  …".to_owned()));
        lines.extend(hunk.iter().flat_map(|operation| diff.iter_changes(operation)).map(
            |change| {
                let sign = match change.tag() {
                    ChangeTag::Delete => '-',
                    ChangeTag::Insert => '+',
                    ChangeTag::Equal => ' ',
                };
                let line = change.value();
                let indentation =
                    &line[..(line.len() - line.trim_start_matches(' ').len()).min(LINE_CHARACTERS)];
                format!("{sign} {indentation}{}", redactor.excerpt(line, LINE_CHARACTERS))
            },
        ));
    }
    if lines.len() > SHOWN_LINES {
        lines.truncate(SHOWN_LINES);
        lines.push("  … (more differences follow)".to_owned());
    }
    (!lines.is_empty()).then(|| format!("- expected\n+ actual\n{}", lines.join("\n")))
}
