//! JUnit XML: a test suite for each connector and each scenario, and a case for each step and each
//! fixture.

use std::time::Duration;

pub use quick_junit::SerializeError;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};
use toolvouch_core::model::check_group;
use toolvouch_core::model::execution::TestRow;
use toolvouch_core::model::report::{ConnectorReport, RunReport};
use toolvouch_core::model::review::{Requirement, RequirementStatus};
use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::Check;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redacted;

use crate::plain_details::{check_details, details};
use crate::style::{self, Advice, Look};
use crate::{asks, notes};

pub fn render(run: &Redacted<RunReport>) -> Result<String, SerializeError> {
    let mut report = Report::new("toolvouch");
    report.set_time(Duration::from_millis(run.duration_ms));
    for connector in run.connectors() {
        // Beside a connector that passed, one that is skipped does not fail the run.
        let is_an_error = !connector.is_skipped() || run.verdict().exit_code() != 0;
        report.add_test_suite(connector_suite(connector, is_an_error));
        report.add_test_suites(scenario_suites(connector));
    }

    // What makes the command exit non-zero must not look green in a CI system that reads only this
    // file.
    let mut whole_run = TestSuite::new("toolvouch");
    if run.connectors().is_empty() {
        let verdict = toolvouch_core::json::word_for(run.verdict());
        whole_run.add_test_case(case(
            "toolvouch",
            "run",
            problem(NonSuccessKind::Error, &verdict, &run.summary, ""),
            0,
        ));
    }
    if let Some(reason) = run.strict_objection() {
        whole_run.add_test_case(case(
            "toolvouch",
            "strict",
            problem(NonSuccessKind::Failure, "strict", reason, ""),
            0,
        ));
    }
    if !whole_run.test_cases.is_empty() {
        report.add_test_suite(whole_run);
    }
    report.to_string()
}

fn scenario_suites(connector: &ConnectorReport) -> impl Iterator<Item = TestSuite> {
    let groups = connector.steps().iter().flat_map(|step| check_group::groups(&step.checks));
    groups.filter_map(|group| {
        let name = format!("{}: {}", connector.name, group.scenario()?);
        let mut suite = TestSuite::new(&name);
        group.checks.iter().for_each(|check| add_check(&mut suite, &name, check));
        Some(suite)
    })
}

fn add_check(suite: &mut TestSuite, class: &str, check: &Check) {
    suite.add_test_case(check_case(class, check));
    suite.add_test_cases(
        check
            .tests
            .iter()
            .map(|row| test_case(&format!("{class}.{}", check.label_with_model()), row)),
    );
}

/// `is_an_error` is whether having checked nothing fails the run.
fn connector_suite(connector: &ConnectorReport, is_an_error: bool) -> TestSuite {
    let name = &connector.name;
    let mut suite = TestSuite::new(name);
    suite.add_property(("verdict", &*Look::of_verdict(connector.verdict()).word.to_lowercase()));
    if connector.identity.is_mock {
        suite.add_property(("mock", "true"));
    }
    for step in connector.steps_of_command() {
        let details = details([("Fix", step.fix.as_deref()), ("Stderr", step.stderr.as_deref())]);
        // Its checks carry the time of a step that has any.
        let duration_ms = if step.checks.is_empty() { step.duration_ms } else { 0 };
        suite.add_test_case(case(
            name,
            step.step.name(),
            status(step.status, &step.message, &details, step.flaky),
            duration_ms,
        ));
        let class = format!("{name}.{}", step.step.name());
        for check in step.checks.iter().filter(|check| check.scenario.is_none()) {
            add_check(&mut suite, &class, check);
        }
    }
    let requirements = connector.explored.review.iter().flat_map(|review| &review.requirements);
    suite.add_test_cases(requirements.map(|one| requirement_case(&format!("{name}.review"), one)));
    if let Some(advice) = Advice::about(connector)
        .filter(|_| is_an_error && connector.verdict() == Verdict::NothingChecked)
    {
        suite.add_test_case(case(
            name,
            "verdict",
            problem(NonSuccessKind::Error, "nothing_checked", advice.cause, advice.fix),
            0,
        ));
    }
    let findings = connector.findings().iter().map(|finding| {
        let (fixture, source) = (notes::fixture(finding), notes::source(finding));
        let details = details([
            ("At", notes::pointer(finding)),
            ("Rule", source.as_deref()),
            ("SDK", finding.sdk_default.as_deref()),
            ("Fix", Some(&finding.fix)),
            ("Fixture", fixture.as_deref()),
        ]);
        format!(
            "{} {}: {}\n{details}",
            Look::of_finding(finding).word,
            finding.rule.id,
            finding.message
        )
    });
    let choices = connector.steps().iter().flat_map(asks::choices).map(|row| {
        let [model, wanted, chosen, times] = row.cells;
        format!("Model: {model}, wanted: {wanted}, chosen: {chosen}, times: {times}")
    });
    let hosts = connector.explored.hosts.iter().map(|host| {
        format!("Host {}: {} {}", host.host, Look::of_host(host).word, notes::host_detail(host))
    });
    let notes = notes::about(connector).into_iter().chain(choices).chain(hosts);
    let message: String = notes.map(|note| note + "\n").chain(findings).collect();
    if !message.is_empty() {
        suite.set_system_out(message);
    }
    suite
}

