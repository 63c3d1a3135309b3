//! Runs untrusted JavaScript, tools and test scripts, each in a process that is used once. Guest source is
//! neither parsed nor run in the parent, and the parent trusts nothing that a worker says.

mod fetch;
mod frame;
mod launch;
mod limits;
mod parent;
mod schema;
mod source;
mod worker;

pub use fetch::{FailureReason, Fetch, FetchFailure, FetchRequest, FetchResponse, Redirect};
pub use futures_util::future::BoxFuture;
pub use launch::WorkerKind;
pub use limits::Limits;
#[cfg(any(fuzzing, test))]
pub use parent::fuzzing;
pub use parent::{Execution, InternalError, Sandbox, ToolRun};
pub use schema::SchemaCheck;
pub use worker::{restrict_system_calls, run_if_worker};
