//! `probe`: takes each tool through its scenarios.

mod cases;
mod crossed_answers;
mod identities;
mod paging;
mod prober;
mod results;
mod scenarios;
mod shared_state;

use std::time::Instant;

use futures_util::future::BoxFuture;
use toolvouch_core::model::catalog::{self, Kind};
use toolvouch_core::model::exploration::LeftOut;
use toolvouch_core::model::finding::Severity;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::{Check, StepReport};
use toolvouch_core::suite::Fixture;
use toolvouch_core::words;

use super::feeding::Feeder;
use super::task::Task;
use crate::recorder::Recorder;
use crate::session::Session;
use crate::session::policy::CallPolicy;
use prober::{Prober, ToolState};

pub struct Probe {
    pub policy: CallPolicy,
    pub seed: u64,
}

impl Task for Probe {
    fn ends_leftovers(&self) -> bool {
        true
    }

    fn run<'a>(
        &'a self,
        session: Session,
        recorder: &'a mut Recorder,
        examples: &'a [Fixture],
    ) -> BoxFuture<'a, ()> {
        Box::pin(probe(recorder, session, examples, self))
    }
}

async fn probe(recorder: &mut Recorder, session: Session, known: &[Fixture], task: &Probe) {
    let Probe { policy, seed } = task;
    let seed = *seed;
    let has_none = session.catalog.tools.items.is_empty().then(|| {
        (
            "The connector has no tools".to_owned(),
            "Pick another connector with `--only`.".to_owned(),
        )
    });
    if let Some((message, fix)) = has_none.or(policy.unknown_tool(&session.catalog.tools)) {
        recorder.set(StepReport::new(Step::Probe, Status::NotApplicable, message).with_fix(fix));
        return session.close().await;
    }
    let started = Instant::now();
    let tools = session.catalog.tools.items.clone();
    let mut prober = Prober {
        recorder,
        session,
        is_down: false,
        tool: ToolState::default(),
        previous: None,
        mock_keys: Vec::new(),
        checks: Vec::new(),
        findings: Vec::new(),
        notes: Vec::new(),
        feeder: Feeder::default(),
        read_only_calls: Vec::new(),
        working_writes: Vec::new(),
    };
    let is_wanted =
        |name: &str| policy.tools.is_empty() || policy.tools.iter().any(|named| named == name);
    prober.feeder.explore(&mut prober.session, prober.recorder, policy, known, &is_wanted).await;
    let mut wanted: Vec<_> =
        tools.iter().enumerate().filter(|(_, tool)| is_wanted(catalog::name(tool))).collect();
    wanted.sort_by_key(|(_, tool)| prober.feeder.turn(&prober.session, policy, tool));
    let mut probed = 0;
    for (done, (position, tool)) in wanted.iter().enumerate() {
        let name = catalog::name(tool);
        prober.recorder.progress(format!("{name} ({} of {})", done + 1, wanted.len()));
        prober.tool = ToolState { pointer: format!("/tools/{position}"), ..ToolState::default() };
        match prober.probe_tool(tool, known, policy, seed).await {
            Ok(()) => probed += 1,
            Err(reason) => {
                let doubt = policy.doubtful_hint(&prober.session.catalog.tools, tool);
                prober
                    .findings
                    .extend(doubt.map(|seen| prober.recorder.finding(Step::Probe, seen)));
                let left_out =
                    LeftOut { kind: Kind::Tool, name: name.to_owned(), reason, fixture: None };
                prober.recorder.explored.left_out.push(left_out);
            }
        }
    }
    prober.try_two_clients().await;
    prober.try_identities(policy, &is_wanted).await;
    prober.add_findings_of_search();
    prober.recorder.explored.writes = prober.feeder.report_writes();
    let Prober { recorder, session, checks, mut findings, notes, .. } = prober;
    let proved = probed - recorder.explored.unproven.len();
    if let Some(client) = session.connector.mcp_client() {
        client.observe_leftovers().await;
    }
    session.close().await;
    findings.sort_by_key(|finding| (finding.severity != Severity::Error, finding.rule.id));
    let step = StepReport { notes, ..summarise(&checks, probed, proved, seed) };
    recorder.conclude_with(StepReport { checks, ..step.taking(started.elapsed()) }, findings);
}

impl Prober<'_> {
    /// Only over HTTP do two clients share one process.
    async fn try_two_clients(&mut self) {
        let client = self.session.connector.mcp_client();
        if !self.is_down && client.is_some_and(|client| client.transport() != "stdio") {
            self.recorder.progress("two clients".to_owned());
            self.try_crossed_answers().await;
            self.try_shared_state().await;
        }
    }
}

fn summarise(checks: &[Check], tools: usize, proved: usize, seed: u64) -> StepReport {
    let judged = checks.iter().filter(|check| check.status != Status::NotApplicable).count();
    match checks.iter().find(|check| check.status == Status::CouldNotRun) {
        Some(check) => StepReport::new(Step::Probe, Status::CouldNotRun, &check.message)
            .with_fix(check.fix.clone().unwrap_or_default()),
        None if tools == 0 => {
            StepReport::new(Step::Probe, Status::NotApplicable, "No tool could be probed")
                .with_fix("Name a tool that may be called with `--tool NAME`, or allow all with `--allow-writes`.")
        }
        None if proved == 0 => {
            StepReport::new(Step::Probe, Status::NotApplicable, "No tool had a successful call")
                .with_fix("Write a fixture with arguments that work, and for JavaScript with `mocks`. `probe` then starts from it.")
        }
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
