//! `toolvouch lint`.

use toolvouch_engine::tasks;

use crate::cli::Lint;
use crate::error::Error;
use crate::runs::{once, watch};

pub async fn lint(arguments: &Lint) -> Result<u8, Error> {
    watch::run(&arguments.scope, arguments.watch, async || {
        once(&arguments.scope, tasks::lint::Lint).await
    })
    .await
}
