//! Adds what JavaScript did to a check: a tool's console, and a test script's rows.

use serde_json::Value;

use crate::model::execution::{ConsoleEntry, GuestError, ScriptRun, TestRow, TestStatus};
use crate::model::outcome::Answer;
use crate::model::step::Status;
use crate::model::step_report::Check;
use crate::redact::Redactor;
use crate::words;

const CHARACTERS: usize = 1_000;

pub(super) fn console(entries: &[ConsoleEntry], cut: impl Fn(&str) -> String) -> Vec<ConsoleEntry> {
    entries
        .iter()
        .map(|entry| ConsoleEntry {
            message: cut(&entry.message),
            timestamp: entry.timestamp.clone(),
            ..*entry
        })
        .collect()
}

pub(super) fn cut(redactor: &Redactor, text: &str) -> String {
    redactor.excerpt(text, CHARACTERS)
}

/// `name` is how messages speak of the script.
pub fn add_script(
    check: &mut Check,
    name: &str,
    run: &ScriptRun,
    answer: &Answer,
    redactor: &Redactor,
) {
    // A script takes values out of their fields, and alone they no longer show that they are
    // credentials.
    let hidden = Redactor::default();
    hidden.add_credential_fields_of(&answer.body());
    let text = |text: &str| cut(redactor, hidden.reply(&text.into()).as_str().unwrap_or_default());
    let value = |value: &Value| {
        let redacted = redactor.json(&hidden.reply(value));
        let written = redacted.to_string();
        if written.len() > CHARACTERS { cut(redactor, &written).into() } else { redacted }
    };
    check.console_output.extend(console(&run.console_output, text));
    check.tests.extend(run.tests.iter().map(|row| TestRow {
        name: text(&row.name),
        message: row.message.as_deref().map(text),
        actual: row.actual.as_ref().map(value),
        expected: row.expected.as_ref().map(value),
        ..*row
    }));

    if let Some(gap) = run.error.as_ref().filter(|error| error.is_unsupported()) {
        let message =
            format!("The script {name} could not be run{}. {}", gap.place(), text(&gap.message));
        return check.fail(Status::CouldNotRun, message, GuestError::UNSUPPORTED_FIX);
    }
    let failed: Vec<_> =
        check.tests.iter().filter(|row| row.status == TestStatus::Failed).collect();
    let (message, fix) = match (&run.error, failed.first()) {
        (Some(error), _) => (
            format!(
                "The script {name} did not finish{}. {}: {}",
                error.place(),
                text(&error.kind),
                text(&error.message)
            ),
            "This is an error in the script, not in the server. Correct the script, and put each check inside `test(name, fn)`.",
        ),
        (None, Some(first)) => {
            let counted =
                format!("{} of {} failed", failed.len(), words::count(run.tests.len(), "test"));
            (
                format!(
                    "{counted}, first \"{}\": {}",
                    first.name,
                    first.message.as_deref().unwrap_or_default()
                ),
                super::mismatch::WRONG_ANSWER_FIX,
            )
        }
        (None, None) if run.passed => {
            if check.status == Status::Passed {
                check.message += &format!(", {} passed", words::count(run.tests.len(), "test"));
            }
            return;
        }
        (None, None) => (
            format!("The script {name} registers no test"),
            "Put each check inside `test(name, fn)`.",
        ),
    };
    check.fail(Status::Failed, message, fix);
}