fn requirement_case(class: &str, requirement: &Requirement) -> TestCase {
    let outcome = match requirement.status {
        RequirementStatus::Met => Status::Passed,
        RequirementStatus::NotMet => Status::Failed,
        RequirementStatus::CouldNotCheck => Status::CouldNotRun,
        RequirementStatus::NeedsAPerson => Status::Skipped,
    };
    let details = details([("Fix", requirement.fix.as_deref())]);
    case(class, &requirement.id, status(outcome, &requirement.message, &details, false), 0)
}

fn check_case(class: &str, check: &Check) -> TestCase {
    let details = check_details(check);
    let phase = check
        .phase
        .filter(|_| check.scenario.is_none())
        .map(|phase| toolvouch_core::json::word_for(phase) + ": ");
    let mut case = case(
        class,
        &(phase.unwrap_or_default() + &style::check_label(check)),
        status(check.status, &check.message, &details, check.flaky),
        check.duration_ms,
    );
    let mut output = Vec::new();
    if let Some(ask) = check.ask.as_ref().filter(|ask| !ask.tries.is_empty()) {
        output.extend([ask.pass_rate.describe(), asks::facts(ask)]);
        output.extend(asks::comparison(ask));
        output.push(asks::all_tries(check, ask));
    }
    if !check.console_output.is_empty() {
        output.push(style::console_text(check));
    }
    if !output.is_empty() {
        case.set_system_out(output.join("\n"));
    }
    if let Some(place) = &check.location {
        case.extra.insert("file".into(), place.file.as_str().into());
        case.extra.insert("line".into(), place.line.to_string().into());
    }
    case
}

fn test_case(class: &str, row: &TestRow) -> TestCase {
    let [expected, actual] = [&row.expected, &row.actual]
        .map(|value| value.as_ref().map(|value| style::show_value(Some(value))));
    let details = details([("Expected", expected.as_deref()), ("Actual", actual.as_deref())]);
    case(
        class,
        &row.name,
        status(row.status.into(), row.message.as_deref().unwrap_or_default(), &details, false),
        row.duration_ms,
    )
}

fn case(class: &str, name: &str, status: TestCaseStatus, duration_ms: u64) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(class).set_time(Duration::from_millis(duration_ms));
    case
}

fn status(status: Status, message: &str, details: &str, is_flaky: bool) -> TestCaseStatus {
    match status {
        Status::Passed => {
            let mut success = TestCaseStatus::success();
            success.add_reruns(is_flaky.then(|| TestRerun::new(NonSuccessKind::Failure)));
            success
        }
        Status::Failed => problem(NonSuccessKind::Failure, "failed", message, details),
        Status::CouldNotRun => problem(NonSuccessKind::Error, "could_not_run", message, details),
        Status::NotRun | Status::NotApplicable | Status::Skipped => {
            let mut skipped = TestCaseStatus::skipped();
            skipped.set_message(message);
            skipped
        }
    }
}

fn problem(kind: NonSuccessKind, name: &str, message: &str, details: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(name).set_message(message).set_description(format!("{message}\n{details}"));
    status
}
