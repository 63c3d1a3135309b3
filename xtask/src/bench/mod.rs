//! Times the published build beside its peers. Only the ratios mean anything on another machine.

mod contenders;
mod health;
mod inspect;
mod launcher;
mod lint;
mod load;
pub mod measure;
mod monitoring;
mod record;
mod sandbox;
mod scale;
pub mod server;

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::targets::Target;
use crate::{programs, tools};
use contenders::{Contenders, HttpServer, Judge};
use measure::{peak_mib, race};

const MAX_MIB_OF_A_CHECK: f64 = 30.0;

pub struct Row {
    case: &'static str,
    peer_name: &'static str,
    ours: Duration,
    peer: Duration,
    /// The highest ratio of our time to the peer's that is accepted. It is under twice the usual
    /// ratio, so that a doubling breaks it.
    target: f64,
    /// What it took, and the most that is accepted.
    peak_mib: Option<(f64, f64)>,
}

/// `only` names the groups to run. With none, all are.
pub fn run(only: &[String]) -> Result<()> {
    tools::install()?;
    if programs::named().is_none() {
        programs::build_published(Target::host()?, &["toolvouch", "toolvouch-sandbox"])?;
    }
    let server = HttpServer::start()?;
    let contenders = Contenders::new(&server)?;

    let mut missed = Vec::new();
    println!(
        "| Case | toolvouch | Peer | Ratio | Target | Peak memory |\n|---|--:|--:|--:|--:|--:|"
    );
    type Group = fn(&Contenders) -> Result<Vec<Row>>;
    let groups: [(&str, Group); 11] = [
        ("check", checks),
        ("launcher", |_| launcher::rows()),
        ("lint", |_| lint::rows()),
        ("load", |_| load::rows()),
        ("inspect", |_| inspect::rows()),
        ("record", |_| record::rows()),
        ("sandbox", sandbox::rows),
        ("server", |_| server::rows()),
        ("health", |_| health::rows()),
        ("scale", |_| scale::rows()),
        ("monitoring", |_| monitoring::rows()),
    ];
    let chosen = groups
        .iter()
        .filter(|(name, _)| only.is_empty() || only.iter().any(|wanted| wanted == name));
    let rows = chosen.map(|(_, group)| group(&contenders)).collect::<Result<Vec<_>>>()?;
    ensure!(!rows.is_empty(), "the groups are {}", groups.map(|(name, _)| name).join(", "));
    for Row { case, peer_name, ours, peer, target, peak_mib } in rows.into_iter().flatten() {
        let ratio = ours.div_duration_f64(peer);
        let memory = peak_mib.map(|(peak, _)| format!("{peak:.1} MiB")).unwrap_or_default();
        println!(
            "| {case} | {} | {} ({peer_name}) | {ratio:.4} | {target:.4} | {memory} |",
            millis(ours),
            millis(peer)
        );
        missed.extend(
            (ratio > target || peak_mib.is_some_and(|(peak, most)| peak >= most)).then_some(case),
        );
    }
    ensure!(missed.is_empty(), "over the target for time or memory: {}", missed.join(", "));
    Ok(())
}

/// Whole processes, against server-everything.
fn checks(all: &Contenders) -> Result<Vec<Row>> {
    let plain = Judge::Contains;
    let chai = Judge::Chai;
    let hundred = || all.ours_over_http(100, plain);
    let cases = [
        // Under 2025-11-25 this server sleeps for 1 ms in each answer, so calls that keep their
        // order cannot be faster than the bare client's.
        ("100 HTTP checks", "mcp-assert", 0.6, 15, hundred()?, all.mcp_assert(100)?),
        ("100 HTTP checks", "a bare client", 1.25, 15, hundred()?, all.bare_client(100)),
        (
            "100 HTTP checks, with `concurrency: 4`",
            "mcp-assert",
            0.3,
            15,
            all.ours_with(100, "concurrency", 4.into())?,
            all.mcp_assert(100)?,
        ),
        (
            "100 HTTP checks, pinned to 2025-06-18",
            "mcp-assert",
            0.3,
            15,
            all.ours_with(100, "protocol", "2025-06-18".into())?,
            all.mcp_assert(100)?,
        ),
        // The server needs about as long for our ten requests as mcp-assert takes in all.
        ("1 HTTP check", "mcp-assert", 1.9, 101, all.ours_over_http(1, plain)?, all.mcp_assert(1)?),
        ("100 stdio checks", "mcp-aegis", 1.0, 11, all.ours_over_stdio(100)?, all.mcp_aegis(100)?),
        (
            "100 HTTP checks, each with a Chai script",
            "mcp-assert",
            1.0,
            7,
            all.ours_over_http(100, chai)?,
            all.mcp_assert(100)?,
        ),
    ];
    let rows =
        cases.into_iter().map(|(case, peer_name, target, rounds, mut contender, mut peer)| {
            let (ours, peer) = race(&mut contender, &mut peer, rounds)?;
            Ok(Row {
                case,
                peer_name,
                ours,
                peer,
                target,
                peak_mib: Some((peak_mib(&mut contender)?, MAX_MIB_OF_A_CHECK)),
            })
        });
    rows.collect()
}

fn millis(duration: Duration) -> String {
    let millis = duration.as_secs_f64() * 1000.0;
    format!("{millis:.*} ms", if millis < 10.0 { 2 } else { usize::from(millis < 100.0) })
}
