//! The one executor. Every call goes through it, whoever asked, and comes out as an `Outcome`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use toolvouch_core::catalog::Catalog;
use toolvouch_core::execution::ScriptRun;
use toolvouch_core::log::CallLog;
use toolvouch_core::outcome::Outcome;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{Code, Fixture};
use toolvouch_core::{judge, words};

use crate::javascript::{CodeTool, InternalError, JavaScript};
use crate::job::CallSink;
use crate::server::Server;

/// An open connector with its lists.
pub struct Executor<'a> {
    pub backend: Backend,
    pub catalog: Catalog,
    pub default_timeout: Duration,
    pub javascript: &'a JavaScript,
    /// The text of each `test_file`.
    pub scripts: HashMap<PathBuf, String>,
    pub log: Option<(&'a CallSink, &'a Arc<Redactor>)>,
}

pub enum Backend {
    Server(Box<Server>),
    Code(Box<CodeTool>),
}

impl Executor<'_> {
    pub async fn execute(&self, fixture: &Fixture) -> Outcome {
        let timeout = fixture.timeout.unwrap_or(self.default_timeout);
        let outcome = match &self.backend {
            Backend::Server(server) => server.call(&self.catalog, fixture, timeout).await,
            Backend::Code(tool) => tool.call(self.javascript, fixture, timeout).await,
        };
        if let Some((sink, redactor)) = self.log {
            // The redactor must know the secrets that this answer gives away before it sees the answer.
            outcome.answer.iter().for_each(|answer| drop(judge::capture(fixture, answer, redactor)));
            sink(CallLog::of(&fixture.target, &fixture.args.clone().into(), &outcome, redactor));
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
            Backend::Code(_) => true,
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
