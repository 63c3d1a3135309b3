//! Resource limits for guest code. Exceeding one gives an error that names it.

use std::time::Duration;

use toolvouch_core::limits::{MESSAGE_BYTES, MIB};

#[derive(Clone, Debug)]
pub struct Limits {
    pub tool_time: Duration,
    pub tool_memory_bytes: usize,
    pub script_time: Duration,
    pub script_memory_bytes: usize,
    pub validation_time: Duration,
    pub source_bytes: usize,
    /// A tool's params, as JSON. Its config has the same limit.
    pub params_bytes: usize,
    /// A tool's returned value, or all the rows of a script, as JSON.
    pub result_bytes: usize,
    /// The call result that a script is given, as JSON.
    pub script_input_bytes: usize,
    pub request_body_bytes: usize,
    pub console_entries: usize,
    pub console_bytes: usize,
    /// How many workers run guest code at once. Further runs wait, and the wait is not counted as
    /// theirs.
    pub running_workers: usize,
    /// How many workers of each kind in use are started ahead of time.
    pub warm_workers: usize,
    /// Where the kernel cannot confine a worker, tools and scripts are refused instead of being run without
    /// it.
    pub requires_confinement: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            tool_time: Duration::from_secs(30),
            tool_memory_bytes: 128 * MIB,
            script_time: Duration::from_secs(5),
            script_memory_bytes: 64 * MIB,
            validation_time: Duration::from_secs(5),
            source_bytes: MIB,
            params_bytes: 4 * MIB,
            result_bytes: 8 * MIB,
            script_input_bytes: MESSAGE_BYTES,
            request_body_bytes: 16 * MIB,
            console_entries: 1_000,
            console_bytes: MIB,
            running_workers: 16,
            warm_workers: 3,
            requires_confinement: false,
        }
    }
}

impl Limits {
    /// The longest message from a worker. JSON can take six bytes for one of text, and the rest is
    /// room for a validation's remarks.
    pub(crate) fn message_bytes(&self) -> usize {
        let console_bytes = self.console_bytes.saturating_mul(6);
        self.result_bytes.max(self.source_bytes).max(console_bytes).saturating_add(MIB)
    }
}
