//! The console output of one run, within its limits.

use std::time::SystemTime;

use toolvouch_core::limits::size;
use toolvouch_core::model::execution::{ConsoleEntry, Level};

use crate::Limits;

#[derive(Default)]
pub struct Console {
    pub entries: Vec<ConsoleEntry>,
    bytes: usize,
    is_cut: bool,
}

impl Console {
    pub fn add(&mut self, limits: &Limits, level: Level, message: &str) {
        if self.is_cut {
            return;
        }
        self.bytes += message.len();
        let limit = match self.entries.len() >= limits.console_entries {
            true => Some(format!("{} entries", limits.console_entries)),
            false => (self.bytes > limits.console_bytes).then(|| size(limits.console_bytes)),
        };
        self.is_cut = limit.is_some();
        let (level, message) = match limit {
            Some(limit) => {
                (Level::Warn, format!("The console output was truncated at the limit of {limit}"))
            }
            None => (level, message.to_owned()),
        };
        let timestamp = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        self.entries.push(ConsoleEntry { level, message, timestamp });
    }
}
