//! The rows of one script, as its tests start and end.

use std::time::Instant;

use serde::Deserialize;
use toolvouch_core::model::execution::{ConsoleEntry, GuestError, ScriptRun, TestRow, TestStatus};
use toolvouch_core::{json, words};

use crate::source::unplaced;

#[derive(Default)]
pub struct Rows {
    done: Vec<TestRow>,
    running: Option<(String, Instant)>,
}

#[derive(Deserialize)]
struct Started {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ended {
    name: String,
    status: TestStatus,
    message: Option<String>,
    duration_ms: f64,
}

impl Rows {
    pub fn start(&mut self, message: &[u8]) -> serde_json::Result<()> {
        let Started { name } = serde_json::from_slice(message)?;
        self.running = Some((name, Instant::now()));
        Ok(())
    }

    pub fn end(&mut self, text: &[u8]) -> serde_json::Result<()> {
        let Ended { name, status, message, duration_ms } = serde_json::from_slice(text)?;
        // Values that are nested too deeply are left out, and the row is kept.
        let mut whole = json::parse(text).unwrap_or_default();
        let mut take = |key| whole.get_mut(key).map(serde_json::Value::take);
        let actual = take("actual");
        let expected = take("expected");
        self.running = None;
        self.done.push(TestRow {
            name,
            status,
            message,
            actual,
            expected,
            duration_ms: duration_ms.round() as u64,
        });
        Ok(())
    }

    pub fn into_run(
        self,
        mut error: Option<GuestError>,
        console_output: Vec<ConsoleEntry>,
    ) -> ScriptRun {
        let mut tests = self.done;
        if let Some((name, started)) = self.running {
            tests.push(TestRow {
                name,
                status: TestStatus::Failed,
                message: Some(
                    error
                        .as_ref()
                        .map_or("The test did not finish", |error| &error.message)
                        .to_owned(),
                ),
                actual: None,
                expected: None,
                duration_ms: words::millis(started.elapsed()),
            });
        }
        if tests.is_empty() && error.is_none() {
            let message = "The script registered no test: call `test(name, fn)`".to_owned();
            error = Some(unplaced(GuestError::STRUCTURE, message).into());
        }
        let passed = error.is_none() && tests.iter().all(|test| test.status == TestStatus::Passed);
        ScriptRun { passed, tests, console_output, error }
    }
}
