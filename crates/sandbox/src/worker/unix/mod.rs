//! What a worker needs from Linux and macOS.

pub mod confinement;
pub mod pipes;
#[cfg_attr(target_os = "macos", path = "seatbelt.rs")]
#[cfg_attr(not(target_os = "macos"), path = "seccomp.rs")]
mod system_calls;

pub use system_calls::restrict_system_calls;
