//! What the user asks of a load test.

use std::time::Duration;

use crate::session::policy::CallPolicy;

pub struct Load {
    pub clients: usize,
    pub length: Length,
    /// For each fixture.
    pub max_p95: Option<Duration>,
    pub policy: CallPolicy,
}

#[derive(Clone, Copy)]
pub enum Length {
    Calls(u64),
    Time(Duration),
}
