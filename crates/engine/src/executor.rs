//! The one executor. Every call goes through it, whoever asked, and comes out as an `Outcome`.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use toolvouch_core::credentials::is_secret_setting;
use toolvouch_core::model::catalog::{Catalog, Kind};
use toolvouch_core::model::execution::ScriptRun;
use toolvouch_core::model::outcome::{Answer, Arguments, CallFailure, Cause, Outcome};
use toolvouch_core::redact::Redactor;
use toolvouch_core::schema::parameters::declared;
use toolvouch_core::suite::{Code, ExpectError, Fixture};
use toolvouch_core::words;

use crate::explore::guessing;
use crate::javascript::{CodeTool, InternalError, JavaScript, NpmTools, placeholder_secret};
use crate::server::Server;
use crate::{Job, Report, schemas};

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
    /// Its network is closed, so it says something about health only if it makes no request.
    Offline,
}

impl Executor<'_> {
    pub async fn execute(&self, fixture: &Fixture) -> Outcome {
        self.execute_for(fixture, Purpose::Work).await
    }

    pub async fn execute_for(&self, fixture: &Fixture, purpose: Purpose) -> Outcome {
        let timeout = fixture.timeout.unwrap_or(self.default_timeout);
        let mut outcome = match &self.backend {
            Backend::Server(server) => {
                server.call(self.javascript, &self.catalog, fixture, timeout).await
            }
            Backend::Code(tool) => tool.call(self.javascript, fixture, timeout).await,
            Backend::Npm(tools) => {
                Box::pin(tools.call(self.javascript, fixture, timeout, &self.job.rules)).await
            }
        };
        if fixture.target.kind == Kind::Tool
            && outcome.answer.as_ref().is_ok_and(Answer::is_refusal)
        {
            Box::pin(self.note_arguments(fixture, &mut outcome)).await;
        }
        if let Some(sink) = &self.job.sink {
            sink(Report::of_call(fixture, purpose, &outcome, &self.job.rules, self.redactor));
        }
        outcome
    }

    /// Adds what is known of the arguments that a tool refused, which says more than its words do.
    async fn note_arguments(&self, fixture: &Fixture, outcome: &mut Outcome) {
        let name = &fixture.target.name;
        let schema = match &self.backend {
            Backend::Server(_) => {
                self.catalog.tools.get(name).and_then(|tool| tool.get("inputSchema"))
            }
            Backend::Code(tool) => tool.parameters.as_ref().map(|(schema, _)| schema),
            Backend::Npm(tools) => tools.tool(name).and_then(|tool| tool.input_schema.as_ref()),
        };
        outcome.given = Some(fixture.args.clone());
        outcome.parameters = schema.and_then(declared::names);
        let claim = match fixture.expect_error {
            _ if outcome.arguments == Arguments::Rejected || !fixture.is_live() => return,
            ExpectError::No if fixture.is_known_good => Arguments::KnownGood,
            ExpectError::No if fixture.args.is_empty() && schema.is_some() => Arguments::NoneNeeded,
            _ => return,
        };
        outcome.arguments = match schema {
            Some(schema)
                if schemas::is_breached(self.javascript, schema, &fixture.args.clone().into())
                    .await =>
            {
                // A caller who gives nothing to a tool that needs something may still have met a bug.
                if claim == Arguments::KnownGood { Arguments::Unfit } else { return }
            }
            _ => claim,
        };
    }

    /// Knows the secrets that must not come out of a call.
    pub fn given_secrets(&self, fixture: &Fixture) -> Arc<Redactor> {
        const MIN_UNNAMED_SECRET_BYTES: usize = 12;
        if matches!(self.backend, Backend::Server(_)) {
            return self.redactor.clone();
        }
        let secrets = Redactor::default();
        let generated =
            fixture.mock_keys.iter().map(|name| (name.clone(), placeholder_secret(name)));
        for (name, value) in guessing::secrets_of(&self.backend).into_iter().chain(generated) {
            // JavaScript's `secrets` also hold its plain settings, which it may well repeat.
            if is_secret_setting(&name)
                || value.len() >= MIN_UNNAMED_SECRET_BYTES && !value.contains(['/', ' '])
            {
                secrets.add_secret(&value);
            }
        }
        secrets.into()
    }

    /// Whether a server has gone since its last answer. Some go only at their next message.
    pub async fn has_gone(&self) -> bool {
        let Backend::Server(server) = &self.backend else { return false };
        let failure = server.client.list(self.default_timeout).await.failure;
        failure.is_some_and(|(_, error)| CallFailure::from(error).cause == Cause::Disconnected)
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
