//! Checking an npm package beside bare Deno, and classifying long messages.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::Row;
use super::measure::{Contender, race};
use crate::shell::root;
use crate::{programs, tools};

pub fn rows() -> Result<Vec<Row>> {
    let folder = TempDir::new()?;
    Ok(vec![package(&folder)?, long_messages(&folder)?])
}

fn package(cache: &TempDir) -> Result<Row> {
    let deno = toolvouch_testkit::deno();
    let installed = tools::folder().join("node");
    let mut ours = Command::new(programs::timed());
    ours.args(["health", "--offline", "npm:./node_modules/@exalabs/ai-sdk"])
        .current_dir(&installed)
        .env("TOOLVOUCH_DENO", &deno)
        .env("TOOLVOUCH_CACHE", cache.path());
    // Beside the packages, so that it finds them.
    let script = installed.join("call-exa.mjs");
    std::fs::copy(root().join("xtask/peers/call-exa.mjs"), &script)?;
    let mut bare = Command::new(deno);
    bare.args([
        "run",
        "--no-config",
        "--no-lock",
        "--node-modules-dir=manual",
        "--cached-only",
        "--allow-env",
        "--allow-sys",
        "--allow-read",
    ])
    .arg(script);
    bare.env("DENO_DIR", cache.path().join("bare")).env("DENO_NO_UPDATE_CHECK", "1");
    let [mut ours, mut bare] = [ours, bare].map(|mut command| {
        command.env_remove("EXA_API_KEY");
        Contender { command, proof: "EXA_API_KEY is required".to_owned() }
    });
    let (ours, peer) = race(&mut ours, &mut bare, 31)?;
    Ok(Row {
        case: "The health of an installed package",
        peer_name: "bare Deno",
        ours,
        peer,
        target: 1.3,
        peak_mib: None,
    })
}

fn long_messages(folder: &TempDir) -> Result<Row> {
    const MESSAGES: usize = 50;
    let words = "the value of the key is not ";
    let file = folder.path().join("messages.txt");
    let message = words.repeat((1 << 20) / words.len()) + "x is not a function\n";
    std::fs::write(&file, message.repeat(MESSAGES))?;
    let reading = |program: PathBuf, argument: PathBuf, proof: String| {
        let mut command = Command::new("sh");
        command.args(["-c", "exec \"$0\" \"$1\" < \"$2\""]).args([program, argument, file.clone()]);
        Contender { command, proof }
    };
    let mut ours = reading(
        programs::timed(),
        "classify".into(),
        "broken     BROKEN   not-callable\n".repeat(MESSAGES),
    );
    let mut node = reading(
        tools::node(),
        root().join("xtask/peers/split-words.mjs"),
        "not a function".to_owned(),
    );
    let (ours, peer) = race(&mut ours, &mut node, 11)?;
    Ok(Row {
        case: "Classifying 50 messages of 1 MiB",
        peer_name: "Node, splitting them into words",
        ours,
        peer,
        target: 2.0,
        peak_mib: None,
    })
}
