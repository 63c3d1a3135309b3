//! One operation for each thing that a user does. Each takes an [`Access`], which is the proof that
//! its caller's role allows it, and one input. HTTP routes, MCP tools and commands only translate.

pub mod accounts;
pub mod admin;
pub mod auth;
pub mod change_feed;
pub mod connectors;
mod error;
pub mod executions;
pub mod health;
mod ids;
pub mod inspect;
mod json_types;
pub mod monitoring;
pub mod node;
mod page;
pub mod runs;
pub mod secrets;
pub mod sessions;
mod time;
pub mod tpmjs;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use auth::access::{Access, Caller, Notice, Permission, Role};
pub use error::{Code, Error, Result};
pub use node::config::Config;
pub use node::service::Service;
pub use page::{Nothing, Page, Paging};
pub use time::Time;

/// No lock here guards an invariant that a panic could leave half kept.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For work that would hold other requests up. `block_in_place` would not do: it lets the runtime
/// retire a thread, and a confined process dies with the thread that started it.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
