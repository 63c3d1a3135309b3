//! How to connect.

use std::time::Duration;

use toolvouch_core::model::revision::Revision;

use crate::Capability;

#[derive(Clone, Copy)]
pub struct Options {
    pub pinned: Option<Revision>,
    pub timeout: Duration,
    /// Declared only to see what the server lists for them. Its requests for them are still
    /// declined.
    pub extra_capabilities: &'static [Capability],
}

impl Options {
    pub fn new(pinned: Option<Revision>, timeout: Duration) -> Self {
        Self { pinned, timeout, extra_capabilities: &[] }
    }
}
