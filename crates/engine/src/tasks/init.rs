//! `init`: calls each safe capability twice, and writes down what passed both times.

use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use toolvouch_core::analysis::{probe, stable_expectations};
use toolvouch_core::model::catalog::{self, Kind, Target};
use toolvouch_core::model::coverage::{self, Coverage};
use toolvouch_core::model::exploration::LeftOut;
use toolvouch_core::model::finding::Severity;
use toolvouch_core::model::outcome::Outcome;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::{Check, StepReport};
use toolvouch_core::schema::parameters::{self, Samples};
use toolvouch_core::suite::{self, Fixture};
use toolvouch_core::{judge, words};

use super::known_arguments;
use super::task::Task;
use crate::recorder::Recorder;
use crate::session::policy::CallPolicy;
use crate::session::{Session, fixture_mistakes};

/// Long enough for a clock that shows seconds to move.
const CALL_INTERVAL: Duration = Duration::from_millis(1_100);
/// A server may list each of its files.
const MAX_RESOURCES: usize = 25;

/// A call that passed once.
struct Draft {
    target: Target,
    call: Value,
    outcome: Outcome,
}

#[derive(Default)]
pub struct Init {
    pub policy: CallPolicy,
}

impl Task for Init {
    fn run<'a>(
        &'a self,
        session: Session,
        recorder: &'a mut Recorder,
        examples: &'a [Fixture],
    ) -> BoxFuture<'a, ()> {
        Box::pin(draft(recorder, session, examples, &self.policy))
    }
}

async fn draft(recorder: &mut Recorder, session: Session, known: &[Fixture], policy: &CallPolicy) {
    if let Some((message, fix)) = policy.unknown_tool(&session.catalog.tools) {
        recorder
            .set(StepReport::new(Step::FixtureCall, Status::CouldNotRun, message).with_fix(fix));
        return session.close().await;
    }
    let started = Instant::now();
    let catalog = session.catalog.clone();
    let mut drafter = Drafter { recorder, session };
    let mut drafts = Vec::new();
    let mut resources = 0;
    for (target, definition) in catalog.targets() {
        drafter.recorder.progress(target.name.clone());
        resources += usize::from(target.kind == Kind::Resource);
        let (calls, mut refusal_reason) = drafter.calls_for(&target, definition, known, policy);
        if target.kind == Kind::Resource && resources > MAX_RESOURCES {
            refusal_reason = Some("It comes after the first 25 resources".to_owned());
        }
        let first = calls.first().cloned();
        let tried = match refusal_reason {
            Some(reason) => Err(reason),
            None => drafter.try_each(calls).await,
        };
        match tried {
            Ok((call, outcome)) => drafts.push(Draft { target, call, outcome }),
            Err(reason) => drafter.leave_out(target, reason, first),
        }
    }
    // On another connection, so that what belongs to a process or a session differs too.
    if !drafts.is_empty() {
        tokio::join!(drafter.restart(), tokio::time::sleep(CALL_INTERVAL));
    }
    let mut checks = Vec::new();
    let mut covered = Vec::new();
    for Draft { target, call, outcome } in drafts {
        match drafter.confirm(&call, &outcome).await {
            Ok((fixture, check)) => {
                drafter.recorder.explored.fixtures.push(suite::escape_call(&fixture));
                covered.push(target);
                checks.push(check);
            }
            Err(reason) => drafter.leave_out(target, reason, Some(call)),
        }
    }
    let Drafter { recorder, session } = drafter;
    session.close().await;
    recorder.explored.coverage =
        Some(Coverage::of(&catalog, &covered)).filter(|coverage| coverage.total > 0);
    let step = match checks.len() {
        0 => {
            StepReport::new(Step::FixtureCall, Status::NotApplicable, "No fixture could be written")
        }
        passed => StepReport::new(
            Step::FixtureCall,
            Status::Passed,
            format!("{} passed twice", words::count(passed, "fixture")),
        ),
    };
    let doubts =
        catalog.tools.items.iter().filter_map(|tool| policy.doubtful_hint(&catalog.tools, tool));
    let findings = doubts.map(|seen| recorder.finding(Step::FixtureCall, seen)).collect();
    recorder.conclude_with(StepReport { checks, ..step.taking(started.elapsed()) }, findings);
}

struct Drafter<'r> {
    recorder: &'r mut Recorder,
    session: Session,
}

