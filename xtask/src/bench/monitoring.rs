//! Monitoring at scale: many connectors, a quiet workspace beside a busy one, and a second worker.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use toolvouch_testkit::{Api, Postgres, Server};

use super::Row;
use super::measure::kib_in;
use super::server::Served;
use crate::shell::root;
use crate::{programs, tools};

const MAX_MIB: f64 = 300.0;
const OPEN_LOOPBACK: [&str; 2] = ["--allow-net", "127.0.0.1"];

struct Target(Server);

impl Target {
    fn start() -> Self {
        Self(Server::printing_its_port(
            Command::new(tools::node()).arg(root().join("xtask/peers/target.mjs")),
        ))
    }

    fn connector(&self, delay_ms: u32) -> Value {
        let calls = [json!({ "tool": "ping", "expect": { "contains": "pong" } })];
        json!({ "url": self.0.url(&format!("/{delay_ms}")), "timeout": "1h", "monitor": { "auto_check": true }, "fixtures": { "calls": calls } })
    }

    /// The time from the first call's start to the end of the last of `count`.
    fn time_for(&self, count: usize) -> Result<Duration> {
        let api = Api::new(&self.0.url(""));
        let started = Instant::now();
        while api.get("/")["calls"].as_u64() < Some(count as u64) {
            ensure!(
                started.elapsed() < Duration::from_secs(600),
                "only {} of {count} were checked",
                api.get("/")["calls"]
            );
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(Duration::from_millis(api.get("/")["ms"].as_u64().context("it gives a time")?))
    }
}

struct Sweep {
    all: Duration,
    /// A run in another workspace, asked for while the rest wait.
    bystander: Duration,
    peak_mib: f64,
}

/// The first connector does not answer for as long as this takes.
fn sweep(count: usize) -> Result<Sweep> {
    let target = Target::start();
    let apart = Target::start();
    let mut connectors = json!({ "slow": apart.connector(3_000_000) });
    (0..count).for_each(|number| connectors[format!("c{number}")] = target.connector(0));
    let suite = NamedTempFile::with_suffix(".json")?;
    std::fs::write(&suite, json!({ "connectors": connectors }).to_string())?;
    let server = Served::start(
        None,
        &[&OPEN_LOOPBACK[..], &["--suite", &suite.path().to_string_lossy()]].concat(),
    )?;
    server.api.ok("POST /api/workspaces", json!({ "name": "quiet" }));
    server.api.ok("PUT /api/connectors/one?workspace=quiet&draft=true", apart.connector(0));
    target.time_for(count / 10)?;
    let bystander = server.time(
        "POST /api/runs?workspace=quiet",
        &json!({ "wait": true, "draft": true }),
        |run| run["verdict"] == "passed",
    )?;
    let all = target.time_for(count)?;
    let passed = format!("workspace=\"default\",verdict=\"passed\"}} {count}\n");
    toolvouch_testkit::wait_until("every run is stored as passed", || {
        server.api.send("GET /metrics", Value::Null).text.contains(&passed)
    });
    Ok(Sweep {
        all,
        bystander,
        peak_mib: f64::from(
            kib_in(server.process.id(), "status", "VmHWM:").context("it is running")?,
        ) / 1024.0,
    })
}

/// The server only saves the connectors. It is gone before their runs are due.
fn with_workers(workers: usize) -> Result<Duration> {
    const CONNECTORS: usize = 160;
    let target = Target::start();
    let mut server = Served::start(Some(Postgres::start()), &OPEN_LOOPBACK)?;
    (0..CONNECTORS).for_each(|number| {
        drop(server.api.ok(&format!("PUT /api/connectors/c{number}"), target.connector(1_000)))
    });
    server.process.kill()?;
    let mut worker = Command::new(programs::timed());
    worker
        .args(["worker", "--concurrency", "8", "--data"])
        .arg(server.folder.path())
        .args(OPEN_LOOPBACK)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    worker.args(
        server.postgres.iter().flat_map(|postgres| ["--database".to_owned(), postgres.url()]),
    );
    let mut started = (0..workers).map(|_| worker.spawn()).collect::<std::io::Result<Vec<_>>>()?;
    let took = target.time_for(CONNECTORS);
    started
        .iter_mut()
        .try_for_each(|worker| worker.kill().and_then(|()| worker.wait().map(drop)))?;
    took
}

pub fn rows() -> Result<Vec<Row>> {
    let large = sweep(10_000)?;
    let small = sweep(1_000)?;
    let row = |case, peer_name, ours, peer, target| Row {
        case,
        peer_name,
        ours,
        peer,
        target,
        peak_mib: None,
    };
    Ok(vec![
        Row {
            peak_mib: Some((large.peak_mib, MAX_MIB)),
            ..row(
                "Checking 10,000 connectors, beside one that hangs",
                "1,000",
                large.all,
                small.all,
                12.0,
            )
        },
        row(
            "A run in another workspace meanwhile",
            "the 10,000",
            large.bystander,
            large.all,
            0.003,
        ),
        row(
            "160 slow runs on two workers",
            "one worker",
            with_workers(2)?,
            with_workers(1)?,
            1.0 / 1.8,
        ),
    ])
}
