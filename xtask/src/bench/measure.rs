//! Wall time and peak memory of whole processes.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const WARM_UP_ROUNDS: usize = 3;

pub struct Contender {
    pub command: Command,
    /// What its output must say, so that a run that checked nothing is never timed.
    pub proof: String,
}

impl Contender {
    pub fn time(&mut self) -> Result<Duration> {
        let started = Instant::now();
        let output = self.command.stdout(Stdio::piped()).stderr(Stdio::inherit()).output()?.stdout;
        let took = started.elapsed();
        let output = String::from_utf8_lossy(&output);
        ensure!(
            output.contains(&self.proof),
            "the output does not say \"{}\":\n{output}",
            self.proof
        );
        Ok(took)
    }
}

/// The median time of each. They take turns, so that a busy moment or a server that ages hits both.
pub fn race(
    ours: &mut Contender,
    peer: &mut Contender,
    rounds: usize,
) -> Result<(Duration, Duration)> {
    take_turns(&mut || ours.time(), &mut || peer.time(), rounds)
}

type Timed<'a> = &'a mut dyn FnMut() -> Result<Duration>;

pub fn take_turns(ours: Timed<'_>, peer: Timed<'_>, rounds: usize) -> Result<(Duration, Duration)> {
    // The server may still be tidying up after the last client, and that is not the next one's
    // time.
    let rested = |timed: Timed<'_>| {
        std::thread::sleep(Duration::from_millis(30));
        timed()
    };
    let times = (0..WARM_UP_ROUNDS + rounds)
        .map(|_| Ok((rested(ours)?, rested(peer)?)))
        .collect::<Result<Vec<_>>>()?;
    let (ours, peer): (Vec<_>, Vec<_>) = times.into_iter().skip(WARM_UP_ROUNDS).unzip();
    Ok((median(ours), median(peer)))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// The kernel's high-water mark of resident memory, for this process alone. `getrusage` would count
/// the server that it starts.
pub fn peak_mib(contender: &mut Contender) -> Result<f64> {
    let mut peak_kib = None;
    for _ in 0..5 {
        let mut child = contender.command.stdout(Stdio::null()).spawn()?;
        while child.try_wait()?.is_none() {
            peak_kib = peak_kib.max(kib_in(child.id(), "status", "VmHWM:"));
            std::thread::sleep(Duration::from_micros(100));
        }
    }
    Ok(f64::from(peak_kib.context("peak memory is read from /proc, which is not here")?) / 1024.0)
}

pub fn kib_in(process: u32, file: &str, label: &str) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{process}/{file}")).ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse().ok())
}

/// A process and all that descend from it, zombies included.
pub fn family(process: u32) -> Vec<u32> {
    let threads =
        std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String = threads
        .flat_map(|thread| std::fs::read_to_string(thread.path().join("children")))
        .collect();
    children.split_whitespace().flat_map(str::parse).flat_map(family).chain([process]).collect()
}
