//! `toolvouch probe`.

use toolvouch_engine::tasks;

use crate::cli::Probe;
use crate::error::Error;
use crate::runs::{once, watch};

pub async fn probe(arguments: &Probe) -> Result<u8, Error> {
    let task = || tasks::probe::Probe { policy: arguments.writes.policy(), seed: arguments.seed };
    watch::run(&arguments.scope, arguments.watch, async || once(&arguments.scope, task()).await)
        .await
}
