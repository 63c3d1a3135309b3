//! `init`: drafts a fixture for each capability that may be called, plays the drafts again on a new
//! connection, and keeps those that pass both times.

mod calls;
mod chains;
mod confirm;
mod drafter;

use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use toolvouch_core::model::coverage::Coverage;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::verdict::Inventory;
use toolvouch_core::suite::Fixture;
use toolvouch_core::words;

use super::task::Task;
use crate::recorder::Recorder;
use crate::session::Session;
use crate::session::policy::CallPolicy;
use drafter::Drafter;

/// Long enough for a clock that shows seconds to move.
const CALL_INTERVAL: Duration = Duration::from_millis(1_100);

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
    let mut drafter = Drafter::new(recorder, session, policy, known);
    drafter.draft_all().await;
    // On another connection, so that what belongs to a process or a session differs too.
    if !drafter.drafts.is_empty() {
        tokio::join!(drafter.restart(), tokio::time::sleep(CALL_INTERVAL));
    }
    let (covered, checks): (Vec<_>, Vec<_>) = drafter.confirm_all().await.into_iter().unzip();
    let Drafter { recorder, session, feeder, notes, .. } = drafter;
    session.close().await;
    recorder.explored.writes = feeder.report_writes();
    recorder.explored.coverage =
        Some(Coverage::of(&catalog, &covered)).filter(|coverage| coverage.total > 0);
    let step = match checks.len() {
        0 => {
            // A suite with no fixture checks nothing, whatever the server offers.
            recorder.offers = Inventory::Nothing;
            StepReport::new(Step::FixtureCall, Status::NotApplicable, "No fixture could be written")
                .with_fix(
                    "Complete a fixture that is commented out, or allow a tool with `--tool NAME`.",
                )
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
    recorder
        .conclude_with(StepReport { checks, notes, ..step.taking(started.elapsed()) }, findings);
}
