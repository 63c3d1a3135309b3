//! Keeps a server under a mixed load, and fails unless what it holds stays flat.

mod load;

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use toolvouch_testkit::Server;

use crate::bench::measure::{family, kib_in};
use crate::bench::server::Served;
use crate::programs;

const ROUNDS: usize = 40;
/// Before each sample, so that it counts what was left behind and not what is under way.
const REST: Duration = Duration::from_secs(2);

struct Gauge {
    name: &'static str,
    read: fn(u32) -> Option<usize>,
    /// How far it may rise: pools of connections and threads, and the allocator, come and go by
    /// this much.
    slack: usize,
}

const GAUGES: [Gauge; 4] = [
    Gauge { name: "Memory (KiB)", read: private_kib, slack: 4 * 1024 },
    Gauge { name: "Processes", read: |server| Some(family(server).len()), slack: 0 },
    Gauge { name: "Descriptors", read: |server| count(server, "fd"), slack: 4 },
    Gauge { name: "Threads", read: |server| count(server, "task"), slack: 4 },
];

pub fn run(minutes: u32) -> Result<()> {
    let toolvouch = programs::published(crate::targets::Target::host()?)?;
    let faulty = programs::faulty_mcp()?;
    // It can keep only one session, and this revision has none.
    let shop = Server::printing_its_port(Command::new(&faulty).args([
        "--listen",
        "--revision",
        "2026-07-28",
    ]));
    let server = Served::of(&toolvouch, None, &["--allow-commands", "--allow-net", "127.0.0.1"])?;
    load::save_connectors(&server.api, &faulty, &shop);

    let started = Instant::now();
    let length = Duration::from_secs(60) * minutes;
    let mut samples = Vec::new();
    let mut operations = 0;
    println!("| Seconds | Operations | {} |", GAUGES.map(|gauge| gauge.name).join(" | "));
    for round in 1..=ROUNDS {
        operations +=
            load::apply(&server.api, started + length * round as u32 / ROUNDS as u32 - REST)?;
        std::thread::sleep(REST);
        let sample = GAUGES
            .iter()
            .map(|gauge| (gauge.read)(server.process.id()))
            .collect::<Option<Vec<_>>>();
        let sample = sample.context("the server has gone, or this system has no /proc")?;
        let shown: Vec<_> = sample.iter().map(usize::to_string).collect();
        println!("| {} | {operations} | {} |", started.elapsed().as_secs(), shown.join(" | "));
        samples.push(sample);
    }

    // Caches and pools fill during the first quarter.
    let quarters: Vec<_> = samples.chunks(ROUNDS / 4).collect();
    let mut risen = Vec::new();
    for (at, Gauge { name, slack, .. }) in GAUGES.iter().enumerate() {
        let [early, late] = [quarters[1], quarters[3]].map(|quarter| {
            let mut readings: Vec<_> = quarter.iter().map(|sample| sample[at]).collect();
            *readings.select_nth_unstable(quarter.len() / 2).1
        });
        println!("{name}: a median of {early} in the second quarter, and {late} in the last");
        risen.extend((late > early + slack).then_some(*name));
    }
    ensure!(risen.is_empty(), "these are not flat: {}", risen.join(", "));
    Ok(())
}

/// With its children's. Pages of the binary and of the database's files are the system's to drop.
fn private_kib(server: u32) -> Option<usize> {
    kib_in(server, "status", "RssAnon:")?;
    Some(family(server).into_iter().filter_map(|id| kib_in(id, "status", "RssAnon:")).sum::<u32>()
        as usize)
}

fn count(server: u32, folder: &str) -> Option<usize> {
    Some(std::fs::read_dir(format!("/proc/{server}/{folder}")).ok()?.count())
}
