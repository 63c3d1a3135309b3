//! Starts child processes, each in a process group or a job object of its own, and ends them. No
//! other crate of the product starts a process, so this is the one place that knows how the
//! operating system does it.

pub mod blocking;
mod child;
mod side_pipes;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use child::{Child, Pipes, command, output, spawn, spawn_tracked, spawn_with_watchdog};
pub use side_pipes::spawn_with_side_pipes;
pub use system::{cpu_time, exit_signal, has_unread_input, is_crash, is_root};
pub use tokio::process::Command;
#[cfg(windows)]
pub use windows::JobLimits;
