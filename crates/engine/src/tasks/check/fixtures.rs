//! `smoke_call` and `fixture_call`. Each fixture is called once, and both steps judge the same
//! calls.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::Map;
use toolvouch_core::model::catalog::{self};
use toolvouch_core::model::finding::Rule;
use toolvouch_core::model::outcome::Cause;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::{Check, StepReport};
use toolvouch_core::suite::placeholders::Values;
use toolvouch_core::suite::{CallRequest, Code, Fixture};
use toolvouch_core::{json, judge, words};

use super::attempt::{Attempt, attempt};
use crate::javascript::internal_failure;
use crate::javascript::result::blame_sandbox;
use crate::recorder::{Activity, Recorder};
use crate::session::Session;
use crate::session::fixture_mistakes::{self, not_listed};
use crate::session::policy::CallPolicy;
use crate::tasks::known_arguments::fill;

const MAX_UNANSWERED_IN_A_ROW: usize = 3;

pub async fn call_all(recorder: &mut Recorder, session: &Session) {
    let started = Instant::now();
    let mut calls = Calls::new(recorder, session, Step::FixtureCall);
    calls.make_all().await;
    calls.conclude(started.elapsed());
}

/// For a connector with no fixtures: calls one read-only tool that needs no arguments.
pub async fn smoke_call(recorder: &mut Recorder, session: &Session) {
    let needs_nothing = |tool| {
        session
            .connector
            .declared_schema(tool)
            .is_some_and(|schema| json::items(&schema["required"]).is_empty())
    };
    let mut tools = session.catalog.tools.items.iter();
    let tool = tools
        .find(|tool| CallPolicy::default().permit(session, tool).is_ok() && needs_nothing(tool));
    let Some(name) = tool.map(catalog::name) else {
        let message = "No tool is marked `readOnlyHint` and needs no arguments, so none was called";
        return recorder.set(StepReport::new(Step::SmokeCall, Status::NotApplicable, message));
    };
    let fixture = Fixture::new(CallRequest::tool(name, Map::new()));
    let attempt = attempt(session, &fixture).await;
    let check = Calls::new(recorder, session, Step::SmokeCall).judge(&fixture, attempt, "");
    let mut report = StepReport::new(Step::SmokeCall, check.status, format!("`{name}` answers"));
    if check.status == Status::NotApplicable {
        report.message = format!("`{name}` needs an argument, so it returned no result");
    } else if check.status != Status::Passed {
        report = StepReport { stderr: recorder.stderr(), ..blame(Step::SmokeCall, &check) };
    }
    recorder.conclude(StepReport { duration_ms: check.duration_ms, checks: vec![check], ..report });
}

fn script_name(fixture: &Fixture) -> String {
    match &fixture.test {
        Some(Code::File(path)) => path.display().to_string(),
        _ => "in `test`".to_owned(),
    }
}

/// A step that went as this check did.
fn blame(step: Step, check: &Check) -> StepReport {
    let message = format!("\"{}\": {}", check.label, check.message);
    StepReport {
        fix: check.fix.clone(),
        location: check.location.clone(),
        ..StepReport::new(step, check.status, message)
    }
}

struct Calls<'r> {
    recorder: &'r mut Recorder,
    session: &'r Session,
    /// The step under which findings are filed.
    step: Step,
    /// Each with its fixture's position, since concurrent calls finish in any order.
    checks: Vec<(usize, Check)>,
    captured: Values,
    unanswered_in_a_row: usize,
    /// The label and duration of the first call that succeeded, or was refused as its fixture
    /// expects.
    first_answer: Option<(String, Duration)>,
    has_called: bool,
    /// A call failed in a way that the server's own log may explain.
    stderr_may_help: bool,
}

impl<'r> Calls<'r> {
    fn new(recorder: &'r mut Recorder, session: &'r Session, step: Step) -> Self {
        Self {
            recorder,
            session,
            step,
            checks: Vec::new(),
            captured: Values::new(),
            unanswered_in_a_row: 0,
            first_answer: None,
            has_called: false,
            stderr_may_help: false,
        }
    }

