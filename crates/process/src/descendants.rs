//! Finds all that a child has started, even after it has left the child's group. Only Linux can
//! tell, through `/proc`.

use std::collections::HashSet;
use std::fs;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::UNIX_EPOCH;

use rustix::process::{Pid, Signal, kill_process};

/// A process that has lost its parent still has this variable.
pub(crate) const TAG_VARIABLE: &str = "TOOLVOUCH_PROCESS_TAG";
/// A process can start another between the search and its own end.
const MAX_KILL_ROUNDS: usize = 10;

/// The start time tells a process from a later one that has the same id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    id: u32,
    started: u64,
}

struct Process {
    identity: Identity,
    parent: u32,
    group: u32,
    is_zombie: bool,
}

pub(crate) struct Descendants {
    leader: Identity,
    /// It is in the leader's group, and keeps the group's id from being used again.
    watchdog: Option<u32>,
    /// `NAME=value`.
    variable: String,
    seen: Mutex<HashSet<Identity>>,
}

pub(crate) fn new_tag() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    format!("{}-{now}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

impl Descendants {
    pub fn of(leader: u32, watchdog: Option<u32>, tag: &str) -> Option<Self> {
        Some(Self {
            leader: Process::read(leader)?.identity,
            watchdog,
            variable: format!("{TAG_VARIABLE}={tag}"),
            seen: Mutex::default(),
        })
    }

    /// The command line of each that is running.
    pub fn commands(&self) -> Vec<String> {
        let command = |process: Identity| {
            let words = fs::read(format!("/proc/{}/cmdline", process.id)).ok()?;
            Some(String::from_utf8_lossy(&words).replace('\0', " ").trim().to_owned())
        };
        self.running().into_iter().filter_map(command).collect()
    }

    pub fn kill(&self) {
        let mut killed = HashSet::new();
        for _ in 0..MAX_KILL_ROUNDS {
            let mut found = self.running();
            found.retain(|process| killed.insert(*process));
            if found.is_empty() {
                return;
            }
            for id in found.iter().filter_map(|process| Pid::from_raw(process.id.cast_signed())) {
                // It fails only if the process is gone already, or belongs to another user.
                let _ = kill_process(id, Signal::KILL);
            }
        }
    }

    fn running(&self) -> Vec<Identity> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let candidates = Process::all().filter(|process| {
            process.identity.started >= self.leader.started
                && Some(process.identity.id) != self.watchdog
                && !process.is_zombie
        });
        let (mut found, mut others): (Vec<_>, Vec<_>) = candidates
            .partition(|process| seen.contains(&process.identity) || self.is_marked(process));
        let mut next = 0;
        while let Some(parent) = found.get(next).map(|process| process.identity.id) {
            found.extend(others.extract_if(.., |process| process.parent == parent));
            next += 1;
        }
        seen.extend(found.iter().map(|process| process.identity));
        let identities = found.into_iter().map(|process| process.identity);
        identities.filter(|identity| *identity != self.leader).collect()
    }

    fn is_marked(&self, process: &Process) -> bool {
        let has_tag = |variables: Vec<u8>| {
            variables.split(|byte| *byte == 0).any(|one| one == self.variable.as_bytes())
        };
        process.identity == self.leader
            || self.watchdog.is_some() && process.group == self.leader.id
            || fs::read(format!("/proc/{}/environ", process.identity.id)).is_ok_and(has_tag)
    }
}

impl Process {
    fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::read(entry.file_name().to_str()?.parse().ok()?))
    }

    /// The fields are those of `proc_pid_stat(5)`, after the name, which may contain anything.
    fn read(id: u32) -> Option<Self> {
        let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
        Some(Self {
            identity: Identity { id, started: fields.get(19)?.parse().ok()? },
            parent: fields.get(1)?.parse().ok()?,
            group: fields.get(2)?.parse().ok()?,
            is_zombie: matches!(fields[0], "Z" | "X"),
        })
    }
}
