//! `until`: repeats a step until its expectations are met.

use tokio::time::{Instant, sleep};
use toolvouch_core::analysis::classify::{self, Category};
use toolvouch_core::model::outcome::Cause;
use toolvouch_core::model::step::Status;
use toolvouch_core::suite::{Fixture, Until};
use toolvouch_core::{judge, words};

use super::state::{Current, Runner};
use super::step::INTERRUPTED;
use super::tally::StepResult;

impl Runner<'_> {
    /// The result is that of the last try.
    pub async fn repeat<Trying: Future<Output = StepResult>>(
        &self,
        current: Current<'_>,
        fixture: &Fixture,
        until: &Until,
        once: impl Fn() -> Trying,
    ) -> StepResult {
        let started = Instant::now();
        let mut tries = 0;
        loop {
            let mut result = once().await;
            tries += 1;
            let waited = started.elapsed();
            let count = words::count(tries, "call");
            let answer = result.outcome.as_ref().and_then(|outcome| outcome.answer.as_ref().ok());
            let fail_if = until.fail_if.as_ref().zip(answer);
            let has_failed = fail_if.is_some_and(|(assertion, answer)| {
                judge::meets(fixture, assertion, answer, &self.first.redactor)
            });
            let is_hopeless = self.is_hopeless(fixture, &result);
            let check = &mut result.check;
            if has_failed {
                check.status = Status::Failed;
                check.message = format!("The answer met `fail_if` after {count}");
                check.fix = Some("Look in the answer for why the work failed.".to_owned());
                check.diff = None;
            } else if check.status == Status::Passed || is_hopeless {
                check.message += &format!(" (after {count})");
            } else if waited >= until.limit {
                check.message = format!(
                    "It was still wrong after {count} in {}. {}",
                    words::duration(until.limit),
                    check.message
                );
                check.fix = check
                    .fix
                    .take()
                    .map(|fix| format!("{fix} If it only needs more time, raise `for`."));
            } else {
                let pause = sleep(until.interval.min(until.limit - waited));
                if current.is_cleanup() {
                    pause.await;
                    continue;
                }
                match self.first.job.interrupt.run_until_cancelled(pause).await {
                    Some(()) => continue,
                    None => *check = judge::not_run(fixture, INTERRUPTED),
                }
            }
            check.duration_ms = words::millis(waited);
            return result;
        }
    }

    /// A later pass must not hide a crash, and a missing key does not come by waiting.
    fn is_hopeless(&self, fixture: &Fixture, result: &StepResult) -> bool {
        let Some(outcome) = result.outcome.as_ref().filter(|_| !result.is_final) else {
            return true;
        };
        match &outcome.answer {
            Err(failure) if fixture.is_call() => failure.cause != Cause::Transient,
            Err(_) => false,
            Ok(_) => classify::outcome(outcome, &self.first.job.rules).is_some_and(|found| {
                found.is_crash || found.is_unknown_tool() || found.category == Category::Config
            }),
        }
    }
}
