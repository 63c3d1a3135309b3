//! The state of one connector's probing.

use std::collections::HashSet;
use std::time::Duration;

use serde_json::{Map, Value};
use toolvouch_core::analysis::probe::Case;
use toolvouch_core::model::finding::Finding;
use toolvouch_core::model::step_report::Check;

use crate::recorder::Recorder;
use crate::session::Session;
use crate::tasks::feeding::Feeder;

/// Each costs a timeout or a restart, and a tool that has had this many has made its point.
pub const MAX_UNANSWERED: usize = 3;

pub struct Prober<'r> {
    pub recorder: &'r mut Recorder,
    pub session: Session,
    /// The server could not be started again.
    pub is_down: bool,
    pub tool: ToolState,
    /// The last case that was answered, with its tool's pointer.
    pub previous: Option<(Case, String)>,
    /// The secrets that have made-up values.
    pub mock_keys: Vec<String>,
    pub checks: Vec<Check>,
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
    pub feeder: Feeder,
    /// A few for each read-only tool, with different answers.
    pub read_only_calls: Vec<Answered>,
    /// Each tool that may write and has worked, with its arguments.
    pub working_writes: Vec<(String, Map<String, Value>)>,
}

#[derive(Default)]
pub struct ToolState {
    pub pointer: String,
    pub unanswered: usize,
    pub is_blocked: bool,
    pub has_worked: bool,
    /// Its calls are real, and may change something.
    pub may_write: bool,
    /// Each rule and subject is reported once, with its first case.
    pub reported: HashSet<(&'static str, String)>,
}

/// A call that a case made, with its answer.
pub struct Answered {
    pub tool: String,
    pub args: Map<String, Value>,
    pub body: Value,
    pub is_refusal: bool,
    pub duration: Duration,
}
