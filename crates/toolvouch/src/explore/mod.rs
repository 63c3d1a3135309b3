//! `toolvouch init`, `lint`, `probe`, `snapshot` and `diff`.

pub mod diff;
pub mod init;
pub mod snapshots;

use toolvouch_engine::Task;
use toolvouch_engine::explore::Exploring;

use crate::cli::{Lint, Probe, Scope};
use crate::error::Error;
use crate::runs::{Reporter, selection, watch};

pub async fn lint(arguments: &Lint) -> Result<u8, Error> {
    watch::run(&arguments.scope, arguments.watch, async || once(&arguments.scope, Exploring::Lint).await)
        .await
}

pub async fn probe(arguments: &Probe) -> Result<u8, Error> {
    let probing = Exploring::Probe { permission: arguments.writes.permission(), seed: arguments.seed };
    watch::run(&arguments.scope, arguments.watch, async || once(&arguments.scope, probing.clone()).await)
        .await
}

async fn once(scope: &Scope, exploring: Exploring) -> Result<u8, Error> {
    let reporter = Reporter::begin(scope)?;
    let report = reporter.run(selection::select(scope, None)?, Task::Explore(exploring)).await?;
    reporter.end(&report)
}
