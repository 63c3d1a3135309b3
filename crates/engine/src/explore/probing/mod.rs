//! `probe`: takes each tool through its scenarios.

mod playing;
mod recording;

use std::collections::HashSet;
use std::time::Instant;

use serde_json::{Map, Value};
use toolvouch_core::analysis::probe::{Case, Plan, ProbeResult, Scenario};
use toolvouch_core::model::catalog::{self, Kind};
use toolvouch_core::model::exploration::LeftOut;
use toolvouch_core::model::finding::{Finding, Rule, Severity, Violation};
use toolvouch_core::model::outcome::{Answer, Outcome};
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::{Check, StepReport};
use toolvouch_core::suite::{self, Fixture};
use toolvouch_core::{json, words};

use super::permission::Permission;
use super::{Say, guessing};
use crate::executor::{Backend, Executor};
use crate::record::Record;

/// Each costs a timeout or a restart, and a tool that has had this many has made its point.
const MAX_UNANSWERED: usize = 3;

pub async fn probe<'a>(
    record: &mut Record<'a>,
    executor: Executor<'a>,
    known: &[Fixture],
    (permission, seed): (&Permission, u64),
    say: Say<'_>,
) {
    let has_none = executor.catalog.tools.items.is_empty().then(|| {
        ("It has no tools".to_owned(), "Pick another connector with `--only`.".to_owned())
    });
    if let Some((message, fix)) = has_none.or(permission.unknown_name(&executor.catalog.tools)) {
        record.set(StepReport::new(Step::Probe, Status::NotApplicable, message).with_fix(fix));
        return executor.close().await;
    }
    let started = Instant::now();
    let tools = executor.catalog.tools.items.clone();
    let mut prober = Prober {
        record,
        executor,
        is_down: false,
        tool: ToolState::default(),
        previous: None,
        mock_keys: Vec::new(),
        checks: Vec::new(),
        findings: Vec::new(),
        notes: Vec::new(),
    };
    let mut probed = 0;
    for (position, tool) in tools.iter().enumerate() {
        let name = catalog::name(tool);
        if permission.tools.is_empty() || permission.tools.iter().any(|named| named == name) {
            say(format!("{name} ({} of {})", position + 1, tools.len()));
            prober.tool =
                ToolState { pointer: format!("/tools/{position}"), ..ToolState::default() };
            match prober.probe_tool(tool, known, permission, seed).await {
                Ok(()) => probed += 1,
                Err(reason) => {
                    let doubt = permission.doubt(&prober.executor.catalog.tools, tool);
                    prober
                        .findings
                        .extend(doubt.map(|seen| prober.record.finding(Step::Probe, seen)));
                    let left_out =
                        LeftOut { kind: Kind::Tool, name: name.to_owned(), reason, fixture: None };
                    prober.record.explored.left_out.push(left_out);
                }
            }
        }
    }
    let Prober { record, executor, checks, mut findings, notes, .. } = prober;
    let proved = probed - record.explored.unproven.len();
    executor.close().await;
    findings.sort_by_key(|finding| (finding.severity != Severity::Error, finding.rule.id));
    let step = StepReport { notes, ..summarise(&checks, probed, proved, seed) };
    record.conclude_with(StepReport { checks, ..step.taking(started.elapsed()) }, findings);
}

fn summarise(checks: &[Check], tools: usize, proved: usize, seed: u64) -> StepReport {
    let judged = checks.iter().filter(|check| check.status != Status::NotApplicable).count();
    match checks.iter().find(|check| check.status == Status::CouldNotRun) {
        Some(check) => StepReport::new(Step::Probe, Status::CouldNotRun, &check.message)
            .with_fix(check.fix.clone().unwrap_or_default()),
        None if tools == 0 => StepReport::new(Step::Probe, Status::NotApplicable, "No tool could be probed")
            .with_fix(
                "Name a tool that may be called with `--tool NAME`, or allow all with `--allow-writes`.",
            ),
        None if proved == 0 => StepReport::new(Step::Probe, Status::NotApplicable, "No tool was seen to work")
            .with_fix("Write a fixture with arguments that work, and for JavaScript with `mocks`. `probe` then starts from it."),
        None => {
            let message = format!(
                "{} on {}, with seed {seed}",
                words::count(judged, "case"),
                words::count(tools, "tool")
            );
            StepReport::new(Step::Probe, Status::Passed, message)
        }
    }
}

struct Prober<'r, 'a> {
    record: &'r mut Record<'a>,
    executor: Executor<'a>,
    /// The server could not be started again.
    is_down: bool,
    tool: ToolState,
    /// The last case that was answered, with its tool's pointer.
    previous: Option<(Case, String)>,
    /// The secrets that have made-up values.
    mock_keys: Vec<String>,
    checks: Vec<Check>,
    findings: Vec<Finding>,
    notes: Vec<String>,
}

