//! `toolvouch probe`.

use toolvouch_engine::tasks;

use crate::cli::Probe;
use crate::error::Error;
use crate::runs::{once, watch};

pub async fn probe(arguments: &Probe) -> Result<u8, Error> {
    let scope = &arguments.scope;
    watch::run(scope, arguments.watch, async || once(scope, task(arguments)).await).await
}

pub fn task(arguments: &Probe) -> tasks::probe::Probe {
    tasks::probe::Probe { policy: arguments.writes.policy(), seed: arguments.seed }
}
