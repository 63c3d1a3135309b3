//! One connector's steps and findings, while they are being gathered.

use std::sync::Arc;
use std::time::Duration;

use toolvouch_core::analysis::drift::Snapshot;
use toolvouch_core::analysis::health::{self, Listed};
use toolvouch_core::judge;
use toolvouch_core::model::catalog::{Catalog, List};
use toolvouch_core::model::exploration::Exploration;
use toolvouch_core::model::finding::{Finding, Rule, Severity, Violation};
use toolvouch_core::model::outcome::{CallFailure, Cause, Outcome, Stage};
use toolvouch_core::model::report::{ConnectorReport, Identity};
use toolvouch_core::model::revision::Revision;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::verdict::Inventory;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{ConnectorConfig, Source};
use toolvouch_mcp::ConnectionLog;
use toolvouch_mcp::oauth::Authenticator;
use toolvouch_npm::Spec;

use crate::{Job, Opening, Report};

/// Enough to show a pattern. A thousand tools with one fault would bury everything else.
const MAX_FINDINGS_PER_RULE: usize = 10;
const STDERR_LINES: usize = 20;
const STDERR_BYTES: usize = 4_000;

pub struct Record<'a> {
    pub job: &'a Job,
    pub connector: &'a ConnectorConfig,
    pub redactor: &'a Arc<Redactor>,
    pub connection_log: Arc<ConnectionLog>,
    pub identity: Identity,
    pub offers: Inventory,
    /// Why the connector did not open, where the facts say more than its step does.
    pub stop: Option<CallFailure>,
    pub authenticator: Option<Arc<Authenticator>>,
    /// What an npm package says of itself, even if it cannot be imported.
    pub package: Option<Opening>,
    pub explored: Exploration,
    steps: Vec<StepReport>,
    findings: Vec<Finding>,
}

impl<'a> Record<'a> {
    pub fn new(job: &'a Job, redactor: &'a Arc<Redactor>, connection_log: ConnectionLog) -> Self {
        let connector = &job.connector;
        let identity = Identity {
            endpoint: connector.source.as_ref().map(|source| source.words().join(" ")),
            ..Identity::default()
        };
        let (steps, findings) = Default::default();
        Self {
            job,
            connector,
            redactor,
            connection_log: Arc::new(connection_log),
            identity,
            offers: Inventory::Nothing,
            stop: None,
            authenticator: None,
            package: None,
            explored: Exploration {
                filtered_out: Some(connector.filtered_out).filter(|count| *count > 0),
                ..Exploration::default()
            },
            steps,
            findings,
        }
    }

    /// Replaces any earlier report of the same step: a 401 late in a run still fails `auth`.
    pub fn set(&mut self, report: StepReport) {
        self.steps.retain(|earlier| earlier.step != report.step);
        self.steps.push(report);
    }

    pub fn get(&self, step: Step) -> Option<&StepReport> {
        self.steps.iter().find(|report| report.step == step)
    }

    pub fn failure(&self, step: Step, no_answer: &CallFailure) -> StepReport {
        let message = self.redactor.quoted(&no_answer.message, no_answer.quote.as_deref());
        StepReport {
            stderr: self.stderr(),
            ..StepReport::new(step, no_answer.status(), message).with_fix(&no_answer.fix)
        }
    }

    pub fn stderr(&self) -> Option<String> {
        self.connection_log
            .stderr()
            .map(|stderr| self.redactor.ending(&stderr, STDERR_LINES, STDERR_BYTES))
    }

    pub fn finding(&self, step: Step, seen: Violation) -> Finding {
        Finding::new(seen, step, &self.connector.allow_findings, self.redactor)
    }

    /// Sets a step with all of its findings, however many. The first error among them fails it.
    pub fn conclude_with(&mut self, mut report: StepReport, findings: Vec<Finding>) {
        report.fail_by(&findings);
        self.findings.extend(findings);
        self.conclude(report);
    }

    pub fn forget_findings_of(&mut self, rules: &[Rule]) {
        self.findings.retain(|finding| !rules.contains(&finding.rule));
    }

    /// Files observations as findings of `step`, and returns the first that is an error.
    pub fn file(&mut self, step: Step, observations: Vec<Violation>) -> Option<Finding> {
        let mut first_error = None;
        for seen in observations {
            let finding = self.finding(step, seen);
            if finding.severity == Severity::Error && first_error.is_none() {
                first_error = Some(finding.clone());
            }
            let alike: Vec<_> =
                self.findings.iter().filter(|earlier| earlier.rule == finding.rule).collect();
            if alike.len() < MAX_FINDINGS_PER_RULE
                && alike.iter().all(|earlier| {
                    (&earlier.message, &earlier.pointer) != (&finding.message, &finding.pointer)
                })
            {
                self.findings.push(finding);
            }
        }
        first_error
    }

