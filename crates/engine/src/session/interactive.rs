//! A session for a user's direct calls, whose answers are shown and not checked.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};
use toolvouch_core::model::call_log::CallLog;
use toolvouch_core::model::catalog::{Catalog, Kind};
use toolvouch_core::model::finding::Finding;
use toolvouch_core::model::outcome::{Answer, Outcome, Stage};
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::unflagged_error;
use toolvouch_core::redact::{Redacted, Reply};
use toolvouch_core::suite::{CallRequest, ExpectError, Fixture};
use toolvouch_core::{judge, words};

use super::calls::Purpose;
use super::fixture_mistakes::{self, not_listed};
use super::setup;
use super::state::Session;
use crate::context::Context;
use crate::javascript::internal_failure;
use crate::lock;
use crate::recorder::{Activity, Recorder};
use crate::sink::{Report, Sink};

pub struct InteractiveSession {
    pub(super) recorder: Mutex<Recorder>,
    pub(super) session: Session,
}

/// A call to JavaScript, as the code itself ended it.
pub struct JavaScriptReply {
    /// What it returned, even if that is a refusal.
    pub returned: Option<Reply>,
    pub log: Redacted<CallLog>,
    pub stage: Stage,
}

pub struct CallReply {
    /// The result, or the JSON-RPC error object.
    pub reply: Reply,
    pub is_json_rpc_error: bool,
    pub is_refusal: bool,
    /// A refusal that `expect_error: true` accepts with no other assertion.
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

impl InteractiveSession {
    /// `first_call` is the call that it is opened for, which is logged as failed if it does not
    /// open.
    pub async fn open(
        context: Context,
        first_call: Option<&CallRequest>,
        on_progress: impl Fn(Redacted<String>) + Send + Sync + 'static,
    ) -> Result<Self, Box<Redacted<ConnectorReport>>> {
        let started = Instant::now();
        let on_activity = move |activity| {
            if let Activity::Progress(text) = activity {
                on_progress(text);
            }
        };
        let mut recorder = Recorder::new(context.clone(), Arc::new(on_activity));
        let Context { job, redactor, .. } = &context;
        if let Some(session) = Session::open(&mut recorder, setup::resolve(job, redactor)).await {
            return Ok(Self { recorder: recorder.into(), session });
        }
        if let Some((sink, request)) = job.sink.as_ref().zip(first_call) {
            let outcome = recorder.outcome_of_opening(started.elapsed());
            sink(Report::Call(Box::new(log_of(&context, request, &outcome)), None));
        }
        Err(Box::new(redactor.redact(recorder.report())))
    }

    pub fn catalog(&self) -> &Catalog {
        &self.session.catalog
    }

    /// The lists, with who sent them.
    pub fn describe(&self) -> Reply {
        self.describe_with(self.catalog())
    }

    pub(super) fn describe_with(&self, catalog: &Catalog) -> Reply {
        let identity = lock(&self.recorder).identity.clone();
        let mut described = serde_json::Map::new();
        described.insert("connector".into(), self.session.job.connector.name.as_str().into());
        described.insert("protocolVersion".into(), identity.protocol_version.clone().into());
        described.insert("transport".into(), identity.transport.clone().into());
        described.insert("serverInfo".into(), self.session.connector.server_info());
        described.extend(catalog.to_json());
        self.session.redactor.reply(&Value::Object(described))
    }

    /// The `tools_list` step, if a list broke off.
    pub fn listing_failure(&self) -> Option<Redacted<StepReport>> {
        lock(&self.recorder)
            .get(Step::ToolsList)
            .filter(|_| !self.catalog().is_complete())
            .map(|report| self.session.redactor.redact(report.clone()))
    }

    /// The message and the fix, if a fixture with this call would fail before it is made.
    pub fn mistake_in(&self, fixture: &Fixture) -> Option<(String, String)> {
        fixture_mistakes::first_in(&self.session, fixture)
    }