    async fn make_all(&mut self) {
        let session = self.session;
        let connector = &session.job.connector;
        // Calls that pass values on depend on each other, and keep their order at any concurrency.
        let runs_alone =
            |fixture: &Fixture| !fixture.captures.is_empty() || !fixture.needs.is_empty();
        let mut waiting = connector.fixtures.iter().enumerate().peekable();
        let mut running = FuturesUnordered::new();
        let mut room = connector.concurrency;
        loop {
            while let Some((position, fixture)) = waiting.next_if(|(_, fixture)| {
                running.is_empty() || running.len() < room && !runs_alone(fixture)
            }) {
                let filled = match self.prepare(fixture) {
                    Ok(filled) => filled,
                    Err(check) => {
                        self.forget_captures(fixture);
                        self.checks.push((position, *check));
                        continue;
                    }
                };
                room = if runs_alone(fixture) { 1 } else { connector.concurrency };
                running.push(async move { (position, attempt(session, &filled).await, filled) });
            }
            let Some((position, attempt, fixture)) = running.next().await else { return };
            let check = self.judge(&fixture, attempt, &script_name(&connector.fixtures[position]));
            self.checks.push((position, check));
            self.recorder.notify(Activity::FixturesDone {
                done: self.checks.len(),
                total: connector.fixtures.len(),
            });
        }
    }

    fn prevented(&self, fixture: &Fixture) -> Option<Check> {
        if let Some(list) = self.session.catalog.list_lacking(&fixture.request.target) {
            let (message, fix) = not_listed(&fixture.request.target, list);
            return Some(Check { fix: Some(fix), ..judge::not_run(fixture, message) });
        }
        let reason = if !self.session.is_usable()
            && self.checks.iter().any(|(_, check)| check.status == Status::Failed)
        {
            "The connection to the server was lost".to_owned()
        } else if self.unanswered_in_a_row >= MAX_UNANSWERED_IN_A_ROW {
            format!("{MAX_UNANSWERED_IN_A_ROW} calls in a row got no answer")
        } else {
            let missing = fixture.needs.iter().find(|name| !self.captured.contains_key(*name))?;
            format!("An earlier fixture did not capture `{missing}`")
        };
        Some(judge::not_run(fixture, reason))
    }

    /// The fixture as it is to be called, or its row if it cannot be.
    fn prepare(&self, fixture: &Fixture) -> Result<Fixture, Box<Check>> {
        if let Some(check) = self.prevented(fixture) {
            return Err(check.into());
        }
        let failed = |message: String, fix: String| Check {
            status: Status::Failed,
            fix: Some(fix),
            ..judge::not_run(fixture, message)
        };
        let captured = fixture
            .needs
            .iter()
            .filter_map(|name| Some((name.clone(), self.captured.get(name)?.clone())));
        let mut fixture = fixture.clone();
        if let Some(Code::File(path)) = &fixture.test {
            fixture.test = Some(Code::Inline(self.session.scripts[path].clone()));
        }
        let filled = fill(&fixture, captured.collect())
            .map_err(|unusable| failed(unusable.message, unusable.fix.to_owned()))?;
        match fixture_mistakes::first_in(self.session, &filled) {
            Some((message, fix)) => Err(failed(message, fix).into()),
            None => Ok(filled),
        }
    }

    /// A name that is captured again must not keep its old value when that fails.
    fn forget_captures(&mut self, fixture: &Fixture) {
        for capture in &fixture.captures {
            self.captured.remove(&capture.name);
        }
    }

