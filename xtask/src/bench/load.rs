//! `load` beside bare clients. Each side reports its own calls a second, from its first call to its
//! last answer.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Row;
use super::contenders::HttpServer;
use super::measure::take_turns;
use crate::shell::{output_of, root};
use crate::{programs, tools};

const CLIENTS: &str = "20";
const CALLS: u32 = 3_000;
/// The target is close to 1, and single rounds differ by a fifth.
const ROUNDS: usize = 15;

pub fn rows() -> Result<Vec<Row>> {
    // This server keeps every message, so the other groups should not share it.
    let server = HttpServer::start()?;
    let folder = TempDir::new()?;
    let expect = json!({ "contains": "The sum of 0 and 2 is 2." });
    let call = json!({ "tool": "get-sum", "args": { "a": 0, "b": 2 }, "expect": expect });
    let connector = json!({ "url": server.url(), "fixtures": { "calls": [call] } });
    let suite = folder.path().join("toolvouch.yaml");
    std::fs::write(&suite, json!({ "connectors": { "everything": connector } }).to_string())?;

    let calls = CALLS.to_string();
    let mut ours = Command::new(programs::timed());
    ours.args(["load", "--json", "--clients", CLIENTS, "--calls", &calls]).arg(suite);
    let mut bare = Command::new(tools::folder().join("python/bin/python"));
    bare.arg(root().join("xtask/peers/bare_load.py")).args([&server.url(), CLIENTS, &calls]);

    let time = |command: &mut Command, pointer: &str| {
        let printed: Value = serde_json::from_str(&output_of(command)?)?;
        let rate =
            printed.pointer(pointer).and_then(Value::as_f64).context("no rate was printed")?;
        Ok(Duration::from_secs_f64(f64::from(CALLS) / rate))
    };
    let (ours, peer) = take_turns(
        &mut || time(&mut ours, "/connectors/0/load/callsPerSecond"),
        &mut || time(&mut bare, ""),
        ROUNDS,
    )?;
    Ok(vec![Row {
        case: "`load`: 3,000 calls from 20 clients",
        peer_name: "bare clients",
        ours,
        peer,
        target: 1.0 / 0.9,
        peak_mib: None,
    }])
}