    /// `script` is a test script to run on the answer.
    pub async fn call(
        &self,
        request: &CallRequest,
        script: Option<&str>,
    ) -> Result<CallReply, Box<Redacted<StepReport>>> {
        self.call_with(request, script, self.catalog(), self.session.job.sink.as_ref()).await
    }

    pub(super) async fn call_with(
        &self,
        request: &CallRequest,
        script: Option<&str>,
        catalog: &Catalog,
        sink: Option<&Sink>,
    ) -> Result<CallReply, Box<Redacted<StepReport>>> {
        let redactor = self.session.redactor.clone();
        if let Some(list) = catalog.list_lacking(&request.target) {
            let (message, fix) = not_listed(&request.target, list);
            return Err(Box::new(
                redactor.redact(
                    StepReport::new(Step::ToolsList, Status::Failed, message).with_fix(fix),
                ),
            ));
        }
        let target = &request.target;
        let tool = catalog.tools.get(&target.name).filter(|_| target.kind == Kind::Tool);
        let outcome = self.session.call_with(request, Purpose::Normal, tool, sink).await;
        let script = match script {
            Some(script) => self.session.run_script(script, &outcome, &json!({})).await.transpose(),
            None => Ok(None),
        };
        let mut recorder = lock(&self.recorder);
        let script = script.map_err(|error| {
            redactor.redact(recorder.failure(Step::FixtureCall, &internal_failure(&error)))
        })?;
        let expecting =
            Fixture { expect_error: ExpectError::Refusal, ..Fixture::new(request.clone()) };
        let is_fair_refusal = judge::is_as_declared(&expecting, &outcome, &self.session.job.rules)
            && outcome.blocked_request.is_none();
        let is_unflagged_error = outcome.answer.as_ref().is_ok_and(unflagged_error::is_in);
        let is_invalid = recorder.file(Step::SmokeCall, outcome.observations).is_some();
        let of_connection = recorder.connection_log.take_observations();
        recorder.file(Step::SmokeCall, of_connection);
        let answer = outcome
            .answer
            .map_err(|failure| redactor.redact(recorder.failure(Step::SmokeCall, &failure)))?;
        Ok(CallReply {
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
        self.session.connector.exports().unwrap_or_default()
    }

    /// For an npm tool that could not be made, what a call would come to.
    pub fn load_failure(&self, request: &CallRequest) -> Option<JavaScriptReply> {
        let outcome = self.session.connector.load_failure(&request.target.name)?;
        Some(self.javascript_reply(request, &outcome))
    }

    pub async fn call_javascript(&self, request: &CallRequest) -> JavaScriptReply {
        self.javascript_reply(request, &self.session.call(request, Purpose::Normal).await)
    }

    fn javascript_reply(&self, request: &CallRequest, outcome: &Outcome) -> JavaScriptReply {
        let returned = outcome.guest.as_ref().and_then(|guest| guest.result.as_ref().ok());
        JavaScriptReply {
            returned: returned.map(|value| self.session.redactor.reply(value)),
            log: log_of(&self.session, request, outcome),
            stage: outcome.stage,
        }
    }

    /// What has gone over the wire so far, if its job keeps that.
    pub fn take_transcript(&self) -> Redacted<Vec<Value>> {
        self.session.redactor.redact(lock(&self.recorder).connection_log.take_transcript())
    }

    /// Ends the connection, and gives what was found on the way.
    pub async fn close(self) -> Redacted<Vec<Finding>> {
        let context = self.session.context.clone();
        self.session.close().await;
        context.environment.server.stop().await;
        context.redactor.redact(lock(&self.recorder).take_findings())
    }
}

fn log_of(context: &Context, request: &CallRequest, outcome: &Outcome) -> Redacted<CallLog> {
    let params = request.args.clone().into();
    CallLog::of(&request.target, &params, outcome, &context.job.rules, &context.redactor)
}
