//! A worker's command line: all that it knows before its job arrives.

use serde::{Deserialize, Serialize};
use toolvouch_core::limits::MIB;

use crate::Limits;

/// The first argument of a worker. The second is a [`Launch`] as JSON.
pub const MARKER: &str = "--internal-sandbox-worker";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WorkerKind {
    /// Runs or validates a tool.
    Tool,
    Script,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Launch {
    pub kind: WorkerKind,
    pub parent_id: u32,
    pub heap_bytes: usize,
    /// Ends a worker that its parent failed to end.
    pub cpu_seconds: u64,
    pub message_bytes: usize,
    pub body_bytes: usize,
}

impl Launch {
    /// The heap has its own exact limit. This one bounds the syntax tree and the copies made for
    /// natives.
    pub fn memory_bytes(&self) -> u64 {
        (self.heap_bytes as u64).saturating_mul(6).saturating_add(512 * MIB as u64)
    }

    pub fn new(kind: WorkerKind, limits: &Limits) -> Self {
        let (heap_bytes, time) = match kind {
            WorkerKind::Tool => {
                (limits.tool_memory_bytes, limits.tool_time.max(limits.validation_time))
            }
            WorkerKind::Script => (limits.script_memory_bytes, limits.script_time),
        };
        Self {
            kind,
            parent_id: std::process::id(),
            heap_bytes,
            cpu_seconds: time.as_secs().saturating_add(5),
            message_bytes: limits.message_bytes(),
            body_bytes: limits.request_body_bytes,
        }
    }
}
