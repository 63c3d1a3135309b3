//! Internal errors of the sandbox, and the error for a size over its limit.

use std::io;

use toolvouch_core::limits::size;
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::validation::Remark;

use crate::source::unplaced;

/// An error in toolvouch or the machine, never in the guest code.
#[derive(Debug, thiserror::Error)]
pub enum InternalError {
    #[error("the sandbox could not start a worker: {0}")]
    Start(#[source] io::Error),
    #[error("the sandbox's worker failed: {0}")]
    Worker(String),
    #[error("the sandbox's worker violated the protocol: {0}")]
    Protocol(String),
    #[error("this system provides weaker isolation (`process`: no seccomp filter)")]
    NotConfined,
    /// Deno is missing, did not start, or would have run with weak isolation.
    #[error("{message}")]
    DenoUnavailable { message: String, fix: &'static str },
}

impl From<serde_json::Error> for InternalError {
    fn from(error: serde_json::Error) -> Self {
        // The error's own text can quote the guest's data.
        Self::Protocol(format!("a message is malformed at byte {}", error.column()))
    }
}

pub(crate) fn too_large(subject: &str, limit: usize) -> Remark {
    unplaced(GuestError::STRUCTURE, format!("{subject} larger than the limit of {}", size(limit)))
}
