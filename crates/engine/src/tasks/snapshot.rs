//! `snapshot`: writes down what a connector offers.

use futures_util::future::BoxFuture;
use toolvouch_core::suite::Fixture;

use super::task::Task;
use crate::recorder::Recorder;
use crate::session::Session;

pub struct Snapshot;

impl Task for Snapshot {
    fn run<'a>(
        &'a self,
        session: Session,
        recorder: &'a mut Recorder,
        _: &'a [Fixture],
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {
            recorder.explored.snapshot = recorder.snapshot(&session.catalog);
            session.close().await;
        })
    }
}
