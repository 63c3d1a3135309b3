//! Takes connectors through the steps. It emits events and returns redacted reports; it draws nothing.

pub mod accounts;
mod browser_login;
mod call_policy;
mod calls;
mod chat;
mod direct;
mod executor;
pub mod explore;
pub mod files;
mod further;
mod hidden_tools;
mod identity;
pub mod javascript;
mod job;
mod loading;
pub mod lock_file;
mod mistakes;
mod opening;
pub mod recheck;
mod record;
mod retry;
mod run;
mod schemas;
mod server;
mod settings;
mod signing_in;
mod sink;
pub mod suite_file;
pub mod variables;

pub use toolvouch_mcp::shut_down;

pub use direct::{DirectReply, Session, Tried};
pub use job::Job;
pub use run::{Event, Run, Task, now};
pub use settings::SetupError;
pub use sink::{Opening, Report, Sink};
