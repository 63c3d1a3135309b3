//! `lint` of a sound stdio server, beside the starts of that server which it cannot avoid.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::Row;
use super::measure::{Contender, take_turns};
use crate::{programs, tools};

const ROUNDS: usize = 5;
const MAX_EXTRA: Duration = Duration::from_secs(1);
/// Notes each start in the file `$0`, and then becomes the server.
const COUNTING: &str = r#"echo >>"$0"; exec "$@""#;

pub fn rows() -> Result<Vec<Row>> {
    let folder = TempDir::new()?;
    let starts = folder.path().join("starts");
    let server = || {
        let mut command = Command::new("sh");
        command.args(["-c", COUNTING]).arg(&starts).arg(tools::node());
        command.arg(tools::npm_program("mcp-server-filesystem")).arg(folder.path());
        command
    };
    let mut command = Command::new(programs::timed());
    command.args(["lint", "--json", "--", "sh"]).args(server().get_args());
    let mut lint = Contender { command, proof: "closed input and leftover processes".to_owned() };
    lint.time()?;
    let count = count_starts(&starts)?;
    let mut own_starts = || (0..count).map(|_| time_to_answer(&mut server())).sum();
    let (ours, peer) = take_turns(&mut || lint.time(), &mut own_starts, ROUNDS)?;
    Ok(vec![Row {
        case: "Linting a stdio server",
        peer_name: "starting it as often",
        ours,
        peer,
        target: (peer + MAX_EXTRA).div_duration_f64(peer),
        peak_mib: None,
    }])
}

/// One for each of its four revisions, and one for a second client. More would hide time in the peer.
fn count_starts(file: &Path) -> Result<usize> {
    const MAX_STARTS: usize = 5;
    let count = fs::read_to_string(file)?.lines().count();
    ensure!(count <= MAX_STARTS, "`lint` started the server {count} times");
    Ok(count)
}

/// From the start of the process to its answer to `initialize`.
fn time_to_answer(server: &mut Command) -> Result<Duration> {
    let client = json!({ "name": "bench", "version": "1" });
    let params =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
    let started = Instant::now();
    let mut child =
        server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    writeln!(child.stdin.as_mut().context("it is piped")?, "{request}")?;
    let mut answer = String::new();
    BufReader::new(child.stdout.take().context("it is piped")?).read_line(&mut answer)?;
    let took = started.elapsed();
    child.kill().and_then(|()| child.wait())?;
    ensure!(answer.contains("serverInfo"), "the server answered: {answer}");
    Ok(took)
}
