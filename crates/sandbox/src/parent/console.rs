//! The console output of one run, within its limits.

use std::time::SystemTime;

use serde::Deserialize;
use toolvouch_core::limits::size;
use toolvouch_core::model::execution::{ConsoleEntry, Level};

use crate::Limits;

pub struct Console<'a> {
    pub entries: Vec<ConsoleEntry>,
    limits: &'a Limits,
    listener: &'a (dyn Fn(&ConsoleEntry) + Sync),
    bytes: usize,
    is_cut: bool,
}

#[derive(Deserialize)]
struct Logged {
    level: Level,
    message: String,
}

impl<'a> Console<'a> {
    pub fn new(limits: &'a Limits, listener: &'a (dyn Fn(&ConsoleEntry) + Sync)) -> Self {
        Self { entries: Vec::new(), limits, listener, bytes: 0, is_cut: false }
    }

    pub fn add(&mut self, json: &[u8]) -> serde_json::Result<()> {
        if self.is_cut {
            return Ok(());
        }
        let Logged { level, message } = serde_json::from_slice(json)?;
        self.bytes += message.len();
        if self.entries.len() >= self.limits.console_entries {
            self.cut(&format!("{} entries", self.limits.console_entries));
        } else if self.bytes > self.limits.console_bytes {
            self.cut_for_size();
        } else {
            self.push(level, message);
        }
        Ok(())
    }

    pub fn cut_for_size(&mut self) {
        self.cut(&size(self.limits.console_bytes));
    }

    fn cut(&mut self, limit: &str) {
        if !std::mem::replace(&mut self.is_cut, true) {
            self.push(
                Level::Warn,
                format!("The console output was truncated at the limit of {limit}"),
            );
        }
    }

    fn push(&mut self, level: Level, message: String) {
        let timestamp = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let entry = ConsoleEntry { level, message, timestamp };
        (self.listener)(&entry);
        self.entries.push(entry);
    }
}
