//! `load`: repeats fixtures from many sessions, and judges every answer.

use futures_util::future::BoxFuture;
use toolvouch_core::model::step::Step;
use toolvouch_core::suite::Fixture;

use super::task::Task;
use crate::accounts::auth_step;
use crate::recorder::Recorder;
use crate::runner::Runner;
pub use crate::runner::load::{Length, Load};
use crate::session::Session;

impl Task for Load {
    fn repeats_fixtures(&self) -> bool {
        true
    }

    fn run<'a>(
        &'a self,
        session: Session,
        recorder: &'a mut Recorder,
        _: &'a [Fixture],
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {
            let job = session.job.clone();
            recorder.begin(Step::Load);
            Runner::new(recorder, session, Step::Load).load(&job.connector.fixtures, self).await;
            auth_step::conclude(recorder);
        })
    }
}
