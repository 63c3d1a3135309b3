//! At ten times the size, time and memory may grow no faster than the input.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Row;
use super::measure::{Contender, kib_in, peak_mib, race, take_turns};
use super::server::Served;
use crate::shell::root;
use crate::{programs, tools};

const FACTOR: usize = 10;
const MAX_MIB: f64 = 100.0;
const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
struct Sizes {
    fixtures: usize,
    tools: usize,
    /// Of each result, at about 80 bytes each.
    rows: usize,
}

pub fn rows() -> Result<Vec<Row>> {
    const LEAST: Sizes = Sizes { fixtures: 1, tools: 1, rows: 1 };
    type Case = (&'static str, f64, fn(usize) -> Sizes);
    let cases: [Case; 3] = [
        ("10,000 fixtures", 10.0, |times| Sizes { fixtures: 1_000 * times, ..LEAST }),
        ("20,000 tools", 3.5, |times| Sizes { tools: 2_000 * times, ..LEAST }),
        ("A result of 100,000 rows", 7.5, |times| Sizes { rows: 10_000 * times, ..LEAST }),
    ];
    let checks = cases.into_iter().map(|(case, target, sizes)| {
        let folders = [TempDir::new()?, TempDir::new()?];
        let mut large = check(folders[0].path(), sizes(FACTOR))?;
        let mut usual = check(folders[1].path(), sizes(1))?;
        let times = race(&mut large, &mut usual, ROUNDS)?;
        let mut row = row(case, target, times, (peak_mib(&mut large)?, peak_mib(&mut usual)?));
        row.peak_mib = row.peak_mib.map(|(peak, limit)| (peak, limit.min(MAX_MIB)));
        Ok(row)
    });
    checks.chain([table_growth(), table(), captured_secrets(), lint(), export()]).collect()
}

fn row(
    case: &'static str,
    target: f64,
    (ours, peer): (std::time::Duration, std::time::Duration),
    peaks: (f64, f64),
) -> Row {
    let peak_mib = Some((peaks.0, peaks.1 * FACTOR as f64));
    Row { case, peer_name: "a tenth of it", ours, peer, target, peak_mib }
}

/// With every report, since each walks the whole run.
fn check(folder: &Path, Sizes { fixtures, tools, rows }: Sizes) -> Result<Contender> {
    let fixture = |at: usize| {
        let expect = json!({ "contains": "shipped", "not_contains": "lost", "min_items": rows });
        json!({ "tool": format!("tool_{}", at % tools), "args": { "id": format!("AB-{at}") }, "expect": expect })
    };
    let server = sized_server(tools, rows);
    let calls = Value::from_iter((0..fixtures).map(fixture));
    let suite =
        json!({ "connectors": { "sized": { "command": server, "fixtures": { "calls": calls } } } });
    std::fs::write(folder.join("toolvouch.yaml"), format!("{suite:#}"))?;
    let mut command = Command::new(programs::timed());
    command
        .args("check --json --junit a.xml --html a.html --markdown a.md".split(' '))
        .current_dir(folder);
    Ok(Contender { command, proof: "\"verdict\": \"passed\"".to_owned() })
}

/// The same calls, as rows of a CSV file or as fixtures of their own.
fn echoing(folder: &Path, count: usize, is_table: bool) -> Result<Contender> {
    let fixture = |text: &str| json!({ "tool": "echo", "args": { "message": text }, "select": "$.message", "expect": { "equals": text } });
    let texts = (0..count).map(|at| format!("AB-{at}"));
    let name = format!("{count}-{is_table}");
    let calls = if is_table {
        std::fs::write(
            folder.join(format!("{name}.csv")),
            texts.fold("text".to_owned(), |rows, text| rows + "\n" + &text),
        )?;
        let mut call = fixture("{{text}}");
        call["each"] = format!("{name}.csv").into();
        json!([call])
    } else {
        texts.map(|text| fixture(&text)).collect()
    };
    let connector = json!({ "command": [programs::faulty_mcp()?], "fixtures": { "calls": calls } });
    let suite = folder.join(format!("{name}.json"));
    std::fs::write(&suite, json!({ "connectors": { "shop": connector } }).to_string())?;
    let mut command = Command::new(programs::timed());
    command.args(["check", "--json"]).arg(suite);
    Ok(Contender { command, proof: format!("{count} of {count} fixtures") })
}

fn table() -> Result<Row> {
    let folder = TempDir::new()?;
    let (ours, peer) = race(
        &mut echoing(folder.path(), 10_000, true)?,
        &mut echoing(folder.path(), 10_000, false)?,
        ROUNDS,
    )?;
    Ok(Row {
        case: "A table of 10,000 rows",
        peer_name: "as many fixtures",
        ours,
        peer,
        target: 1.2,
        peak_mib: None,
    })
}

fn table_growth() -> Result<Row> {
    let folder = TempDir::new()?;
    let mut large = echoing(folder.path(), 1_000 * FACTOR, true)?;
    let mut usual = echoing(folder.path(), 1_000, true)?;
    let times = race(&mut large, &mut usual, ROUNDS)?;
    Ok(row("A table of 10,000 rows", 11.0, times, (peak_mib(&mut large)?, peak_mib(&mut usual)?)))
}

/// Each captured secret is one more for the redactor to look for.
fn captured_secrets() -> Result<Row> {
    let folder = TempDir::new()?;
    let capturing = |name: &str| -> Result<Contender> {
        let call = json!({ "tool": "echo", "args": { "message": "{{uuid}}" }, "capture": { name: "$.message" } });
        let connector = json!({ "command": [programs::faulty_mcp()?], "fixtures": { "calls": vec![call; 1_000] } });
        let suite = folder.path().join(format!("{name}.json"));
        std::fs::write(&suite, json!({ "connectors": { "shop": connector } }).to_string())?;
        let mut command = Command::new(programs::timed());
        command.args(["check", "--json"]).arg(suite);
        Ok(Contender { command, proof: "1000 of 1000 fixtures".to_owned() })
    };
    let (ours, peer) = race(&mut capturing("access_token")?, &mut capturing("id")?, ROUNDS)?;
    Ok(Row {
        case: "1,000 fixtures that capture a secret",
        peer_name: "an id",
        ours,
        peer,
        target: 2.0,
        peak_mib: None,
    })
}

fn lint() -> Result<Row> {
    let of = |tools| {
        let mut command = Command::new(programs::timed());
        command.args(["lint", "--json", "--"]).args(sized_server(tools, 1));
        Contender { command, proof: "\"verdict\": \"passed\"".to_owned() }
    };
    let mut large = of(100 * FACTOR);
    let mut usual = of(100);
    let times = race(&mut large, &mut usual, ROUNDS)?;
    let peaks = (peak_mib(&mut large)?, peak_mib(&mut usual)?);
    Ok(row("Linting 1,000 tools", 1.8, times, peaks))
}

fn sized_server(tools: usize, rows: usize) -> [String; 4] {
    let script = root().join("xtask/peers/sized.mjs");
    [
        tools::node().display().to_string(),
        script.display().to_string(),
        tools.to_string(),
        rows.to_string(),
    ]
}

fn export() -> Result<Row> {
    const USUAL: usize = 10_000;
    let with = |logs| Served::start(None, &[])?.with_logs(logs);
    let large = with(USUAL * FACTOR)?;
    let usual = with(USUAL)?;
    let time = |server: &Served, logs: usize| {
        let started = Instant::now();
        let export = server.api.send("GET /api/executions/export?format=csv", Value::Null).text;
        ensure!(export.lines().count() > logs, "the export is short");
        Ok(started.elapsed())
    };
    let times =
        take_turns(&mut || time(&large, USUAL * FACTOR), &mut || time(&usual, USUAL), ROUNDS)?;
    let peak = |server: &Served| {
        kib_in(server.process.id(), "status", "VmHWM:")
            .map(|kib| f64::from(kib) / 1024.0)
            .context("there is no /proc")
    };
    Ok(row("Exporting 100,000 logs", 12.5, times, (peak(&large)?, peak(&usual)?)))
}
