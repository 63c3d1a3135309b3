//! One operation for each thing that a user does. Each takes an [`Access`], which is the proof that its caller's
//! role allows it, and one input. HTTP routes, MCP tools and commands only translate.

pub mod access;
pub mod accounts;
mod admission;
pub mod alerts;
pub mod audit;
pub mod calls;
pub mod changes;
pub mod code;
pub mod connectors;
pub mod data;
pub mod demo;
pub mod drift;
mod error;
pub mod executions;
pub mod executor;
pub mod explore;
pub mod gateway;
pub mod health;
mod jobs;
mod key_file;
pub mod local_grants;
pub mod metrics;
pub mod monitoring;
mod page;
mod pasted_credentials;
mod queue;
mod rate;
mod readiness;
mod retention;
pub mod runs;
pub mod secrets;
mod service;
pub mod sharing;
pub mod sign_in;
mod stamps;
mod suite;
pub mod tokens;
mod upgrade;
pub mod uses;
mod vault;
pub mod workspaces;
mod written;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use access::{Access, Caller, Notice, Permission, Role};
pub use error::{Code, Error, Result};
pub use page::{Nothing, Page, Paging};
pub use service::{Config, Service};
pub use stamps::Time;

/// No lock here guards an invariant that a panic could leave half kept.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For work that would hold other requests up. `block_in_place` would not do: it lets the runtime retire a
/// thread, and a confined process dies with the thread that started it.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
