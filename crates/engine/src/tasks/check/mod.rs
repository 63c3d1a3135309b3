//! `check`: runs a connector's fixtures.

mod attempt;
mod fixtures;

use futures_util::future::BoxFuture;
use toolvouch_core::model::coverage::Coverage;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::Fixture;

use super::diff;
use super::task::Task;
use crate::accounts::auth_step;
use crate::recorder::Recorder;
use crate::session::Session;

#[derive(Default)]
pub struct Check {
    /// A percentage.
    pub min_coverage: Option<u8>,
}

impl Task for Check {
    fn runs_checks(&self) -> bool {
        true
    }

    fn run<'a>(
        &'a self,
        session: Session,
        recorder: &'a mut Recorder,
        _: &'a [Fixture],
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {
            diff::compare_with_lock(recorder, &session.catalog);
            if session.job.connector.fixtures.is_empty() {
                recorder.begin(Step::SmokeCall);
                recorder.set(StepReport::new(
                    Step::FixtureCall,
                    Status::NotApplicable,
                    "No fixtures are declared",
                ));
                fixtures::smoke_call(recorder, &session).await;
            } else {
                recorder.begin(Step::FixtureCall);
                fixtures::call_all(recorder, &session).await;
            }
            self.measure_coverage(recorder, &session);
            auth_step::conclude(recorder);
            session.close().await;
        })
    }
}

impl Check {
    fn measure_coverage(&self, recorder: &mut Recorder, session: &Session) {
        let called = session.job.connector.fixtures.iter().map(|fixture| &fixture.request.target);
        let coverage = Coverage::of(&session.catalog, called);
        if let Some(too_low) = self.min_coverage.and_then(|minimum| coverage.check_minimum(minimum))
            && let Some(step) = recorder.get(Step::FixtureCall).cloned()
        {
            recorder.conclude_with(step, vec![recorder.finding(Step::FixtureCall, too_low)]);
        }
        recorder.explored.coverage = Some(coverage).filter(|coverage| coverage.total > 0);
    }
}
