//! Writes a played case down, as a check and its findings.

use serde_json::{Map, Value};
use toolvouch_core::analysis::probe::{Case, OfferedFixture, ProbeResult, Scenario};
use toolvouch_core::model::finding::{Finding, Rule, Severity, Violation};
use toolvouch_core::model::outcome::Outcome;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::Check;
use toolvouch_core::suite::Fixture;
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
