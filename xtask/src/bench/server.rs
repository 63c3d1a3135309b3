//! The server: a tool's latency through the API, logs at a million rows, and memory at rest.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use toolvouch_testkit::{Api, Postgres};

use super::Row;
use super::measure::{Contender, family, kib_in, take_turns};
use crate::shell::{output_of, root};
use crate::{programs, tools};

pub const TOKEN: &str = "the-benchmarks-own-token";
const MAX_MIB_AT_REST: f64 = 60.0;

pub struct Served {
    pub process: Child,
    pub api: Api,
    pub folder: TempDir,
    pub postgres: Option<Postgres>,
}

impl Served {
    pub fn start(postgres: Option<Postgres>, flags: &[&str]) -> Result<Self> {
        Self::of(&programs::timed(), postgres, flags)
    }

    pub fn of(toolvouch: &Path, postgres: Option<Postgres>, flags: &[&str]) -> Result<Self> {
        let folder = TempDir::new()?;
        let mut command = Command::new(toolvouch);
        command
            .args(["serve", "--port", "0", "--data"])
            .arg(folder.path())
            .args(flags)
            .env("TOOLVOUCH_ADMIN_TOKEN", TOKEN)
            .stderr(Stdio::null());
        command
            .args(postgres.iter().flat_map(|postgres| ["--database".to_owned(), postgres.url()]));
        let mut process = command.stdout(Stdio::piped()).spawn()?;
        let first = BufReader::new(process.stdout.take().context("it is piped")?)
            .lines()
            .next()
            .context("the server did not start")??;
        Ok(Self {
            process,
            api: Api::new(first.trim_start_matches("Listening on ")).bearing(TOKEN),
            folder,
            postgres,
        })
    }

    pub fn time(
        &self,
        line: &str,
        body: &Value,
        is_right: impl Fn(&Value) -> bool,
    ) -> Result<Duration> {
        let started = Instant::now();
        let reply = self.api.send(line, body.clone());
        let took = started.elapsed();
        ensure!(is_right(&reply.json()), "{line} gave {}", reply.text);
        Ok(took)
    }

    /// Copies of one real log, a tenth of a second apart.
    pub fn with_logs(self, count: usize) -> Result<Self> {
        self.api.ok(
            "POST /api/execution/test",
            json!({ "code": "const execute = () => ({ sum: 5 })" }),
        );
        let sql = format!(
            "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {count} - 1)
             INSERT INTO executions (id, workspace, started_at, connector, tool, status, source, words, record)
             SELECT id || n, workspace, started_at - n * 100, connector, tool, status, source, words, record FROM executions, copies"
        );
        match &self.postgres {
            Some(postgres) => postgres.execute(&format!("{sql}; ANALYZE")),
            None => {
                const SCRIPT: &str = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=30).executescript(sys.argv[2])";
                output_of(
                    Command::new("python3")
                        .args(["-c", SCRIPT])
                        .arg(self.folder.path().join("toolvouch.db"))
                        .arg(sql),
                )?;
            }
        }
        Ok(self)
    }

    /// With the workers that wait in its pool. A page that several of them share counts once.
    fn mib_at_rest(&self) -> Result<f64> {
        std::thread::sleep(Duration::from_secs(3));
        let processes = family(self.process.id()).into_iter();
        Ok(f64::from(
            processes.filter_map(|process| kib_in(process, "smaps_rollup", "Pss:")).sum::<u32>(),
        ) / 1024.0)
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub fn rows() -> Result<Vec<Row>> {
    Ok(vec![
        trivial_tool()?,
        first_page("The first page of 1,000,000 logs, SQLite", || None)?,
        first_page("The first page of 1,000,000 logs, PostgreSQL", || Some(Postgres::start()))?,
    ])
}

fn trivial_tool() -> Result<Row> {
    let server = Served::start(None, &[])?;
    let code = std::fs::read_to_string(root().join("xtask/peers/trivial.js"))?;
    let mut command = Command::new(tools::node());
    command.arg("-e").arg(format!("{code}\nexecute().then((result) => console.log(result.sum))"));
    let mut node = Contender { command, proof: "5".to_owned() };
    let request = json!({ "code": code });
    let mut ours =
        || server.time("POST /api/execution/test", &request, |reply| reply["result"]["sum"] == 5);
    let (ours, peer) = take_turns(&mut ours, &mut || node.time(), 101)?;
    let peak_mib = Some((server.mib_at_rest()?, MAX_MIB_AT_REST));
    Ok(Row {
        case: "A trivial tool through the API",
        peer_name: "a Node process",
        ours,
        peer,
        target: 0.05,
        peak_mib,
    })
}

fn first_page(case: &'static str, database: fn() -> Option<Postgres>) -> Result<Row> {
    let large = Served::start(database(), &[])?.with_logs(1_000_000)?;
    let small = Served::start(database(), &[])?.with_logs(10_000)?;
    let time = |server: &Served| {
        server.time("GET /api/executions", &Value::Null, |page| page["data"][49].is_object())
    };
    let (ours, peer) = take_turns(&mut || time(&large), &mut || time(&small), 51)?;
    Ok(Row { case, peer_name: "10,000 logs", ours, peer, target: 1.6, peak_mib: None })
}