    fn judge(&mut self, fixture: &Fixture, attempt: Attempt, script_name: &str) -> Check {
        let Attempt { mut outcome, retried, script, has_ended_server } = attempt;
        self.has_called = true;
        let redactor = &self.session.redactor;
        self.forget_captures(fixture);
        match &outcome.answer {
            Ok(answer) if judge::is_as_declared(fixture, &outcome, &self.session.job.rules) => {
                self.first_answer
                    .get_or_insert_with(|| (fixture.label().to_owned(), outcome.duration));
                self.captured.extend(judge::capture(fixture, answer, redactor));
                outcome.observations.extend(judge::empty_selections(fixture, answer));
            }
            Err(failure)
                if failure.cause == Cause::Unauthorized
                    && self.recorder.authenticator.is_none() =>
            {
                self.recorder.set(StepReport {
                    message: format!(
                        "{} to the call of `{}`",
                        failure.message, fixture.request.target.name
                    ),
                    ..self.recorder.failure(Step::Auth, failure)
                })
            }
            _ => self.stderr_may_help = true,
        }
        let is_unanswered =
            outcome.answer.as_ref().is_err_and(|failure| failure.is_worth_retrying());
        self.unanswered_in_a_row = if is_unanswered { self.unanswered_in_a_row + 1 } else { 0 };

        let judge =
            if self.step == Step::SmokeCall { judge::judge_smoke_call } else { judge::judge };
        let mut check = judge(fixture, &outcome, &self.session.job.rules, redactor);
        match (script, &outcome.answer) {
            (Some(Ok(run)), Ok(answer)) => {
                judge::add_script(&mut check, script_name, &run, answer, redactor)
            }
            (Some(Err(error)), _) => {
                let fault = internal_failure(&error);
                check.fail(fault.status(), fault.message, fault.fix);
            }
            _ => {}
        }
        if fixture.expect.no_secrets {
            judge::check_no_secrets(
                &mut check,
                &outcome,
                &self.session.given_secrets(&fixture.request),
            );
        }
        if has_ended_server {
            self.stderr_may_help = true;
            check.fail(
                Status::Failed,
                "The server answered, and then exited",
                Rule::DEAD_SERVER.fix,
            );
        }
        if let Some(error) = self.recorder.file(self.step, outcome.observations) {
            check.fail(Status::Failed, error.message, error.fix);
        }
        if let Some(gap) = &outcome.unsupported {
            blame_sandbox(&mut check, gap);
        }
        if retried > 0 {
            check.flaky = check.status == Status::Passed;
            check.message += &format!(" (on try {})", retried + 1);
        }
        check
    }

    fn conclude(mut self, took: Duration) {
        self.checks.sort_by_key(|(position, _)| *position);
        let checks: Vec<_> = self.checks.into_iter().map(|(_, check)| check).collect();
        let first_with = |status| checks.iter().find(|check| check.status == status);
        let worst = first_with(Status::Failed)
            .or(first_with(Status::CouldNotRun))
            .or(first_with(Status::NotRun));

        let mut fixture_call = match worst {
            Some(check) => blame(Step::FixtureCall, check),
            None => StepReport::new(
                Step::FixtureCall,
                Status::Passed,
                format!("{} passed", words::count(checks.len(), "fixture")),
            ),
        };
        let mut smoke_call = match self.first_answer {
            Some((label, took)) => {
                StepReport::new(Step::SmokeCall, Status::Passed, format!("\"{label}\" is answered"))
                    .taking(took)
            }
            None if !self.has_called && fixture_call.status == Status::Failed => {
                StepReport::new(Step::SmokeCall, Status::NotRun, "No fixture could be called")
            }
            None => StepReport { step: Step::SmokeCall, ..fixture_call.clone() },
        };
        if self.stderr_may_help {
            let first_failed = if smoke_call.status == Status::Passed {
                &mut fixture_call
            } else {
                &mut smoke_call
            };
            first_failed.stderr = self.recorder.stderr();
        }
        self.recorder.set(smoke_call);
        self.recorder.conclude(StepReport { checks, ..fixture_call.taking(took) });
    }
}
