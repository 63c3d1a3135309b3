//! The state of one connector's `init`, and how it makes and judges one call.

use std::time::{Duration, Instant};

use serde_json::Value;
use toolvouch_core::analysis::drafting::{self, Nature};
use toolvouch_core::analysis::feeding::Known;
use toolvouch_core::judge;
use toolvouch_core::model::catalog::Target;
use toolvouch_core::model::exploration::LeftOut;
use toolvouch_core::model::finding::Severity;
use toolvouch_core::model::outcome::{Answer, Outcome};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::Check;
use toolvouch_core::suite::placeholders::{self, Values};
use toolvouch_core::suite::{self, Fixture};

use crate::environment;
use crate::recorder::Recorder;
use crate::session::policy::CallPolicy;
use crate::session::{Session, fixture_mistakes};
use crate::tasks::feeding::{Feeder, is_writer};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
const MAX_WAIT: Duration = Duration::from_secs(5);

pub struct Drafter<'r> {
    pub recorder: &'r mut Recorder,
    pub session: Session,
    pub policy: &'r CallPolicy,
    pub known: &'r [Fixture],
    pub feeder: Feeder,
    /// Each comes after those whose captures it uses.
    pub drafts: Vec<Draft>,
    /// What the drafts have captured, in the pass that is under way.
    pub captured: Values,
    pub notes: Vec<String>,
}

/// A call that passed once.
pub struct Draft {
    pub target: Target,
    /// As the suite will have it, with placeholders.
    pub fixture: Value,
    /// The call that was made.
    pub call: Value,
    pub outcome: Outcome,
    /// None if the fixture has its expectation already.
    pub nature: Option<Nature>,
    /// The arguments that came from the server.
    pub fed: Vec<(String, Known)>,
}

impl<'r> Drafter<'r> {
    pub fn new(
        recorder: &'r mut Recorder,
        session: Session,
        policy: &'r CallPolicy,
        known: &'r [Fixture],
    ) -> Self {
        Self {
            recorder,
            session,
            policy,
            known,
            feeder: Feeder::default(),
            drafts: Vec::new(),
            captured: Values::new(),
            notes: Vec::new(),
        }
    }

    pub fn may_write(&self, target: &Target) -> bool {
        self.session.tool(target).is_some_and(|tool| is_writer(&self.session, self.policy, tool))
    }

    /// Whether one of these values came from a write of this run.
    pub fn follows_a_write(&self, fed: &[(String, Known)]) -> bool {
        fed.iter()
            .any(|(_, known)| self.feeder.writes.iter().any(|writes| writes.tool == known.tool))
    }

    /// The call that a fixture makes with the values captured so far.
    pub fn filled(&self, fixture: &Value) -> Value {
        let values = self.captured.clone().into_iter().chain(environment::built_in_values());
        placeholders::fill(fixture, &values.collect())
    }

    pub async fn call(&mut self, call: &Value) -> Result<Outcome, String> {
        let fixture = suite::read_call(call).ok_or("No fixture can be written for it")?;
        let request = &fixture.request;
        let mut outcome = self.session.call_fixture(&fixture).await;
        let started = Instant::now();
        while fixture.until.is_some()
            && outcome.answer.as_ref().is_ok_and(drafting::is_in_progress)
            && started.elapsed() < MAX_WAIT
        {
            tokio::time::sleep(POLL_INTERVAL).await;
            outcome = self.session.call_fixture(&fixture).await;
        }
        if self.may_write(&request.target) {
            self.feeder.note_write(&self.session, &request.target.name, &request.args, &outcome);
        }
        match &outcome.answer {
            Ok(answer) => self.capture(&fixture, answer),
            Err(_) => self.restart().await,
        }
        Ok(outcome)
    }

    fn capture(&mut self, fixture: &Fixture, answer: &Answer) {
        let captured = judge::capture(fixture, answer, &self.recorder.redactor);
        self.captured.extend(captured.into_iter().map(|(name, var)| (name, var.value)));
    }

    /// As `check` will. The error is why it would not pass.
    pub fn judge(&self, call: &Value, outcome: &Outcome) -> Result<Check, String> {
        let redactor = &self.recorder.redactor;
        let saved = drafting::with_new_addresses(call);
        let fixture = suite::read_call(call)
            .filter(|_| redactor.json(&saved) == saved)
            .ok_or("Its call would not be safe to save")?;
        let mut check = judge::judge(&fixture, outcome, &self.session.job.rules, redactor);
        let findings = outcome
            .observations
            .iter()
            .map(|seen| self.recorder.finding(Step::FixtureCall, seen.clone()));
        for error in findings.filter(|finding| finding.severity == Severity::Error) {
            check.fail(Status::Failed, error.message, error.fix);
        }
        if let Some((message, fix)) = fixture_mistakes::first_in(&self.session, &fixture) {
            check.fail(Status::Failed, message, fix);
        }
        let shape = call["expect"].get("schema").zip(outcome.answer.as_ref().ok());
        match shape.map(|(schema, answer)| drafting::has_shape(answer, schema)) {
            Some(false) => return Err("Its answer has another shape".to_owned()),
            Some(true) if check.status == Status::Passed => check.message += ", has its shape",
            _ => {}
        }
        if check.status == Status::Passed { Ok(check) } else { Err(check.message) }
    }

    /// If the server does not restart, the following calls report that.
    pub async fn restart(&mut self) {
        self.session.restart(self.recorder).await.ok();
    }

    pub fn leave_out(
        &mut self,
        Target { kind, name }: Target,
        reason: String,
        call: Option<Value>,
    ) {
        let fixture = call.as_ref().map(as_fixture);
        self.recorder.explored.left_out.push(LeftOut { kind, name, reason, fixture });
    }
}

/// The call as a suite has it.
pub fn as_fixture(call: &Value) -> Value {
    drafting::with_new_addresses(&suite::escape_call(call))
}
