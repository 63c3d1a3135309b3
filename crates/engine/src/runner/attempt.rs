//! One try of a fixture's call, with its retries, its pages and its script.

use std::time::Duration;

use serde_json::Value;
use toolvouch_core::judge::{self, CheckResult};
use toolvouch_core::model::execution::ScriptRun;
use toolvouch_core::model::outcome::{CallFailure, Outcome};
use toolvouch_core::suite::{Code, ExpectError, Fixture};
use toolvouch_sandbox::InternalError;

use crate::javascript::schemas;
use crate::retry::{Retry, with_retries};
use crate::session::{Purpose, Session};

pub struct Attempt {
    pub outcome: Outcome,
    pub retried: usize,
    pub script: Option<Result<ScriptRun, InternalError>>,
    /// The server answered, and then exited.
    pub has_ended_server: bool,
    /// Of the expectations that the answer alone does not decide.
    pub results: Vec<CheckResult>,
    /// There is no answer to judge, since `results` has a fault of the tool's paging.
    pub has_broken_off: bool,
}

impl Attempt {
    pub fn of(outcome: Outcome) -> Self {
        Self {
            outcome,
            retried: 0,
            script: None,
            has_ended_server: false,
            results: Vec::new(),
            has_broken_off: false,
        }
    }

    pub fn failed(failure: CallFailure) -> Self {
        Self::of(Outcome::new(Duration::ZERO, Err(failure)))
    }

    pub async fn call(session: &Session, fixture: &Fixture, purpose: Purpose) -> Self {
        let should_retry = |outcome: &Outcome| match judge::is_worth_retrying(
            fixture,
            outcome,
            &session.job.rules,
        ) {
            true => {
                Retry::Yes(outcome.answer.as_ref().err().and_then(|failure| failure.retry_after))
            }
            false => Retry::No,
        };
        let retries = session.job.connector.retries;
        let timeout = session.timeout_of(&fixture.request);
        let (outcome, retried) = with_retries(
            retries,
            timeout,
            || session.call_fixture_for(fixture, purpose),
            should_retry,
        )
        .await;
        // Such a fixture asks only that the tool survives its arguments.
        let has_ended_server = fixture.expect_error == ExpectError::Optional
            && outcome.answer.is_ok()
            && Box::pin(session.has_exited()).await;
        Self { retried, has_ended_server, ..Self::of(outcome) }
    }

    /// Runs the fixture's script and schemas on the answer. A `test_file` has been replaced by its
    /// text.
    pub async fn examine(&mut self, session: &Session, fixture: &Fixture, vars: &Value) {
        let Some(answer) = self.outcome.answer.as_ref().ok().filter(|_| !self.has_broken_off)
        else {
            return;
        };
        if let Some(Code::Inline(script)) = &fixture.test {
            self.script = session.run_script(script, &self.outcome, vars).await;
        }
        for expectation in judge::schema_expectations(fixture, answer) {
            let validated =
                schemas::find_breach(&session.javascript, expectation.schema, &expectation.value);
            self.results.push(expectation.result(Box::pin(validated).await));
        }
    }
}
