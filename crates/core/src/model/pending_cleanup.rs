//! The cleanup that a run still owes, so that one which is cut off can say what may be left.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

const MAX_LINES: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PendingCleanup {
    /// With none, it is the connector's own cleanup.
    pub scenario: Option<String>,
    /// The steps that have not passed, as they would be called.
    pub calls: Vec<String>,
    /// No more of them will be tried.
    pub is_finished: bool,
}

/// The last word on each cleanup of one connector.
#[derive(Default)]
pub struct CleanupLedger(BTreeMap<Option<String>, PendingCleanup>);

impl CleanupLedger {
    pub fn record(&mut self, cleanup: PendingCleanup) {
        if cleanup.is_finished && cleanup.calls.is_empty() {
            self.0.remove(&cleanup.scenario);
        } else {
            self.0.insert(cleanup.scenario.clone(), cleanup);
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.0.values().any(|cleanup| !cleanup.is_finished)
    }

    /// One line for each step that has not passed.
    pub fn left_behind(&self) -> Vec<String> {
        let mut lines = self.0.values().flat_map(|cleanup| {
            cleanup.calls.iter().map(|call| match &cleanup.scenario {
                Some(scenario) => format!("{call} (scenario \"{scenario}\")"),
                None => call.clone(),
            })
        });
        let mut shown: Vec<_> = lines.by_ref().take(MAX_LINES).collect();
        if let more @ 1.. = lines.count() {
            shown.push(format!("and {more} more"));
        }
        shown
    }
}
