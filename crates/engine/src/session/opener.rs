//! Opens further sessions of a connector that is open already, as itself or as another identity.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use toolvouch_core::model::finding::Finding;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_mcp::ConnectionLog;

use super::setup;
use super::state::Session;
use crate::context::Context;
use crate::lock;
use crate::recorder::Recorder;

pub struct Opener {
    context: Context,
    connection_log: Arc<ConnectionLog>,
    /// By identity.
    contexts: Mutex<HashMap<Option<String>, Context>>,
    findings: Mutex<Vec<Finding>>,
}

impl Opener {
    pub fn new(first: &Recorder) -> Self {
        Self {
            context: Context::clone(first),
            connection_log: first.connection_log.clone(),
            contexts: Mutex::default(),
            findings: Mutex::default(),
        }
    }

    /// `None` is the connector's own identity. The session's catalog may be incomplete.
    pub async fn open(&self, identity: Option<&str>) -> Result<Session, CallFailure> {
        let first = &self.context;
        let context = lock(&self.contexts)
            .entry(identity.map(str::to_owned))
            .or_insert_with(|| {
                Context::new(first.job.as_identity(identity), &first.redactor, &first.javascript)
            })
            .clone();
        let resolved = setup::resolve(&context.job, &context.redactor);
        let mut recorder = Recorder::sharing(&self.connection_log, context);
        let session = Box::pin(Session::take_steps(&mut recorder, resolved)).await;
        self.keep_findings(recorder.findings());
        session.ok_or_else(|| failure_of(&recorder, identity))
    }

    pub fn has_opened(&self) -> bool {
        !lock(&self.contexts).is_empty()
    }

    /// What the openings found, which the first session may have found too.
    pub fn take_findings(&self) -> Vec<Finding> {
        std::mem::take(&mut lock(&self.findings))
    }

    fn keep_findings(&self, found: &[Finding]) {
        let mut kept = lock(&self.findings);
        for finding in found {
            if kept.iter().all(|earlier| earlier.message != finding.message) {
                kept.push(finding.clone());
            }
        }
    }
}

fn failure_of(recorder: &Recorder, identity: Option<&str>) -> CallFailure {
    let cause = recorder
        .outcome_of_opening(Duration::ZERO)
        .answer
        .err()
        .map_or(Cause::Unusable, |failure| failure.cause);
    let step = recorder.first_problem();
    let whose = identity
        .map_or("A new session".to_owned(), |identity| format!("The session of `{identity}`"));
    let message = format!(
        "{whose} did not open. {}",
        step.map_or("The connection was closed", |step| &step.message)
    );
    let fix = match step.and_then(|step| step.fix.clone()) {
        _ if cause == Cause::Unauthorized && identity == Some(toolvouch_core::suite::ANONYMOUS) => {
            "If the server should refuse this, write `expect_status: 401`.".to_owned()
        }
        fix => fix.unwrap_or_default(),
    };
    let refusal = recorder.open_failure.as_ref();
    CallFailure {
        http_status: refusal.and_then(|failure| failure.http_status),
        retry_after: refusal.and_then(|failure| failure.retry_after),
        ..CallFailure::new(cause, message, fix)
    }
}