#[derive(Default)]
struct ToolState {
    pointer: String,
    unanswered: usize,
    is_blocked: bool,
    has_worked: bool,
    /// Each rule and subject is reported once, with its first case.
    reported: HashSet<(&'static str, String)>,
}

impl Prober<'_, '_> {
    /// The error is why the tool is left out.
    async fn probe_tool(
        &mut self,
        tool: &Value,
        known: &[Fixture],
        permission: &Permission,
        seed: u64,
    ) -> Result<(), String> {
        let name = catalog::name(tool);
        let leave = permission.leave(&self.executor, tool, known)?;
        if self.is_down {
            return Err("The server is down".to_owned());
        }
        let schema = guessing::schema_of(&self.executor.backend, tool);
        let is_mocked = leave.mocks.is_some();
        let plan = Plan::new(name, &schema, leave.known, leave.mocks, seed)
            .ok_or("No arguments could be made that fit its schema")?;
        let mut happy_paths = plan.happy_paths();
        happy_paths.iter_mut().for_each(|case| case.is_known_good &= leave.is_known_good);
        let first = happy_paths
            .first()
            .and_then(|case| suite::read_call(&case.call))
            .ok_or("It needs a credential as an argument")?;
        if is_mocked {
            self.lend_secrets(&first).await;
        }
        let base = self.play_happy_paths(name, happy_paths).await;
        if !self.tool.has_worked {
            self.record.explored.unproven.push(name.to_owned());
        }
        let Some(base) = base else {
            self.notes.push(format!("`{name}` got no further than its happy path"));
            return Ok(());
        };

        let (mut cases, is_whole) = plan.variations(&base);
        if !is_whole {
            self.notes.push(format!(
                "`{name}` has a schema so large or so costly that only a part of it was varied"
            ));
        }
        let secrets = guessing::secrets_of(&self.executor.backend);
        cases.extend(secrets.iter().map(|(secret, _)| plan.without_secret(&base, secret)));
        for case in cases {
            self.play(case).await;
        }
        if !matches!(self.executor.backend, Backend::Server(_)) {
            self.play_upstream_faults(name, plan.upstream_faults(&base)).await;
        }
        if self.tool.unanswered >= MAX_UNANSWERED {
            self.notes.push(format!(
                "`{name}` left {MAX_UNANSWERED} cases unanswered, so any others were not played"
            ));
        }
        Ok(())
    }

    async fn lend_secrets(&mut self, call: &Fixture) {
        let mut lent = guessing::lend_secrets(&mut self.executor.backend, "");
        let answer = self.execute(call).await.answer.ok().filter(Answer::is_refusal);
        lent.extend(guessing::lend_secrets(
            &mut self.executor.backend,
            &answer.map(|answer| answer.text()).unwrap_or_default(),
        ));
        for (_, value) in guessing::secrets_of(&self.executor.backend) {
            self.record.redactor.add_secret(&value);
        }
        if !lent.is_empty() {
            self.notes.push(format!(
                "A made-up value stood in for {}",
                words::names(lent.iter().map(String::as_str))
            ));
        }
        self.mock_keys.extend(lent);
    }

    /// Gives the arguments that got furthest. With none, every other case would only repeat the fault.
    async fn play_happy_paths(
        &mut self,
        name: &str,
        cases: Vec<Case>,
    ) -> Option<Map<String, Value>> {
        let mut played = Vec::new();
        for case in cases {
            played.extend(
                self.play(case.clone()).await.map(|(ruling, outcome)| (case, ruling, outcome)),
            );
        }
        let progress = |ruling: &ProbeResult| match ruling {
            ProbeResult::Answers => Some(2),
            ProbeResult::Unproven(_) => Some(1),
            ProbeResult::Refuses => Some(0),
            ProbeResult::Blocked { .. } | ProbeResult::Fault { .. } => None,
        };
        let (case, ruling, outcome) =
            played.into_iter().max_by_key(|(_, ruling, _)| progress(ruling))?;
        progress(&ruling)?;
        self.tool.has_worked = matches!(ruling, ProbeResult::Answers);
        let body = |outcome: &Outcome| {
            outcome.answer.as_ref().ok().map(|answer| answer.body().into_owned())
        };
        let note = match ruling {
            ProbeResult::Answers => {
                let (_, again) = self.play(Case { change: format!("{}, a second time", case.change), ..case.clone() }).await?;
                let is_same = body(&outcome).zip(body(&again)).is_some_and(|(one, other)| json::equal(&one, &other));
                (!is_same).then(|| "answered the same call differently the second time".to_owned())
            }
            ProbeResult::Unproven(why) => Some(format!("{why}, so no answer of its own was seen. A fixture would supply one")),
            _ => Some("refused the made-up arguments, so no answer of its own was seen. A fixture would supply better ones".to_owned()),
        };
        self.notes.extend(note.map(|note| format!("`{name}` {note}")));
        Some(case.args())
    }

    async fn play_upstream_faults(&mut self, name: &str, mut cases: Vec<Case>) {
        cases.retain(|case| {
            case.scenario != Scenario::NonJsonBody
                || guessing::may_parse_json(&self.executor.backend)
        });
        for case in cases {
            match self.play(case).await {
                Some((ProbeResult::Unproven(why), _)) => {
                    return self.notes.push(format!("`{name}` {why}, so it met no upstream fault"));
                }
                None => return,
                Some(_) => {}
            }
        }
        if guessing::lacks_a_timeout(&self.executor.backend) {
            let message = format!(
                "`{name}` sets no time limit on `fetch`, so a service that hangs makes it hang"
            );
            let seen = Violation::new(Rule::NO_REQUEST_TIMEOUT, message).at(&self.tool.pointer);
            self.findings.push(self.record.finding(Step::Probe, seen));
        }
    }
}
