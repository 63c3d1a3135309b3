//! Times the release build beside its peers, whole process, against server-everything. Only the ratios
//! mean anything on another machine.

mod contenders;
mod measure;

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::shell::{self, cargo};
use crate::tools;
use contenders::{Contenders, HttpServer};
use measure::{peak_mib, race};

const MOST_MIB: f64 = 30.0;

pub fn run() -> Result<()> {
    tools::install()?;
    shell::run(cargo().args(["build", "--release", "--locked"]))?;
    let server = HttpServer::start()?;
    let contenders = Contenders::new(&server)?;
    let cases = [
        (
            "100 HTTP checks",
            "mcp-assert",
            1.0 / 3.0,
            21,
            contenders.ours_over_http(100)?,
            contenders.mcp_assert(100)?,
        ),
        ("1 HTTP check", "mcp-assert", 1.5, 101, contenders.ours_over_http(1)?, contenders.mcp_assert(1)?),
        (
            "100 stdio checks",
            "mcp-aegis",
            1.0,
            21,
            contenders.ours_over_stdio(100)?,
            contenders.mcp_aegis(100)?,
        ),
    ];

    let mut missed = Vec::new();
    println!("| Case | toolvouch | Peer | Ratio | Target | Peak memory |\n|---|--:|--:|--:|--:|--:|");
    for (case, peer_name, target, rounds, mut ours, mut peer) in cases {
        let (our_time, peer_time) = race(&mut ours, &mut peer, rounds)?;
        let (ratio, memory) = (our_time.div_duration_f64(peer_time), peak_mib(&mut ours)?);
        let (ours, peer) = (millis(our_time), millis(peer_time));
        println!("| {case} | {ours} | {peer} ({peer_name}) | {ratio:.2} | {target:.2} | {memory:.1} MiB |");
        missed.extend((ratio > target || memory >= MOST_MIB).then_some(case));
    }
    ensure!(missed.is_empty(), "over the target for time or memory: {}", missed.join(", "));
    Ok(())
}

fn millis(duration: Duration) -> String {
    format!("{:.1} ms", duration.as_secs_f64() * 1000.0)
}
