//! Starts child processes, each in a process group of its own, and ends them. No other crate of the
//! product starts a process, so this is the one place that knows how the operating system does it.

pub mod blocking;
mod child;
mod descendants;
mod system;

pub use child::{Child, Pipes, command, output, spawn, spawn_tracked, spawn_with_watchdog};
pub use system::{cpu_time, has_unread_input, is_crash, is_root};
pub use tokio::process::Command;
