//! `toolvouch audit`.

use toolvouch_engine::tasks::audit::Audit;

use super::probe;
use crate::cli::Probe;
use crate::error::Error;
use crate::runs::{once, watch};

pub async fn run(arguments: &Probe) -> Result<u8, Error> {
    let scope = &arguments.scope;
    let task = || Audit { probe: probe::task(arguments) };
    watch::run(scope, arguments.watch, async || once(scope, task()).await).await
}
