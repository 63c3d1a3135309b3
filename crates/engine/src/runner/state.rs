//! What all steps of one connector share while they run.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use toolvouch_core::model::step::Step;
use toolvouch_core::model::step_report::Phase;
use toolvouch_core::suite::PlannedStep;

use super::scope::Scope;
use super::sessions::Sessions;
use super::tally::Tally;
use crate::lock;
use crate::recorder::Recorder;
use crate::session::{Opener, Purpose, Session};

/// How long a call that is under way gets to answer after an interrupt, so that cleanup learns what
/// it made.
const INTERRUPT_GRACE: Duration = Duration::from_secs(3);

pub struct Runner<'r> {
    /// Its catalog and its scripts stay in use when its connection is gone.
    pub first: Arc<Session>,
    pub opener: Opener,
    /// For every step but those of an isolated scenario.
    pub shared: Sessions,
    pub updates_golden: bool,
    pub total: usize,
    pub tally: Mutex<Tally<'r>>,
}

/// A step, with what it runs in.
#[derive(Clone, Copy)]
pub struct Current<'a> {
    pub step: PlannedStep<'a>,
    pub scope: &'a Scope,
    pub sessions: &'a Sessions,
}

impl Current<'_> {
    pub fn is_cleanup(&self) -> bool {
        self.step.phase == Some(Phase::Cleanup)
    }

    pub fn purpose(&self) -> Purpose {
        if self.is_cleanup() { Purpose::Cleanup } else { Purpose::Normal }
    }
}

impl<'r> Runner<'r> {
    /// Findings are filed under `step`.
    pub fn new(recorder: &'r mut Recorder, session: Session, step: Step) -> Self {
        let first = Arc::new(session);
        Self {
            opener: Opener::new(recorder),
            shared: Sessions::starting_with(first.clone()),
            updates_golden: false,
            total: first.job.connector.fixtures.step_count(),
            tally: Mutex::new(Tally::new(recorder, step)),
            first,
        }
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally<'r>> {
        lock(&self.tally)
    }

    pub fn is_interrupted(&self) -> bool {
        self.first.job.interrupt.is_cancelled()
    }

    /// Resolves when a step that is under way is given up.
    pub async fn given_up(&self) {
        let job = &self.first.job;
        job.interrupt.cancelled().await;
        if job.connector.fixtures.has_cleanup() {
            tokio::time::sleep(INTERRUPT_GRACE).await;
        }
    }
}
