//! The state of one connector's probing.

use std::collections::HashSet;

use toolvouch_core::analysis::probe::Case;
use toolvouch_core::model::finding::Finding;
use toolvouch_core::model::step_report::Check;

use crate::recorder::Recorder;
use crate::session::Session;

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
}

#[derive(Default)]
pub struct ToolState {
    pub pointer: String,
    pub unanswered: usize,
    pub is_blocked: bool,
    pub has_worked: bool,
    /// Each rule and subject is reported once, with its first case.
    pub reported: HashSet<(&'static str, String)>,
}
