//! Suites that create, wait and delete, mostly on the server in `tests/servers/notes.mjs`.

mod cleanup;
mod examples;
mod golden;
mod identities;
mod include;
mod mutations;
mod near_passes;
mod protocol;
mod reports;
mod side_effects;
mod start;
mod structure;
mod tables;
mod waiting;
mod words;

use serde_json::Value;
use toolvouch_core::json::items;

use crate::harness::{Checked, Project, assert_says};

pub const NOTES: &str = include_str!("../../servers/notes.mjs");
pub const STDIO: &str = "command: node notes.mjs\nenv: { FAULT: '${FAULT:-none}' }";
pub const HTTP: &str = "start: node notes.mjs {{port}}\nurl: http://127.0.0.1:{{port}}/mcp\nenv: { FAULT: '${FAULT:-none}' }
headers: { Authorization: Bearer ada-token-1234 }";
pub const CREATE: &str = "{ tool: create_note, args: { text: tea }, capture: { id: $.id } }";
pub const DELETE: &str = "{ tool: delete_note, args: { id: '{{id}}' } }";

/// A suite of one connector, `notes`. `settings` are lines of YAML, and `fixtures` is in its
/// one-line form, without the braces.
pub fn suite(settings: &str, fixtures: &str) -> String {
    let settings = settings.replace('\n', "\n    ");
    let fixtures = fixtures.replace('\n', "\n      ");
    format!("connectors:\n  notes:\n    {settings}\n    fixtures: {{ {fixtures} }}\n")
}

pub fn notes(settings: &str, fixtures: &str) -> Project {
    Project::new().file("notes.mjs", NOTES).file("toolvouch.yaml", suite(settings, fixtures))
}

pub fn calls(calls: &[&str]) -> String {
    format!("calls: [{}]", calls.join(",\n"))
}

pub fn scenario(steps: &[&str], cleanup: &[&str]) -> String {
    format!(
        "scenarios: [{{ name: a note, steps: [{}],\ncleanup: [{}] }}]",
        steps.join(",\n"),
        cleanup.join(",\n")
    )
}

impl Project {
    pub fn check_with(&self, fault: &str) -> Checked {
        self.check(&format!("--env FAULT={fault}"))
    }

    /// The texts of the notes that the server has.
    pub fn stored_notes(&self) -> Vec<String> {
        let stored = std::fs::read(self.path("notes.json")).unwrap_or(b"[]".to_vec());
        let stored: Value = serde_json::from_slice(&stored).unwrap();
        items(&stored).iter().map(|note| note["text"].as_str().unwrap().to_owned()).collect()
    }

    /// The names of the tools that were called, in order.
    pub fn called(&self) -> Vec<String> {
        let log = std::fs::read_to_string(self.path("calls.log")).unwrap_or_default();
        log.lines().map(str::to_owned).collect()
    }
}

impl Checked {
    /// `saying` is looked for in the check's message, fix and diff.
    #[track_caller]
    pub fn has(&self, position: usize, status: &str, saying: &[&str]) -> &Self {
        let check = self.fixture(position);
        assert_eq!(check["status"], status, "{:#}", self.report);
        assert_says(
            &["message", "fix", "diff"]
                .map(|key| check[key].as_str().unwrap_or_default())
                .join("\n"),
            saying,
        );
        self
    }

    #[track_caller]
    pub fn goes(&self, statuses: &str) -> &Self {
        assert_eq!(self.fixture_statuses().join(" "), statuses, "{:#}", self.report);
        self
    }

    pub fn notes(&self) -> String {
        items(&self.step("fixture_call")["notes"])
            .iter()
            .map(|note| format!("{}\n", note.as_str().unwrap()))
            .collect()
    }
}
