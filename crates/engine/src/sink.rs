//! What the executor tells whoever keeps logs and health.

use std::sync::Arc;

use toolvouch_core::catalog::Kind;
use toolvouch_core::classify::Rules;
use toolvouch_core::health::Observation;
use toolvouch_core::judge;
use toolvouch_core::log::CallLog;
use toolvouch_core::outcome::Outcome;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::suite::Fixture;

/// It must not wait for anything.
pub type Sink = Arc<dyn Fn(Report) + Send + Sync>;

pub enum Report {
    /// With what it says about the tool's health, if anything.
    Call(Box<Redacted<CallLog>>, Option<Observation>),
}

impl Report {
    pub(crate) fn of_call(
        fixture: &Fixture,
        outcome: &Outcome,
        rules: &Rules,
        redactor: &Arc<Redactor>,
    ) -> Self {
        // The redactor must know the secrets that this answer gives away before it sees the answer.
        outcome.answer.iter().for_each(|answer| drop(judge::capture(fixture, answer, redactor)));
        let params = fixture.args.clone().into();
        let log = CallLog::of(&fixture.target, &params, outcome, rules, redactor);
        let is_expected_refusal = fixture.expect_error && judge::is_as_declared(fixture, outcome, rules);
        let is_telling = fixture.target.kind == Kind::Tool && fixture.mocks.is_none() && !is_expected_refusal;
        let observation =
            is_telling.then(|| Observation::of(outcome, rules, &Redactor::for_call(redactor, &params)));
        Self::Call(Box::new(log), observation.flatten())
    }
}
