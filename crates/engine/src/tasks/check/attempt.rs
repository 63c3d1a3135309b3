//! One fixture's call, with its retries and its script.

use toolvouch_core::judge;
use toolvouch_core::model::execution::ScriptRun;
use toolvouch_core::model::outcome::Outcome;
use toolvouch_core::suite::{Code, ExpectError, Fixture};
use toolvouch_sandbox::InternalError;

use crate::retry::{Retry, with_retries};
use crate::session::Session;

pub struct Attempt {
    pub outcome: Outcome,
    pub retried: usize,
    pub script: Option<Result<ScriptRun, InternalError>>,
    /// The server answered, and then exited.
    pub has_ended_server: bool,
}

/// A `test_file` has been replaced by its text.
pub async fn attempt(session: &Session, fixture: &Fixture) -> Attempt {
    let should_retry =
        |outcome: &Outcome| match judge::is_worth_retrying(fixture, outcome, &session.job.rules) {
            true => {
                Retry::Yes(outcome.answer.as_ref().err().and_then(|failure| failure.retry_after))
            }
            false => Retry::No,
        };
    let retries = session.job.connector.retries;
    let timeout = session.timeout_of(&fixture.request);
    let (outcome, retried) =
        with_retries(retries, timeout, || session.call_fixture(fixture), should_retry).await;
    // Such a fixture asks only that the tool survives its arguments.
    let has_ended_server = fixture.expect_error == ExpectError::Optional
        && outcome.answer.is_ok()
        && Box::pin(session.has_exited()).await;
    let script = match &fixture.test {
        Some(Code::Inline(script)) => session.run_script(script, &outcome).await,
        _ => None,
    };
    Attempt { outcome, retried, script, has_ended_server }
}
