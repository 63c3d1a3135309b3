//! `toolvouch probe`.

use toolvouch_engine::explore::Exploring;

use crate::cli::Probe;
use crate::error::Error;
use crate::runs::{once, watch};

pub async fn probe(arguments: &Probe) -> Result<u8, Error> {
    let probing =
        Exploring::Probe { permission: arguments.writes.permission(), seed: arguments.seed };
    watch::run(&arguments.scope, arguments.watch, async || {
        once(&arguments.scope, probing.clone()).await
    })
    .await
}
