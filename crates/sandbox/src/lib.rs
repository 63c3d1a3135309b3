//! Runs untrusted JavaScript, tools and test scripts, each in a process that is used once. Guest
//! source is neither parsed nor run in the parent, and the parent trusts nothing that a worker
//! says.

mod fetch;
mod frame;
mod launch;
mod limits;
pub mod parent;
mod schema;
mod source;
mod worker;

pub use futures_util::future::BoxFuture;

#[cfg(any(fuzzing, test))]
pub use crate::parent::fuzzing;
pub use fetch::{FailureReason, Fetch, FetchFailure, FetchRequest, FetchResponse, Redirect};
pub use launch::WorkerKind;
pub use limits::Limits;
pub use parent::deno::{DenoProcess, DenoWorker};
pub use parent::error::InternalError;
pub use parent::{Execution, Sandbox, ToolRun};
pub use schema::SchemaCheck;
pub use worker::restrict_system_calls;
pub use worker::run_if_worker;
