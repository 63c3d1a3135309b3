//! The one executor. Every call goes through it, whoever asked, and comes out as an `Outcome`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use toolvouch_core::catalog::{Catalog, Kind};
use toolvouch_core::execution::ScriptRun;

use toolvouch_core::outcome::{Answer, Outcome};
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{Code, Fixture};
use toolvouch_core::words;

use crate::javascript::{CodeTool, InternalError, JavaScript, NpmTools};
use crate::server::Server;
use crate::{Job, Report};

/// An open connector with its lists.
pub struct Executor<'a> {
    pub backend: Backend,
    pub catalog: Catalog,
    pub default_timeout: Duration,
    pub javascript: &'a JavaScript,
    /// The text of each `test_file`.
    pub scripts: HashMap<PathBuf, String>,
    pub job: &'a Job,
    pub redactor: &'a Arc<Redactor>,
}

pub enum Backend {
    Server(Box<Server>),
    Code(Box<CodeTool>),
    Npm(Box<NpmTools>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Work,
    /// It undoes what a check did. It is logged, but says nothing about health.
    Cleanup,
}

impl Executor<'_> {
    pub async fn execute(&self, fixture: &Fixture) -> Outcome {
        self.execute_for(fixture, Purpose::Work).await
    }

    pub async fn execute_for(&self, fixture: &Fixture, purpose: Purpose) -> Outcome {
        let timeout = fixture.timeout.unwrap_or(self.default_timeout);
        let mut outcome = match &self.backend {
            Backend::Server(server) => server.call(self.javascript, &self.catalog, fixture, timeout).await,
            Backend::Code(tool) => tool.call(self.javascript, fixture, timeout).await,
            Backend::Npm(tools) => {
                Box::pin(tools.call(self.javascript, fixture, timeout, &self.job.rules)).await
            }
        };
        if fixture.target.kind == Kind::Tool && outcome.answer.as_ref().is_ok_and(Answer::is_refusal) {
            outcome.given = Some(fixture.args.clone());
        }
        if let Some(sink) = &self.job.sink {
            sink(Report::of_call(fixture, purpose, &outcome, &self.job.rules, self.redactor));
        }
        outcome
    }

    /// Runs the fixture's test script, if it has one and there is an answer to give it.
    pub async fn test(
        &self,
        fixture: &Fixture,
        outcome: &Outcome,
    ) -> Option<Result<ScriptRun, InternalError>> {
        let script = match fixture.test.as_ref()? {
            Code::Inline(script) => script,
            Code::File(path) => &self.scripts[path],
        };
        Some(
            self.javascript
                .test_answer(script, outcome.answer.as_ref().ok()?, words::millis(outcome.duration))
                .await,
        )
    }

    pub fn is_usable(&self) -> bool {
        match &self.backend {
            Backend::Server(server) => server.client.is_usable(),
            Backend::Code(_) | Backend::Npm(_) => true,
        }
    }

    pub async fn close(self) {
        if let Backend::Server(server) = self.backend {
            server.client.close().await;
        }
    }
}

/// Repeats `attempt` while it fails in a way that may pass. Also returns how often it had to.
pub async fn with_retries<T, Attempt: Future<Output = T>>(
    retries: usize,
    attempt: impl Fn() -> Attempt,
    is_transient: impl Fn(&T) -> bool,
) -> (T, usize) {
    const FIRST_PAUSE: Duration = Duration::from_millis(250);
    const LONGEST_PAUSE: Duration = Duration::from_secs(4);
    let mut retried = 0;
    loop {
        let result = attempt().await;
        if retried == retries || !is_transient(&result) {
            return (result, retried);
        }
        tokio::time::sleep((FIRST_PAUSE * (1 << retried)).min(LONGEST_PAUSE)).await;
        retried += 1;
    }
}
