//! Someone's own look at a connector, or own call: the same opening and executor as a run, with no judging.

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value, json};
use toolvouch_core::model::call_log::CallLog;
use toolvouch_core::model::catalog::Catalog;
use toolvouch_core::model::finding::Finding;
use toolvouch_core::model::outcome::{Answer, Outcome, Stage};
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::unflagged_error;
use toolvouch_core::redact::{Redacted, Redactor, Reply};
use toolvouch_core::suite::{ExpectError, Fixture};
use toolvouch_core::{judge, words};
use toolvouch_mcp::ConnectionLog;

use crate::executor::{Backend, Executor};
use crate::javascript::{JavaScript, NpmTools, internal_failure};
use crate::opening::{self, not_listed};
use crate::record::Record;
use crate::{Job, Report, mistakes};

pub struct Session<'a> {
    record: Record<'a>,
    pub(crate) executor: Executor<'a>,
}

/// A call to JavaScript, as the code itself ended it.
pub struct Tried {
    /// What it returned, even if that is a refusal.
    pub returned: Option<Reply>,
    pub log: Redacted<CallLog>,
    pub stage: Stage,
}

pub struct DirectReply {
    /// The result, or the JSON-RPC error object.
    pub reply: Reply,
    pub is_json_rpc_error: bool,
    pub is_refusal: bool,
    /// It is a refusal that `expect_error` accepts with no more said.
    pub is_fair_refusal: bool,
    /// It is plainly an error, though it has no `isError`.
    pub is_unflagged_error: bool,
    /// The result breaks the protocol or its own schema.
    pub is_invalid: bool,
    pub duration_ms: u64,
    /// A JavaScript tool's console entries.
    pub console: Reply,
    /// `{passed, tests, consoleOutput, error?}`, if the call has a test script.
    pub script: Option<Reply>,
}

