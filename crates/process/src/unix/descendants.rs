//! Finds all that a child has started, even after it has left the child's group.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::UNIX_EPOCH;

use process_wrap::tokio::ChildWrapper;
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::Command;

use super::process::{Identity, Process};
use super::process_table;

const TAG_VARIABLE: &str = "TOOLVOUCH_PROCESS_TAG";
/// A process can start another between the search and its own end.
const MAX_KILL_ROUNDS: usize = 10;

/// A variable, as `NAME=value`. A process that has lost its parent still has it.
pub struct Tag(String);

impl Tag {
    pub fn put_on(leader: &mut Command) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let value =
            format!("{}-{now}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        leader.env(TAG_VARIABLE, &value);
        Self(format!("{TAG_VARIABLE}={value}"))
    }
}

pub struct Descendants {
    leader: Identity,
    /// It is in the leader's group, and keeps the group's id from being used again.
    watchdog: Option<u32>,
    tag: Tag,
    seen: Mutex<HashSet<Identity>>,
}

impl Descendants {
    pub fn of(leader: &dyn ChildWrapper, watchdog: Option<u32>, tag: Tag) -> Option<Self> {
        let leader = process_table::read(leader.id()?)?.identity;
        Some(Self { leader, watchdog, tag, seen: Mutex::default() })
    }

    /// The command line of each that is running.
    pub fn commands(&self) -> Vec<String> {
        let running = self.running().into_iter();
        running.filter_map(|process| process_table::command_line(process.id)).collect()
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
        let candidates = process_table::ids().filter_map(process_table::read).filter(|process| {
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
            variables.split(|byte| *byte == 0).any(|one| one == self.tag.0.as_bytes())
        };
        process.identity == self.leader
            || self.watchdog.is_some() && process.group == self.leader.id
            || process_table::environment(process.identity.id).is_some_and(has_tag)
    }
}
