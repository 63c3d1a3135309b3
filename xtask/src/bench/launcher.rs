//! The npm package's launcher, beside the binary that it starts.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;

use super::Row;
use super::measure::{Contender, race};
use crate::repository::VERSION;
use crate::shell::run;
use crate::targets::Target;
use crate::{dist, programs};

const ROUNDS: usize = 41;
const MAX_EXTRA: Duration = Duration::from_millis(50);

pub fn rows() -> Result<Vec<Row>> {
    let folder = TempDir::new()?;
    let packed = dist::pack(&programs::timed(), Target::host()?, folder.path())?;
    let tarballs = packed.iter().filter(|file| file.extension().is_some_and(|end| end == "tgz"));
    let mut npm = Command::new("npm");
    npm.args(["install", "--silent", "--offline", "--no-audit", "--prefix"]).arg(folder.path());
    run(npm.args(tarballs))?;
    let contender = |program| {
        let mut command = Command::new(program);
        // With this variable, Node takes longer to read the certificates than to start.
        command.arg("--version").env_remove("NODE_EXTRA_CA_CERTS");
        Contender { command, proof: format!("toolvouch {VERSION}") }
    };
    let mut launcher = contender(folder.path().join("node_modules/.bin/toolvouch"));
    let (ours, peer) = race(&mut launcher, &mut contender(programs::timed()), ROUNDS)?;
    Ok(vec![Row {
        case: "Starting through the npm launcher",
        peer_name: "the binary alone",
        ours,
        peer,
        target: (peer + MAX_EXTRA).div_duration_f64(peer),
        peak_mib: None,
    }])
}
