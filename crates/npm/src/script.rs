//! A script of our own in the confinement of a package, with no permission at all.

use std::net::TcpListener;

use tokio::sync::SemaphorePermit;
use toolvouch_process::Child;

use crate::run::{Launched, Script, launch_script};
use crate::{Fault, Isolation, Npm, cache};

/// Dropping it kills the process.
pub struct RunningScript<'a> {
    pub child: Child,
    pub isolation: Isolation,
    /// Nothing answers on the one port that the confinement leaves open, and no other program can
    /// take it.
    _listener: TcpListener,
    _turn: SemaphorePermit<'a>,
}

impl Npm {
    /// It waits for its turn among the running packages.
    pub async fn start_script(&self, script: Script<'_>) -> Result<RunningScript<'_>, Fault> {
        let shared = &self.0;
        let deno = shared.deno().await?;
        let root = shared.settings.cache.join("scripts").join(cache::key([script.source]));
        let folder = root.join("script");
        if !folder.join("main.mjs").exists() {
            cache::write(&folder.join("package.json"), "{}")?;
            cache::write(&folder.join("main.mjs"), script.source)?;
        }
        let turn = shared.running.acquire().await;
        let turn = turn.map_err(|error| Fault::Start(error.to_string()))?;
        let Launched { child, listener, isolation, .. } =
            launch_script(shared, deno, &script, &root, folder)?;
        Ok(RunningScript { child, isolation, _listener: listener, _turn: turn })
    }
}