impl<'a> Session<'a> {
    /// `purpose` is the call that it is opened for, which is logged as failed if it does not open.
    pub async fn open(
        job: &'a Job,
        purpose: Option<&Fixture>,
        redactor: &'a Arc<Redactor>,
        javascript: &'a JavaScript,
        on_progress: impl Fn(Redacted<String>) + Send + Sync + 'static,
    ) -> Result<Self, Box<Redacted<ConnectorReport>>> {
        let own = redactor.clone();
        let started = Instant::now();
        let connection_log = ConnectionLog::new(job.keeps_transcript, move |progress| {
            on_progress(crate::run::describe(&progress, &own))
        });
        let mut record = Record::new(job, redactor, connection_log);
        match opening::open(&mut record, job.resolve(redactor), javascript, |_| {}).await {
            Some(executor) => Ok(Self { record, executor }),
            None => {
                if let Some((sink, fixture)) = job.sink.as_ref().zip(purpose) {
                    let outcome = record.outcome_of_opening(started.elapsed());
                    let log = CallLog::of(
                        &fixture.target,
                        &fixture.args.clone().into(),
                        &outcome,
                        &job.rules,
                        redactor,
                    );
                    sink(Report::Call(Box::new(log), None));
                }
                Err(Box::new(redactor.redact(record.report())))
            }
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.executor.catalog
    }

    /// The lists, with who sent them.
    pub fn describe(&self) -> Reply {
        let identity = &self.record.identity;
        let mut described = serde_json::Map::new();
        described.insert("connector".into(), self.record.connector.name.as_str().into());
        described.insert("protocolVersion".into(), identity.protocol_version.clone().into());
        described.insert("transport".into(), identity.transport.clone().into());
        let server_info = match &self.executor.backend {
            Backend::Server(server) => server.client.server_info().clone(),
            Backend::Code(_) => Value::Null,
            Backend::Npm(tools) => {
                json!({ "name": tools.package.manifest().name, "version": tools.package.manifest().version })
            }
        };
        described.insert("serverInfo".into(), server_info);
        described.extend(self.catalog().to_json());
        self.record.redactor.reply(&Value::Object(described))
    }

    /// The `tools_list` step, if a list broke off.
    pub fn listing_failure(&self) -> Option<Redacted<StepReport>> {
        self.record
            .get(Step::ToolsList)
            .filter(|_| !self.catalog().is_complete())
            .map(|report| self.record.redactor.redact(report.clone()))
    }

    /// The message and the fix, if a fixture with this call would fail before it is made.
    pub fn mistake_in(&self, fixture: &Fixture) -> Option<(String, String)> {
        mistakes::first_in(&self.executor, fixture)
    }

    pub async fn call(
        &mut self,
        fixture: &Fixture,
    ) -> Result<DirectReply, Box<Redacted<StepReport>>> {
        let redactor = self.record.redactor;
        if let Some(list) = self.catalog().list_lacking(&fixture.target) {
            let (message, fix) = not_listed(&fixture.target, list);
            return Err(Box::new(
                redactor.redact(
                    StepReport::new(Step::ToolsList, Status::Failed, message).with_fix(fix),
                ),
            ));
        }
        let outcome = self.executor.execute(fixture).await;
        let script = self.executor.test(fixture, &outcome).await.transpose();
        let script = script.map_err(|error| {
            redactor.redact(self.record.failure(Step::FixtureCall, &internal_failure(&error)))
        })?;
        let expecting = Fixture { expect_error: ExpectError::Refusal, ..fixture.clone() };
        let is_fair_refusal = judge::is_as_declared(&expecting, &outcome, &self.executor.job.rules)
            && outcome.blocked_request.is_none();
        let is_unflagged_error = outcome.answer.as_ref().is_ok_and(unflagged_error::is_in);
        let is_invalid = self.record.file(Step::SmokeCall, outcome.observations).is_some();
        self.record.file(Step::SmokeCall, self.record.connection_log.take_observations());
        let answer = outcome.answer.map_err(|no_answer| {
            redactor.redact(self.record.failure(Step::SmokeCall, &no_answer))
        })?;
        Ok(DirectReply {
            reply: redactor.reply(answer.raw()),
            is_json_rpc_error: matches!(answer, Answer::Error(_)),
            is_refusal: answer.is_refusal(),
            is_fair_refusal,
            is_unflagged_error,
            is_invalid,
            duration_ms: words::millis(outcome.duration),
            console: redactor.reply(&json!(outcome.console)),
            script: script.map(|run| redactor.reply(&json!(run))),
        })
    }

    /// An npm package's exports, tools or not.
    pub fn exports(&self) -> &[String] {
        match &self.executor.backend {
            Backend::Npm(tools) => &tools.description.exports,
            _ => &[],
        }
    }

    /// For an npm tool that could not be made, what a call would come to.
    pub fn defect_of(&self, fixture: &Fixture) -> Option<Tried> {
        let Backend::Npm(tools) = &self.executor.backend else { return None };
        Some(self.tried(fixture, &NpmTools::failure_of(tools.tool(&fixture.target.name)?)?))
    }

    pub async fn try_call(&self, fixture: &Fixture) -> Tried {
        self.tried(fixture, &self.executor.execute(fixture).await)
    }

    fn tried(&self, fixture: &Fixture, outcome: &Outcome) -> Tried {
        let redactor = self.record.redactor;
        let returned = outcome.guest.as_ref().and_then(|guest| guest.result.as_ref().ok());
        let log = CallLog::of(
            &fixture.target,
            &fixture.args.clone().into(),
            outcome,
            &self.record.job.rules,
            redactor,
        );
        Tried { returned: returned.map(|value| redactor.reply(value)), log, stage: outcome.stage }
    }

    /// What has gone over the wire so far, if its job keeps that.
    pub fn take_transcript(&self) -> Redacted<Vec<Value>> {
        self.record.redactor.redact(self.record.connection_log.take_transcript())
    }

    /// Ends the connection, and gives what was found on the way.
    pub async fn close(self) -> Redacted<Vec<Finding>> {
        self.executor.close().await;
        self.record.redactor.redact(self.record.findings().to_vec())
    }
}
