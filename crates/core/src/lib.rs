//! What toolvouch decides: what a suite says, whether an answer is right, what a run's verdict is, and
//! what may be shown. Nothing here does I/O or reads a clock.

// Here, since this crate is compiled before those that would fail with a less helpful message.
#[cfg(not(unix))]
compile_error!("toolvouch runs on Linux and macOS. On Windows, build and run it in WSL 2.");

pub mod arguments;
pub mod catalog;
pub mod changes;
pub mod classify;
pub mod coverage;
pub mod credentials;
pub mod diagnostic;
pub mod document;
pub mod drift;
pub mod egress;
pub mod env_file;
pub mod execution;
pub mod exploration;
pub mod finding;
pub mod health;
pub mod incident;
pub mod json;
pub mod judge;
pub mod limits;
pub mod lint;
pub mod log;
pub mod outcome;
pub mod output_schema;
pub mod parameters;
pub mod placeholders;
pub mod probe;
pub mod read_only;
pub mod redact;
pub mod revision;
pub mod run;
pub mod schedule;
pub mod steady;
pub mod suite;
pub mod unflagged_error;
pub mod validation;
pub mod verdict;
pub mod words;
