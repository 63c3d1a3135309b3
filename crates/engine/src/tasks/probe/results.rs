//! Writes a played case down, as a check and its findings.

use serde_json::{Map, Value};
use toolvouch_core::analysis::probe::{self, Case, OfferedFixture, ProbeResult, Scenario};
use toolvouch_core::model::finding::{Finding, Rule, Severity, Violation};
use toolvouch_core::model::outcome::{CallFailure, Outcome};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::Check;
use toolvouch_core::suite::{CallRequest, Fixture};
use toolvouch_core::{json, judge, words};

use super::prober::Prober;

const MAX_ARGUMENTS_SHOWN_LENGTH: usize = 2_000;

impl Prober<'_> {
    pub(super) fn write_down(
        &mut self,
        case: &Case,
        fixture: &Fixture,
        result: &ProbeResult,
        outcome: &Outcome,
    ) {
        let redactor = &self.recorder.redactor.clone();
        let mut check = Check {
            status: Status::Passed,
            duration_ms: words::millis(outcome.duration),
            ..judge::not_run(fixture, "")
        };
        if check.args.to_string().len() > MAX_ARGUMENTS_SHOWN_LENGTH {
            check.args = Value::Object(Map::new());
        }
        let mut seen = outcome.observations.clone();
        // An odd input may fairly get a large answer.
        seen.retain(|seen| seen.rule != Rule::LARGE_RESULT || case.scenario == Scenario::HappyPath);
        // The review of the answer says this, with the case.
        seen.retain(|seen| seen.rule != Rule::ERROR_AS_SUCCESS);
        seen.extend(self.recorder.connection_log.take_observations());
        let mut findings: Vec<_> = seen
            .into_iter()
            .map(|seen| self.add(case, &self.tool.pointer.clone(), "", seen, None))
            .collect();
        match result {
            ProbeResult::Answers => check.message = "It answers".to_owned(),
            ProbeResult::Refuses => check.message = "It refuses".to_owned(),
            ProbeResult::Unproven(why) => {
                (check.status, check.message) = (Status::NotApplicable, format!("It {why}"))
            }
            ProbeResult::Blocked { cause, fix } => {
                self.tool.is_blocked = true;
                check.fail(
                    Status::CouldNotRun,
                    redactor
                        .quoted(&format!("`{}` could not be probed", check.target), Some(cause)),
                    fix,
                );
            }
            ProbeResult::Fault { rule, words, quote } => {
                let seen = Violation { quote: quote.clone(), ..Violation::new(*rule, *words) };
                findings
                    .insert(0, self.report(case, &self.tool.pointer.clone(), seen, Some(outcome)));
                check.message = findings[0].message.clone();
            }
        }
        findings.extend(self.review(case, outcome));
        if let Some(error) = findings.iter().find(|finding| finding.severity == Severity::Error) {
            check.fail(Status::Failed, &error.message, &error.fix);
            check.excerpt = outcome
                .answer
                .as_ref()
                .map(|answer| judge::excerpt(answer, redactor))
                .unwrap_or_default();
        }
        self.checks.push(check);
    }

    /// Each rule is reported once for a tool.
    fn review(&mut self, case: &Case, outcome: &Outcome) -> Vec<Finding> {
        // JavaScript has no `isError` and no content blocks, and its errors are judged as thrown.
        let answer =
            outcome.answer.as_ref().ok().filter(|_| self.session.connector.mcp_client().is_some());
        let seen = answer.map(|answer| probe::review(case, answer, &self.feeder.known_paths));
        let case = &Case { subject: String::new(), ..case.clone() };
        let pointer = self.tool.pointer.clone();
        let findings = seen.into_iter().flatten().map(|seen| {
            let is_refusal =
                seen.rule == Rule::ERROR_AS_SUCCESS && case.scenario == Scenario::Validation;
            self.report(case, &pointer, seen, Some(outcome).filter(|_| is_refusal))
        });
        findings.collect()
    }

    /// Writes down something that takes several calls to try. `seen` is what was wrong, and its
    /// message follows the tool's name.
    pub(super) fn write_down_trial(
        &mut self,
        tool: &str,
        label: &str,
        passed: &str,
        seen: Option<Violation>,
    ) {
        let fixture = Fixture {
            label: Some(format!("{tool}, {label}")),
            ..Fixture::new(CallRequest::tool(tool, Map::new()))
        };
        let mut check = Check { status: Status::Passed, ..judge::not_run(&fixture, passed) };
        if let Some(seen) = seen {
            let position = self.session.catalog.tools.position(tool).unwrap_or_default();
            let seen = Violation { message: format!("`{tool}` {}", seen.message), ..seen };
            let finding = self.recorder.finding(Step::Probe, seen.at(format!("/tools/{position}")));
            check.message.clone_from(&finding.message);
            if finding.severity == Severity::Error {
                check.fail(Status::Failed, &finding.message, &finding.fix);
            }
            self.findings.push(finding);
        }
        self.checks.push(check);
    }

    pub(super) fn could_not_try(&mut self, label: &str, failure: &CallFailure) {
        let mut check = judge::not_run(&Fixture::new(CallRequest::tool(label, Map::new())), "");
        let message = self.recorder.redactor.quoted(&failure.message, failure.quote.as_deref());
        check.fail(Status::CouldNotRun, message, &failure.fix);
        self.checks.push(check);
    }

    /// What the connection showed only while arguments were being looked for.
    pub(super) fn add_findings_of_search(&mut self) {
        for seen in std::mem::take(&mut self.feeder.observations) {
            if self.findings.iter().all(|finding| finding.rule != seen.rule) {
                self.findings.push(self.recorder.finding(Step::Probe, seen));
            }
        }
    }

    /// The observation's message follows the tool's name.
    pub(super) fn report(
        &mut self,
        case: &Case,
        pointer: &str,
        seen: Violation,
        outcome: Option<&Outcome>,
    ) -> Finding {
        let message = format!(
            "With {}, `{}` {}",
            case.change,
            json::to_text(&case.call["tool"]),
            seen.message
        );
        let is_everywhere = seen.rule == Rule::LEAKED_SECRET;
        self.add(
            case,
            pointer,
            if is_everywhere { "" } else { &case.subject },
            Violation { message, ..seen },
            outcome,
        )
    }

    fn add(
        &mut self,
        case: &Case,
        pointer: &str,
        subject: &str,
        seen: Violation,
        outcome: Option<&Outcome>,
    ) -> Finding {
        let finding = self.recorder.finding(Step::Probe, seen.at(pointer));
        if self.tool.reported.insert((finding.rule.id, subject.to_owned())) {
            let rules = &self.session.job.rules;
            let offer = OfferedFixture {
                case,
                mock_keys: &self.mock_keys,
                rules,
                redactor: &self.recorder.redactor,
            };
            self.findings
                .push(Finding { fixture: offer.fixture(finding.rule, outcome), ..finding.clone() });
        }
        finding
    }
}
