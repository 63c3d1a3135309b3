//! A run as the results of another runner's tests. The adapters for pytest and Vitest only pass
//! these on.

use serde::Serialize;
use toolvouch_core::model::check_group::CheckGroup;
use toolvouch_core::model::report::{ConnectorReport, RunReport};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::{Check, Phase, StepReport};
use toolvouch_core::redact::Redacted;
use toolvouch_core::suite::TestCase;

use crate::plain_details::{check_details, details};
use crate::problems::{self, Source};
use crate::style::{Advice, Look};

#[derive(Serialize)]
pub struct TestResults {
    tests: Vec<TestResult>,
    /// What else failed the run, such as a cleanup, a finding or `--strict`.
    problems: Vec<String>,
}

#[derive(Serialize)]
struct TestResult {
    id: usize,
    outcome: Outcome,
    message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Passed,
    Failed,
    Skipped,
}

/// `tests` has, for each connector of the run, the tests to report and their ids.
pub fn of(run: &Redacted<RunReport>, tests: &[Vec<(usize, TestCase)>]) -> TestResults {
    let mut results = TestResults { tests: Vec::new(), problems: Vec::new() };
    for (connector, cases) in run.connectors().iter().zip(tests) {
        let own = cases.iter().map(|(id, case)| {
            let (outcome, message) = result_of(connector, case);
            TestResult { id: *id, outcome, message }
        });
        let own: Vec<_> = own.collect();
        results.problems.extend(other_problems(connector, &own));
        results.tests.extend(own);
    }
    results.problems.extend(run.strict_objection().map(str::to_owned));
    let has_failure = results.tests.iter().any(|test| test.outcome == Outcome::Failed);
    if run.verdict().exit_code() != 0 && !has_failure && results.problems.is_empty() {
        results.problems.push(run.summary.clone());
    }
    results
}

fn result_of(connector: &ConnectorReport, case: &TestCase) -> (Outcome, String) {
    let step = connector.steps().iter().find(|step| step.step == case.step);
    let checks = step.and_then(|step| step.checks.get(case.checks.clone()));
    let (Some(step), Some(checks)) = (step, checks) else {
        return (Outcome::Failed, stopped(connector, "Not run"));
    };
    if case.step == Step::Reachable {
        // That a server answers does not show that it works.
        let is_a_failure = connector.verdict().exit_code() != 0;
        let outcome = if is_a_failure { Outcome::Failed } else { Outcome::Skipped };
        return (outcome, stopped(connector, "No fixtures"));
    }
    let status = match checks {
        [] => step.status,
        [check] => check.status,
        _ => CheckGroup { checks }.status(),
    };
    let deciding = checks.iter().find(|check| check.status == status);
    let message = deciding.map_or(&step.message, |check| &check.message);
    match status {
        Status::Passed => (Outcome::Passed, String::new()),
        Status::Skipped | Status::NotApplicable => (Outcome::Skipped, message.clone()),
        Status::NotRun => (Outcome::Failed, stopped(connector, &format!("Not run. {message}"))),
        Status::Failed | Status::CouldNotRun if checks.is_empty() => {
            (Outcome::Failed, describe_step(connector, step))
        }
        Status::Failed | Status::CouldNotRun => {
            let failed = checks.iter().filter(|check| check.status.is_problem());
            (Outcome::Failed, failed.map(describe_check).collect::<Vec<_>>().join("\n"))
        }
    }
}

/// `start`, and then the connector's first problem.
fn stopped(connector: &ConnectorReport, start: &str) -> String {
    match (connector.first_problem(), Advice::about(connector)) {
        (Some(step), _) => format!("{start}.\n{}", describe_step(connector, step)),
        (None, Some(advice)) => format!("{}\nFix: {}", advice.cause, advice.fix),
        (None, None) => start.to_owned(),
    }
}

fn describe_step(connector: &ConnectorReport, step: &StepReport) -> String {
    let word = Look::of_status(step.status, connector.verdict()).word;
    let details = details([("Fix", step.fix.as_deref()), ("Stderr", step.stderr.as_deref())]);
    format!("{} {word} at {}: {}\n{details}", connector.name, step.step.name(), step.message)
}

fn describe_check(check: &Check) -> String {
    let state = if check.status == Status::CouldNotRun { "Could not run. " } else { "" };
    let step = check.scenario.as_ref().map(|_| format!("\"{}\": ", check.label));
    format!("{state}{}{}\n{}", step.unwrap_or_default(), check.message, check_details(check))
}

/// The connector's problems that none of its tests shows.
fn other_problems(connector: &ConnectorReport, tests: &[TestResult]) -> Vec<String> {
    let mut others: Vec<String> = Vec::new();
    let mut add_unless_shown = |cause: &str, description: String| {
        let failed = tests.iter().filter(|test| test.outcome == Outcome::Failed);
        if !failed.map(|test| &test.message).chain(&others).any(|text| text.contains(cause)) {
            others.push(description);
        }
    };
    for step in connector.steps().iter().filter(|step| step.status.is_problem()) {
        let cause = match problems::source(connector, step) {
            Source::Check(check) => &check.message,
            Source::Finding(finding) => &finding.message,
            Source::Step | Source::EarlierStep(_) => &step.message,
        };
        add_unless_shown(cause, describe_step(connector, step));
    }
    let checks = connector.steps().iter().flat_map(|step| &step.checks);
    for check in
        checks.filter(|check| check.phase == Some(Phase::Cleanup) && check.status.is_problem())
    {
        let start = format!("{}: the cleanup \"{}\" did not pass", connector.name, check.label);
        add_unless_shown(&check.message, format!("{start}. {}", describe_check(check)));
    }
    others
}
