//! `cleanup`: runs however the steps before it ended, and says what may be left behind.

use toolvouch_core::analysis::classify;
use toolvouch_core::judge;
use toolvouch_core::model::outcome::{Cause, Outcome};
use toolvouch_core::model::pending_cleanup::PendingCleanup;
use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::Check;
use toolvouch_core::model::unflagged_error;
use toolvouch_core::suite::{ExpectError, PlannedStep};

use super::scope::{Missing, Scope};
use super::sessions::Sessions;
use super::state::{Current, Runner};
use super::step::{record_in, skipped};
use super::tally::StepResult;
use crate::javascript::schemas;
use crate::recorder::Activity;

impl Runner<'_> {
    /// Tells whoever may have to stop this run what its cleanup would call now.
    pub fn announce(&self, cleanup: &[PlannedStep<'_>], scope: &Scope) {
        let steps = cleanup.iter().filter(|step| step.skip().is_none());
        self.publish(cleanup, steps.map(|step| call_line(step, scope)).collect(), false);
    }

    fn publish(&self, cleanup: &[PlannedStep<'_>], calls: Vec<String>, is_finished: bool) {
        let Some(first) = cleanup.first() else { return };
        let pending = PendingCleanup {
            scenario: first.within.map(|scenario| scenario.name()),
            calls,
            is_finished,
        };
        let mut tally = self.tally();
        tally.recorder.notify(Activity::Cleanup(pending.clone()));
        tally.cleanups.record(pending);
    }

    /// Every step is tried, even after one that fails.
    pub async fn clean_up(
        &self,
        cleanup: &[PlannedStep<'_>],
        scope: &mut Scope,
        sessions: &Sessions,
    ) -> Vec<Check> {
        let mut checks = Vec::new();
        let mut not_done = Vec::new();
        for step in cleanup {
            let line = call_line(step, scope);
            let (result, is_done) =
                self.clean_up_step(Current { step: *step, scope, sessions }).await;
            not_done.extend((!is_done).then_some(line));
            self.count(&result.check);
            checks.push(record_in(scope, step, result));
        }
        self.publish(cleanup, not_done, true);
        checks
    }

    /// Also says whether nothing is left of what the step is for.
    async fn clean_up_step(&self, current: Current<'_>) -> (StepResult, bool) {
        let step = &current.step;
        if let Some(reason) = step.skip() {
            return (skipped(step, reason).into(), true);
        }
        if let Some((name, missing)) = current.scope.missing(step.fixture) {
            let (message, is_done) = match missing {
                Missing::Unknown(label) => (
                    format!(
                        "\"{label}\" did not give `{name}`, so what it made may be left behind"
                    ),
                    false,
                ),
                _ => (format!("It is left out, since `{name}` was not captured"), true),
            };
            let check =
                Check { status: Status::NotApplicable, ..judge::not_run(step.fixture, message) };
            return (judge::placed(step, check).into(), is_done);
        }
        let identity = step.fixture.identity.as_deref();
        let was_unanswered = self.tally().has_unanswered;
        if was_unanswered && step.fixture.is_call() && current.sessions.is_lost(identity).await {
            self.reconnect(current.sessions, identity).await;
        }
        let first = self.try_cleanup(current).await;
        if !step.fixture.is_call() || !first.outcome.as_ref().is_some_and(may_be_the_connection) {
            return conclude(first);
        }
        self.reconnect(current.sessions, identity).await;
        let mut second = self.try_cleanup(current).await;
        if second.check.status.is_problem() {
            return conclude(second);
        }
        if was_unanswered {
            second.check.message += " (on a new connection)";
            return (second, true);
        }
        // This call is what broke the connection, and its second try must not hide that.
        let message = format!("{}. It was done on a new connection", first.check.message);
        (StepResult { check: Check { message, ..first.check }, ..second }, true)
    }

    async fn try_cleanup(&self, current: Current<'_>) -> StepResult {
        let mut result = Box::pin(self.perform(current)).await;
        if result.check.status == Status::Failed && self.is_already_gone(current, &result).await {
            let check = &mut result.check;
            check.status = Status::NotApplicable;
            check.message = self
                .first
                .redactor
                .quoted("It was refused, so it is probably gone already", Some(&check.excerpt));
            check.fix = None;
        }
        result
    }

    /// Arguments that break the tool's schema are refused as `input` too, and remove nothing.
    async fn is_already_gone(
        &self,
        Current { step, .. }: Current<'_>,
        result: &StepResult,
    ) -> bool {
        let fixture = step.fixture;
        let rules = &self.first.job.rules;
        let Some(outcome) = result.outcome.as_ref().filter(|_| {
            !result.is_final && fixture.is_call() && fixture.expect_error == ExpectError::No
        }) else {
            return false;
        };
        let found = match &outcome.answer {
            Ok(answer) if unflagged_error::is_in(answer) => {
                Some(classify::message(&answer.text(), rules))
            }
            Ok(_) => classify::outcome(outcome, rules),
            Err(_) => None,
        };
        if found.is_none_or(|found| !found.may_be_gone()) {
            return false;
        }
        match self
            .first
            .tool(&fixture.request.target)
            .and_then(|tool| self.first.connector.declared_schema(tool))
        {
            Some(schema) => {
                !schemas::is_breached(&self.first.javascript, schema, &result.check.args).await
            }
            None => true,
        }
    }
}

fn may_be_the_connection(outcome: &Outcome) -> bool {
    outcome.answer.as_ref().is_err_and(|failure| {
        matches!(failure.cause, Cause::Disconnected | Cause::TimedOut | Cause::Transient)
    })
}

fn conclude(mut result: StepResult) -> (StepResult, bool) {
    let has_failed = result.check.status.is_problem();
    if has_failed {
        result.check.message = format!(
            "The cleanup failed, so something may be left behind. {}",
            result.check.message
        );
    }
    (result, !has_failed)
}

/// A capture that has not been made stays as its placeholder.
fn call_line(step: &PlannedStep<'_>, scope: &Scope) -> String {
    let filled = scope.fill(step.fixture, step.row, None);
    judge::not_run(filled.as_ref().unwrap_or(step.fixture), "").call_line()
}
