//! One step: whether it can run, and which kind it is.

use std::time::Instant;

use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::Check;
use toolvouch_core::suite::{Action, Fixture, PlannedStep};
use toolvouch_core::{judge, words};

use super::attempt::Attempt;
use super::scope::{Missing, Scope};
use super::sessions::Sessions;
use super::state::{Current, Runner};
use super::tally::StepResult;
use crate::recorder::Activity;
use crate::session::fixture_mistakes::{self, not_listed};

pub const INTERRUPTED: &str = "The run was interrupted";
pub const CONNECTION_LOST: &str = "The connection to the server was lost";
const MAX_UNANSWERED_IN_A_ROW: usize = 3;

/// A fixture that is wrong, with its row.
pub type Mistake<'a> = (&'a Fixture, Check);

pub fn skipped(step: &PlannedStep<'_>, reason: &str) -> Check {
    judge::placed(step, Check { status: Status::Skipped, ..judge::not_run(step.fixture, reason) })
}

pub fn not_run(step: &PlannedStep<'_>, reason: &str) -> Check {
    match step.skip() {
        Some(reason) => skipped(step, reason),
        None => judge::placed(step, judge::not_run(step.fixture, reason)),
    }
}

pub fn failed(fixture: &Fixture, message: String, fix: impl Into<String>) -> Check {
    Check { status: Status::Failed, fix: Some(fix.into()), ..judge::not_run(fixture, message) }
}

pub fn rows_without_running(
    steps: &[PlannedStep<'_>],
    reason: &str,
    mistake: Option<Mistake<'_>>,
) -> Vec<Check> {
    let row = |step: &PlannedStep<'_>| match &mistake {
        Some((fixture, check)) if std::ptr::eq(*fixture, step.fixture) => {
            judge::placed(step, check.clone())
        }
        _ => not_run(step, reason),
    };
    steps.iter().map(row).collect()
}

/// Gives the scope the step's captures.
pub fn record_in(scope: &mut Scope, step: &PlannedStep<'_>, result: StepResult) -> Check {
    let reason = match result.check.status {
        Status::Skipped => Missing::Skipped,
        _ if result.may_have_effect => Missing::Unknown(result.check.label.clone()),
        _ => Missing::NotMade,
    };
    scope.update(step.fixture, result.captured, &reason);
    result.check
}

