//! Opens, restarts and closes a session.

use std::time::Duration;

use toolvouch_core::analysis::lint;
use toolvouch_core::model::catalog::Catalog;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::verdict::Inventory;
use toolvouch_sandbox::WorkerKind;

use super::fixture_mistakes::not_listed;
use super::setup::{self, Resolved, Setup};
use super::state::Session;
use crate::connector::traits::Opened;
use crate::context::Context;
use crate::recorder::Recorder;

/// Why a further connection did not open.
pub struct ReconnectError {
    /// A revision had been agreed by then.
    pub has_agreed: bool,
    pub message: String,
}

impl Session {
    /// Records the steps before any call. Gives a session if calls can be made, even if a step
    /// failed.
    pub async fn open(recorder: &mut Recorder, resolved: Resolved) -> Option<Self> {
        let session = Self::take_steps(recorder, resolved).await;
        recorder.report_opening(session.as_ref().map(|session| &session.catalog));
        session
    }

    pub(super) async fn take_steps(recorder: &mut Recorder, resolved: Resolved) -> Option<Self> {
        let Setup { settings, scripts } = setup::record(recorder, resolved)?;
        if recorder.job.connector.fixtures.active().any(|fixture| fixture.test.is_some()) {
            recorder.javascript.warm_up(WorkerKind::Script);
        }
        recorder.begin(Step::Reachable);
        let Opened { connector, catalog } = settings.open(recorder).await?;
        review(recorder, &catalog);
        let session = Self { context: Context::clone(recorder), connector, catalog, scripts };
        if session.is_usable() {
            return Some(session);
        }
        session.close().await;
        None
    }

    /// Opens a further connection. Its steps and findings are dropped, since the first has shown
    /// them.
    pub async fn reconnect(first: &Recorder, context: Context) -> Result<Self, ReconnectError> {
        let resolved = setup::resolve(&context.job, &context.redactor);
        let mut recorder = first.for_reconnecting(context);
        match Self::open(&mut recorder, resolved).await {
            Some(session) if session.catalog.is_complete() => return Ok(session),
            Some(session) => session.close().await,
            None => {}
        }
        let failure = recorder.outcome_of_opening(Duration::ZERO).answer.err();
        Err(ReconnectError {
            has_agreed: recorder.identity.protocol_version.is_some(),
            message: failure.map(|failure| failure.message).unwrap_or_default(),
        })
    }

    /// Does nothing for JavaScript, which has a new process for each call.
    pub async fn restart(&mut self, recorder: &Recorder) -> Result<(), ReconnectError> {
        if let Some(client) = self.connector.mcp_client() {
            // First, since the server may have a lock or a port that its successor needs.
            client.disconnect().await;
            *self = Self::reconnect(recorder, self.context.clone()).await?;
        }
        Ok(())
    }

    /// Whether a server has exited since its last answer. Some do so only at their next message.
    pub async fn has_exited(&self) -> bool {
        let Some(client) = self.connector.mcp_client() else { return false };
        let failure = client.list(self.job.connector.timeout).await.failure;
        failure.is_some_and(|(_, error)| CallFailure::from(error).cause == Cause::Disconnected)
    }

    pub async fn close(self) {
        self.connector.close().await;
    }
}

/// The part of `tools_list` that is the same for every kind of connector.
fn review(recorder: &mut Recorder, catalog: &Catalog) {
    let job = recorder.job.clone();
    recorder.offers = if catalog.is_empty() { Inventory::Nothing } else { Inventory::Something };
    recorder.file(Step::ToolsList, lint::essentials(catalog));
    let mut unlisted = job
        .connector
        .fixtures
        .active()
        .filter(|fixture| fixture.must_be_listed())
        .filter_map(|fixture| Some((fixture, catalog.list_lacking(&fixture.request.target)?)));
    if let Some((fixture, list)) = unlisted.next()
        && let Some(listed) =
            recorder.get(Step::ToolsList).filter(|report| report.status == Status::Passed)
    {
        let (message, fix) = not_listed(&fixture.request.target, list);
        let report = StepReport::new(Step::ToolsList, Status::Failed, message).with_fix(fix);
        recorder.set(StepReport {
            location: fixture.location.clone(),
            duration_ms: listed.duration_ms,
            ..report
        });
    }
}