    /// Sets a step, after filing under it whatever the witness has seen. An error among that fails it.
    pub fn conclude(&mut self, mut report: StepReport) {
        let seen = self.connection_log.take_observations();
        report.fail_by(self.file(report.step, seen).as_slice());
        self.set(report);
    }

    /// What a call comes to that could not be made, since the connector did not open.
    pub fn outcome_of_opening(&self, took: Duration) -> Outcome {
        let step =
            self.steps.iter().filter(|step| step.status.is_problem()).min_by_key(|step| step.step);
        let cause = match (step, &self.stop) {
            (None, _) | (Some(StepReport { status: Status::CouldNotRun, .. }), _) => Cause::Checker,
            (Some(StepReport { step: Step::Auth, .. }), _) => Cause::Unauthorized,
            (_, Some(stop)) => stop.cause,
            (_, None) => Cause::Unusable,
        };
        let message =
            step.map_or("The connector does not say where its tools are", |step| &step.message);
        let no_answer = CallFailure::new(cause, message, "")
            .quoting(step.and_then(|step| step.stderr.clone()).unwrap_or_default());
        Outcome { stage: Stage::Load, ..Outcome::new(took, Err(no_answer)) }
    }

    /// Tells the job's sink what the opening showed. There is no list if it did not open.
    pub fn report_opening(&mut self, catalog: Option<&Catalog>) {
        let Some(sink) = &self.job.sink else { return };
        let tools = catalog.map(|catalog| &catalog.tools);
        let name = &self.connector.name;
        let none = List::default();
        let mut opening = self
            .package
            .take()
            .unwrap_or_else(|| Opening::of_list(name, tools.unwrap_or(&none), self.redactor));
        let names_exports =
            matches!(&self.connector.source, Some(Source::Npm(source)) if source.exports.is_some());
        opening.is_complete = tools.is_some_and(|list| !list.incomplete)
            && !(names_exports && self.job.version.is_none());
        if tools.is_none_or(|list| list.incomplete && list.items.is_empty()) {
            opening.failure = health::Observation::of(
                &self.outcome_of_opening(Duration::ZERO),
                &self.job.rules,
                self.redactor,
            );
        }
        match &self.connector.source {
            Some(Source::Code(_)) if opening.tools.is_empty() => {
                opening.tools.push(Listed::named(name))
            }
            Some(Source::Npm(source)) if opening.package.npm_version.is_none() => {
                let spec = Spec::published(&source.package);
                opening.package.npm_package_name =
                    spec.as_ref().ok().and_then(Spec::name).unwrap_or(name).to_owned();
            }
            _ => {}
        }
        opening.snapshot =
            catalog.filter(|_| self.job.follows_drift).and_then(|catalog| self.snapshot(catalog));
        sink(Report::Opened(Box::new(opening)));
    }

    /// None if a list broke off, since what it lacks would look removed.
    pub fn snapshot(&self, catalog: &Catalog) -> Option<Arc<Snapshot>> {
        let revision = self.identity.protocol_version.as_deref().and_then(Revision::parse);
        let agreed =
            revision.map(|revision| (revision.to_string(), toolvouch_mcp::capabilities(revision)));
        catalog.is_complete().then(|| Snapshot::of(catalog, agreed, self.redactor).into())
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn report(&self) -> ConnectorReport {
        let mut steps = self.steps.clone();
        if self.get(Step::FixtureCall).is_none() {
            let cause = steps
                .iter()
                .filter(|report| report.status.is_problem())
                .map(|report| report.step)
                .max();
            let message = format!("Stopped by {}", cause.map_or("an earlier step", Step::name));
            let checks = self
                .connector
                .fixtures
                .iter()
                .map(|fixture| judge::not_run(fixture, &message))
                .collect();
            steps.push(StepReport {
                checks,
                ..StepReport::new(Step::FixtureCall, Status::NotRun, message)
            });
        }
        let mut report = ConnectorReport::new(
            self.connector.name.clone(),
            steps,
            self.findings.clone(),
            self.offers,
        );
        report.identity = self.identity.clone();
        report.version = self.job.version;
        report.explored = self.explored.clone();
        report.location = self.connector.location.clone();
        report
    }
}
