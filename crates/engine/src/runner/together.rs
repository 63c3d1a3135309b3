//! `together`: several calls at the same time.

use std::time::Instant;

use futures_util::future::join_all;
use serde_json::Value;
use toolvouch_core::analysis::classify;
use toolvouch_core::judge::{self, Mismatch};
use toolvouch_core::model::outcome::Outcome;
use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::Check;
use toolvouch_core::model::unflagged_error;
use toolvouch_core::suite::Fixture;
use toolvouch_core::words;

use super::side_effects::RequestWatch;
use super::state::{Current, Runner};
use super::tally::StepResult;
use crate::session::Purpose;

impl Runner<'_> {
    pub async fn call_together(
        &self,
        current: Current<'_>,
        calls: &[Fixture],
        successes: Option<usize>,
    ) -> StepResult {
        // Every session is opened first, so that no call is late.
        let mut prepared = Vec::new();
        for fixture in [current.step.fixture].into_iter().chain(calls) {
            match self.prepare(current, fixture).await {
                Ok(one) => prepared.push(one),
                Err(check) => return (*check).into(),
            }
        }
        let whole = prepared.remove(0).fixture;
        let purpose = if successes.is_some() { Purpose::Cleanup } else { current.purpose() };
        let requests = RequestWatch::begin(&self.first, &whole);
        let started = Instant::now();
        let mut attempts = Vec::new();
        for one in &prepared {
            attempts.push(one.attempt(purpose));
        }
        let attempts = join_all(attempts).await;

        let check = Check {
            status: Status::Passed,
            duration_ms: words::millis(started.elapsed()),
            ..judge::not_run(&whole, "")
        };
        let mut result = StepResult::from(check);
        let mut lines = Vec::new();
        let mut excerpts = Vec::new();
        let mut misses = Vec::new();
        let mut succeeded = 0;
        for ((one, attempt), number) in prepared.iter().zip(attempts).zip(1..) {
            let has_lost = successes.is_some() && self.has_lost(&attempt.outcome);
            let session = one.session.as_ref().unwrap_or(&self.first);
            let StepResult { check, captured, may_have_effect, is_final, .. } =
                self.tally().judge(session, &one.fixture, attempt, &one.script_name);
            lines.push(Value::from(check.call_line()));
            excerpts.push(format!("{number}: {}", check.excerpt));
            result.may_have_effect |= may_have_effect;
            result.check.flaky |= check.flaky;
            result.check.tests.extend(check.tests);
            if has_lost && !is_final {
                continue;
            }
            succeeded += usize::from(may_have_effect);
            result.captured.extend(captured);
            if check.status != Status::Passed {
                let message = format!("Call {number} (`{}`): {}", check.label, check.message);
                misses.push(Mismatch {
                    status: check.status,
                    diff: check.diff,
                    ..Mismatch::new(message, check.fix.unwrap_or_default())
                });
            }
        }
        let total = words::count(prepared.len(), "call");
        let check = &mut result.check;
        check.args = lines.into();
        check.excerpt = excerpts.join("\n");
        check.message = match successes {
            Some(_) => format!("{succeeded} of {total} succeeded"),
            None => format!("{total} passed"),
        };
        if let Some(allowed) = successes.filter(|_| misses.is_empty()) {
            misses.extend(wrong_count(succeeded, allowed, &total));
        }
        judge::add_results(check, misses.into_iter().map(Err));
        judge::add_results(check, requests.check(&self.first, &whole).await);
        result
    }

    /// Whether it was refused as the loser of a race may be.
    fn has_lost(&self, outcome: &Outcome) -> bool {
        let rules = &self.first.job.rules;
        let found = match &outcome.answer {
            Ok(answer) if unflagged_error::is_in(answer) => {
                Some(classify::message(&answer.text(), rules))
            }
            Ok(_) => classify::outcome(outcome, rules),
            Err(_) => None,
        };
        found.is_some_and(|found| found.may_be_a_lost_race())
    }
}

fn wrong_count(succeeded: usize, allowed: usize, total: &str) -> Option<Mismatch> {
    match succeeded {
        0 => Some(Mismatch::new(
            format!("None of the {total} succeeded"),
            "Look at their answers. Correct `args`, or the tool.",
        )),
        _ if succeeded > allowed => Some(Mismatch::new(
            format!("{succeeded} of {total} succeeded, and only {allowed} may"),
            "The tool does its work more than once when calls overlap. Make its check and its change one step, with a lock or a transaction.",
        )),
        _ => None,
    }
}
