//! Takes connectors through the steps. It emits events and returns redacted reports; it draws nothing.

mod calls;
mod direct;
mod executor;
pub mod files;
pub mod javascript;
mod loading;
mod opening;
mod record;
mod run;
mod server;
mod settings;

pub use direct::{DirectReply, Session};
pub use run::{Event, Job, Run};
