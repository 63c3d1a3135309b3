//! Someone's own look at a connector, or own call: the same opening and executor as a run, with no judging.

use serde_json::Value;
use toolvouch_core::catalog::Catalog;
use toolvouch_core::finding::Finding;
use toolvouch_core::outcome::Answer;
use toolvouch_core::redact::{Redacted, Redactor, Reply};
use toolvouch_core::run::{ConnectorReport, StepReport};
use toolvouch_core::suite::Fixture;
use toolvouch_core::verdict::{Status, Step};
use toolvouch_core::words;
use toolvouch_mcp::Witness;

use crate::Job;
use crate::executor::Executor;
use crate::opening::{self, not_listed};
use crate::record::Record;

pub struct Session<'a> {
    record: Record<'a>,
    executor: Executor,
}

pub struct DirectReply {
    /// The result, or the JSON-RPC error object.
    pub reply: Reply,
    pub is_json_rpc_error: bool,
    pub is_refusal: bool,
    /// The result breaks the protocol or its own schema.
    pub is_invalid: bool,
    pub duration_ms: u64,
}

impl<'a> Session<'a> {
    pub async fn open(job: &'a Job, redactor: &'a Redactor) -> Result<Self, Box<Redacted<ConnectorReport>>> {
        let mut record = Record::new(&job.connector, redactor, Witness::default());
        match opening::open(&mut record, job.resolve(redactor), |_| {}).await {
            Some(executor) => Ok(Self { record, executor }),
            None => Err(Box::new(redactor.redact(record.report()))),
        }
    }

    pub fn catalog(&self) -> &Catalog {
        &self.executor.catalog
    }

    /// The lists, with who sent them.
    pub fn describe(&self) -> Reply {
        let client = &self.executor.client;
        let mut described = serde_json::Map::new();
        described.insert("connector".into(), self.record.connector.name.as_str().into());
        described.insert("protocolVersion".into(), client.revision().name().into());
        described.insert("transport".into(), client.transport().into());
        described.insert("serverInfo".into(), client.server_info().clone());
        described.extend(self.catalog().to_json());
        self.record.redactor.reply(&Value::Object(described))
    }

    /// The `tools_list` step, if a list broke off.
    pub fn listing_failure(&self) -> Option<Redacted<StepReport>> {
        let is_incomplete = self.catalog().lists().iter().any(|(_, list)| list.incomplete);
        self.record
            .get(Step::ToolsList)
            .filter(|_| is_incomplete)
            .map(|report| self.record.redactor.redact(report.clone()))
    }

    pub async fn call(&mut self, fixture: &Fixture) -> Result<DirectReply, Box<Redacted<StepReport>>> {
        let redactor = self.record.redactor;
        if let Some(list) = self.catalog().list_lacking(&fixture.target) {
            let (message, fix) = not_listed(&fixture.target, list);
            return Err(Box::new(
                redactor.redact(StepReport::new(Step::ToolsList, Status::Failed, message).with_fix(fix)),
            ));
        }
        let outcome = self.executor.execute(fixture).await;
        let is_invalid = self.record.file(Step::SmokeCall, outcome.observations).is_some();
        self.record.file(Step::SmokeCall, self.record.witness.take_observations());
        let answer = outcome
            .answer
            .map_err(|no_answer| redactor.redact(self.record.failure(Step::SmokeCall, &no_answer)))?;
        Ok(DirectReply {
            reply: redactor.reply(answer.raw()),
            is_json_rpc_error: matches!(answer, Answer::Error(_)),
            is_refusal: answer.is_refusal(),
            is_invalid,
            duration_ms: words::millis(outcome.duration),
        })
    }

    /// Ends the connection, and gives what was found on the way.
    pub async fn close(self) -> Redacted<Vec<Finding>> {
        self.executor.client.close().await;
        self.record.redactor.redact(self.record.findings().to_vec())
    }
}
