//! Runs JavaScript tools and test scripts in the sandbox, with their network and their secrets.

mod deno;
mod fetch;
mod limits;
pub(crate) mod result;
mod runtime;
pub(crate) mod schemas;
pub(crate) mod sealed;
mod test_execution;
pub(crate) mod tool;

pub use limits::Limits;
pub use runtime::{JavaScript, internal_failure};
pub(crate) use runtime::{cache_folder, weakness_of};
pub use schemas::validate_result;
pub use test_execution::{TestExecution, TestReply};
pub use toolvouch_npm::{Spec, SpecError};
pub use toolvouch_sandbox::{InternalError, WorkerKind, run_if_worker};