impl Runner<'_> {
    /// Looks before anything is created, since a mistyped cleanup could not remove it.
    pub fn first_mistake<'a>(&self, lists: &[&[PlannedStep<'a>]]) -> Option<Mistake<'a>> {
        let mut steps =
            lists.iter().flat_map(|steps| steps.iter()).filter(|step| step.skip().is_none());
        steps.find_map(|step| {
            let mut calls = step.fixture.with_members().filter(|call| call.is_call());
            let check = calls.find_map(|call| {
                if call.must_be_listed()
                    && let Some(check) = self.unlisted(call)
                {
                    return Some(check);
                }
                self.first.catalog.list_lacking(&call.request.target).is_none().then_some(())?;
                fixture_mistakes::first_in(&self.first, call)
                    .map(|(message, fix)| failed(call, message, fix))
            });
            Some((step.fixture, check?))
        })
    }

    /// `tools_list` has failed for this already.
    fn unlisted(&self, call: &Fixture) -> Option<Check> {
        let target = &call.request.target;
        let (message, fix) = not_listed(target, self.first.catalog.list_lacking(target)?);
        Some(Check { fix: Some(fix), ..judge::not_run(call, message) })
    }

    /// Why nothing but cleanup is run any more.
    pub fn obstacle(&self) -> Option<String> {
        if self.is_interrupted() {
            return Some(INTERRUPTED.to_owned());
        }
        let has_stopped = self.tally().unanswered_in_a_row >= MAX_UNANSWERED_IN_A_ROW;
        has_stopped.then(|| format!("{MAX_UNANSWERED_IN_A_ROW} calls in a row got no answer"))
    }

    /// For any step but one of cleanup.
    pub async fn run_step(&self, current: Current<'_>) -> StepResult {
        let step = &current.step;
        let mut result = match self.row_without_running(current).await {
            Some(check) => check.into(),
            None => tokio::select! {
                biased;
                result = self.perform(current) => result,
                () = self.given_up() => StepResult { may_have_effect: true, ..not_run(step, INTERRUPTED).into() },
            },
        };
        // The answers of a large table are not kept.
        result.outcome = None;
        self.count(&result.check);
        result
    }

    pub fn count(&self, check: &Check) {
        let mut tally = self.tally();
        tally.has_failed |= check.status == Status::Failed;
        tally.steps_done += 1;
        tally.recorder.notify(Activity::FixturesDone { done: tally.steps_done, total: self.total });
    }

    async fn row_without_running(
        &self,
        Current { step, scope, sessions }: Current<'_>,
    ) -> Option<Check> {
        let fixture = step.fixture;
        if let Some(reason) = step.skip() {
            return Some(skipped(&step, reason));
        }
        let mut calls = fixture.with_members().filter(|call| call.must_be_listed());
        if let Some(check) = calls.find_map(|call| self.unlisted(call)) {
            return Some(judge::placed(&step, check));
        }
        let has_failed = self.tally().has_failed;
        if has_failed && fixture.is_call() && sessions.is_lost(fixture.identity.as_deref()).await {
            return Some(not_run(&step, CONNECTION_LOST));
        }
        if let Some(reason) = self.obstacle() {
            return Some(not_run(&step, &reason));
        }
        Some(match scope.missing(fixture)? {
            (name, Missing::Skipped) => {
                skipped(&step, &format!("The step that captures `{name}` is skipped"))
            }
            (name, _) => not_run(&step, &format!("An earlier fixture did not capture `{name}`")),
        })
    }

    pub async fn perform(&self, current: Current<'_>) -> StepResult {
        let mut result = match &current.step.fixture.action {
            Action::Call => self.call(current).await,
            Action::Run { .. } => Box::pin(self.run_command(current)).await,
            Action::Restart => Box::pin(self.restart(current)).await,
            Action::Together { calls, successes } => {
                Box::pin(self.call_together(current, calls, *successes)).await
            }
        };
        result.check = judge::placed(&current.step, result.check);
        result
    }

    /// The identity's next step gets a new session. A server that `start` ran is started again if it
    /// has exited, and every session of it is then gone.
    pub async fn reconnect(&self, sessions: &Sessions, identity: Option<&str>) {
        let has_exited = self.first.environment.server.has_exited();
        let is_setups = identity.is_none() && std::ptr::eq(sessions, &self.shared);
        if (has_exited || is_setups) && !self.first.job.connector.fixtures.setup.is_empty() {
            self.tally().has_lost_setup = true;
        }
        if has_exited {
            sessions.close_all().await;
            self.shared.close_all().await;
        }
        sessions.close(identity).await;
    }

    async fn restart(&self, Current { step, sessions, .. }: Current<'_>) -> StepResult {
        let started = Instant::now();
        sessions.close_all().await;
        if self.first.connector.mcp_client().is_some_and(|client| client.transport() != "stdio") {
            self.shared.close_all().await;
            self.first.environment.server.stop().await;
        }
        let mut result = match sessions.get(&self.opener, None).await {
            Ok(_) => {
                Check { status: Status::Passed, ..judge::not_run(step.fixture, "started again") }
                    .into()
            }
            Err(failure) => {
                let mut tally = self.tally();
                tally.stderr = Some(tally.recorder.stderr());
                tally.judge(&self.first, step.fixture, Attempt::failed(failure), "")
            }
        };
        result.check.duration_ms = words::millis(started.elapsed());
        result
    }
}
