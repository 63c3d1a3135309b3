//! Checking an npm package beside bare Deno, and classifying long messages.

use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::Row;
use super::measure::{Contender, race};
use crate::shell::root;
use crate::{programs, tools};

pub fn rows() -> Result<Vec<Row>> {
    let folder = TempDir::new()?;
    Ok(vec![package(&folder)?, long_message(&folder)?])
}

fn package(cache: &TempDir) -> Result<Row> {
    let (deno, installed) = (toolvouch_testkit::deno(), tools::folder().join("node"));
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
        target: Some(1.3),
        peak_mib: None,
    })
}

fn long_message(folder: &TempDir) -> Result<Row> {
    let classifying = |bytes: usize| -> Result<Contender> {
        let (file, words) = (folder.path().join(bytes.to_string()), "the value of the key is not ");
        std::fs::write(&file, words.repeat(bytes / words.len()) + "x is not a function")?;
        let mut command = Command::new("sh");
        command.args(["-c", "exec \"$0\" classify < \"$1\""]).arg(programs::timed()).arg(file);
        Ok(Contender { command, proof: "broken".to_owned() })
    };
    let (ours, peer) = race(&mut classifying(1 << 20)?, &mut classifying((1 << 20) / 100)?, 21)?;
    Ok(Row {
        case: "Classifying a 1 MiB message",
        peer_name: "a hundredth of it",
        ours,
        peer,
        target: Some(100.0),
        peak_mib: None,
    })
}