impl Drafter<'_> {
    /// The calls worth trying, best first, and the reason if none may be made.
    fn calls_for(
        &self,
        target: &Target,
        definition: &Value,
        known: &[Fixture],
        policy: &CallPolicy,
    ) -> (Vec<Value>, Option<String>) {
        let (schema, start) = match target.kind {
            Kind::Resource => {
                let uri = coverage::fill_template(&target.name, |expression| {
                    match expression.starts_with(['?', '&']) {
                        true => "",
                        false => parameters::likely_text(expression),
                    }
                });
                return (vec![json!({ "resource": uri })], None);
            }
            Kind::Prompt => (catalog::schema_of_prompt(&definition["arguments"]), None),
            Kind::Tool => (
                self.session.connector.effective_schema(definition),
                Some(known_arguments::starting_point(&self.session, policy, definition, known)),
            ),
        };
        let refusal_reason = start.as_ref().and_then(|start| start.as_ref().err().cloned());
        let start = start.and_then(Result::ok);
        let known = start.as_ref().and_then(|start| start.args.clone());
        let Some(Samples { minimal, full }) = Samples::of(&schema, known.as_ref(), 0) else {
            return (
                Vec::new(),
                refusal_reason
                    .or(Some("No arguments could be generated that match its schema".to_owned())),
            );
        };
        let others = Samples::of(&schema, known.as_ref(), 1).map(|samples| samples.full);
        let mut calls: Vec<_> = known
            .into_iter()
            .chain([minimal, full])
            .chain(others)
            .map(|args| {
                let mut call = json!({ target.kind.name(): target.name });
                if !args.is_empty() {
                    call["args"] = args.into();
                }
                start
                    .iter()
                    .flat_map(|start| &start.mocks)
                    .for_each(|mocks| call["mocks"] = mocks.clone());
                call
            })
            .collect();
        calls.dedup();
        calls.retain(|call| suite::read_call(call).is_some());
        let refusal_reason = refusal_reason
            .or(calls.is_empty().then(|| "It needs a credential as an argument".to_owned()));
        (calls, refusal_reason)
    }

    /// The first call that passes, or why the first did not.
    async fn try_each(&mut self, calls: Vec<Value>) -> Result<(Value, Outcome), String> {
        let mut reason = None;
        for mut call in calls {
            let mut outcome = self.call(&call).await?;
            // With its `fetch` mocked and nothing known of the service, what can be shown is that
            // it reports a fault.
            if outcome.blocked_request.is_some() && call.get("mocks").is_some() {
                call["mocks"] = json!([probe::failing_with(500)]);
                call["expect_error"] = true.into();
                call["label"] = format!(
                    "{} reports a failing service",
                    call["tool"].as_str().unwrap_or_default()
                )
                .into();
                outcome = self.call(&call).await?;
            }
            match self.judge(&call, &outcome) {
                Ok(check)
                    if check.kind == Kind::Tool.into()
                        && outcome
                            .answer
                            .as_ref()
                            .is_ok_and(stable_expectations::reads_like_an_error) =>
                {
                    reason.get_or_insert(
                        self.recorder
                            .redactor
                            .quoted("Its answer looks like an error", Some(&check.excerpt)),
                    );
                }
                Ok(_) => return Ok((call, outcome)),
                Err(why) if outcome.answer.is_err() => return Err(why),
                Err(why) => reason = reason.or(Some(why)),
            }
        }
        Err(reason.unwrap_or_default())
    }

    /// Calls again, and gives the fixture with the most telling expectation that both answers meet.
    async fn confirm(&mut self, call: &Value, first: &Outcome) -> Result<(Value, Check), String> {
        let second = self.call(call).await?;
        let answers = first.answer.as_ref().ok().zip(second.answer.as_ref().ok());
        let candidates = answers.map(|(one, other)| {
            stable_expectations::expectations(one, other, &self.recorder.redactor)
        });
        let fixtures = candidates.into_iter().flatten().filter_map(|expectation| {
            let mut fixture = call.clone();
            fixture.as_object_mut()?.extend(expectation.as_object()?.clone());
            self.judge(&fixture, first).ok()?;
            Some((self.judge(&fixture, &second).ok()?, fixture))
        });
        match { fixtures }.next() {
            Some((check, fixture)) => Ok((fixture, check)),
            None => Err(self.judge(call, &second).err().unwrap_or_default()),
        }
    }

    async fn call(&mut self, call: &Value) -> Result<Outcome, String> {
        let fixture = suite::read_call(call).ok_or("No fixture can be written for it")?;
        let outcome = self.session.call_fixture(&fixture).await;
        if outcome.answer.is_err() {
            self.restart().await;
        }
        Ok(outcome)
    }

    /// As `check` will. The error is why it would not pass.
    fn judge(&self, call: &Value, outcome: &Outcome) -> Result<Check, String> {
        let redactor = &self.recorder.redactor;
        let fixture = suite::read_call(call)
            .filter(|_| redactor.json(call) == *call)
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
        if check.status == Status::Passed { Ok(check) } else { Err(check.message) }
    }

    /// If the server does not restart, the following calls report that.
    async fn restart(&mut self) {
        self.session.restart(self.recorder).await.ok();
    }

    fn leave_out(&mut self, Target { kind, name }: Target, reason: String, fixture: Option<Value>) {
        let fixture = fixture.as_ref().map(suite::escape_call);
        self.recorder.explored.left_out.push(LeftOut { kind, name, reason, fixture });
    }
}
