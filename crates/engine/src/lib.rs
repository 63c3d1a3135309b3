//! Runs tasks on connectors. It emits events and returns redacted reports, and draws nothing.

pub mod accounts;
pub mod assistant;
mod checks;
mod clock;
mod connector;
mod context;
mod environment;
pub mod files;
mod hosts;
pub mod javascript;
mod job;
pub mod machine;
mod observed;
mod recorder;
mod retry;
mod run;
mod runner;
mod session;
mod settings;
mod setup_error;
mod sign_in;
mod sink;
pub mod tasks;

pub use clock::now;
pub use connector::npm::{INVALID_TOOL, TOOL_NOT_FOUND};
pub use context::Context;
pub use job::Job;
pub use run::{Event, Run};
pub use session::held::HeldSession;
pub use session::holder::{Ask, Holder};
pub use session::interactive::{CallReply, InteractiveSession, JavaScriptReply};
pub use session::policy::CallPolicy;
pub use session::setup::note_secrets;
pub use settings::secrets;
pub use setup_error::SetupError;
pub use sink::{Opening, Report, Sink};
pub use toolvouch_mcp::shut_down;

/// No lock here guards an invariant that a panic could leave half kept.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
