//! The sandbox beside V8: one tool's latency, the rate of many, and a computation.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::Row;
use super::contenders::Contenders;
use super::measure::{Contender, race, take_turns};
use crate::shell::{output_of, root};
use crate::{programs, tools};

const OUR_RUNS: u32 = 1_000;
const NODE_RUNS: u32 = 40;
/// Both sides keep this many runs going at once.
const BATCH_SIZE: usize = 4;

fn peer_file(name: &str) -> PathBuf {
    root().join("xtask/peers").join(name)
}

pub fn rows(contenders: &Contenders) -> Result<Vec<Row>> {
    let trivial = peer_file("trivial.js");
    let mut ours = contenders.ours_in_sandbox(&trivial, OUR_RUNS as usize, BATCH_SIZE)?;
    let (ours, node) = race(&mut ours, &mut node_processes(&trivial)?, 5)?;
    let cache = TempDir::new()?;
    Ok(vec![
        beside_isolate("A trivial tool, warm pool", &trivial, 200, 0.3)?,
        Row {
            case: "A trivial tool, sustained",
            peer_name: "a Node process",
            ours: ours / OUR_RUNS,
            peer: node / NODE_RUNS,
            target: 0.05,
            peak_mib: None,
        },
        beside_isolate("A CPU-heavy tool", &peer_file("heavy.js"), 5, 14.0)?,
        heavy_on_deno(&cache)?,
        trivial_on_deno(&cache)?,
    ])
}

fn node_processes(tool: &Path) -> Result<Contender> {
    let source = format!(
        "{}\nexecute().then((result) => console.log(result.sum))",
        std::fs::read_to_string(tool)?
    );
    let mut command = Command::new("sh");
    command
        .arg("-c")
        .arg(format!("seq {NODE_RUNS} | xargs -P {BATCH_SIZE} -n 1 \"$0\" -e \"$1\""))
        .arg(tools::node())
        .arg(source);
    Ok(Contender { command, proof: "5\n".repeat(NODE_RUNS as usize) })
}

/// Each side times its own runs, with a pause before each, and prints `{medianMs, result}`.
fn beside_isolate(case: &'static str, tool: &Path, rounds: usize, target: f64) -> Result<Row> {
    let toolvouch = programs::timed();
    let rounds = rounds.to_string();
    let mut driver = Command::new(toolvouch.with_file_name("sandbox-driver"));
    let (ours, our_result) =
        median_and_result(driver.arg("time").arg(tool).arg(&rounds).arg(toolvouch))?;
    let (peer, peer_result) = median_and_result(&mut isolate(tool, &rounds)?)?;
    ensure!(our_result == peer_result, "the results differ: {our_result} and {peer_result}");
    Ok(Row { case, peer_name: "isolated-vm", ours, peer, target, peak_mib: None })
}

fn isolate(tool: &Path, rounds: &str) -> Result<Command> {
    let mut node = Command::new(tools::node_for_isolates()?);
    node.arg("--no-node-snapshot").arg(peer_file("isolate.mjs"));
    node.arg(tools::folder().join("node")).arg(tool).arg(rounds);
    Ok(node)
}

/// Each side reports its time from getting the source to having the result. Neither counts the
/// start of its process, which is what [`trivial_on_deno`] measures.
fn heavy_on_deno(cache: &TempDir) -> Result<Row> {
    let tool = peer_file("heavy.js");
    let mut isolate = isolate(&tool, "3")?;
    let (_, expected) = median_and_result(&mut isolate)?;
    let mut exec = exec_on_deno(&tool, cache);
    let mut ours = || {
        let reply: Value = output_of(&mut exec)?.parse()?;
        ensure!(reply["result"] == expected, "the results differ: {reply} and {expected}");
        Ok(Duration::from_millis(reply["executionTime"].as_u64().context("no time was printed")?))
    };
    let (ours, peer) = take_turns(&mut ours, &mut || Ok(median_and_result(&mut isolate)?.0), 7)?;
    Ok(Row {
        case: "A CPU-heavy tool on Deno, without start-up",
        peer_name: "isolated-vm",
        ours,
        peer,
        target: 1.5,
        peak_mib: None,
    })
}

/// Both whole processes are timed.
fn trivial_on_deno(cache: &TempDir) -> Result<Row> {
    let tool = peer_file("trivial.js");
    let script = cache.path().join("trivial.mjs");
    let source = std::fs::read_to_string(&tool)?;
    std::fs::write(
        &script,
        format!("{source}\nconsole.log(JSON.stringify(await execute(), null, 1))"),
    )?;
    let mut bare = Command::new(toolvouch_testkit::deno());
    bare.args(["run", "--no-config", "--no-lock"]).arg(script);
    bare.env("DENO_DIR", cache.path().join("bare")).env("DENO_NO_UPDATE_CHECK", "1");
    let [mut ours, mut bare] = [exec_on_deno(&tool, cache), bare]
        .map(|command| Contender { command, proof: "\"sum\": 5".to_owned() });
    let (ours, peer) = race(&mut ours, &mut bare, 31)?;
    Ok(Row {
        case: "A trivial tool on Deno, with start-up",
        peer_name: "bare Deno",
        ours,
        peer,
        target: 3.0,
        peak_mib: None,
    })
}

fn exec_on_deno(tool: &Path, cache: &TempDir) -> Command {
    let mut command = Command::new(programs::timed());
    command.args(["exec", "--runtime", "deno", "--json"]).arg(tool);
    command.env("TOOLVOUCH_DENO", toolvouch_testkit::deno()).env("TOOLVOUCH_CACHE", cache.path());
    command
}

fn median_and_result(command: &mut Command) -> Result<(Duration, Value)> {
    let mut printed: Value = output_of(command)?.parse()?;
    let millis = printed["medianMs"].as_f64().context("no time was printed")?;
    Ok((Duration::from_secs_f64(millis / 1000.0), printed["result"].take()))
}
