//! Work on a connector that a caller waits for.

pub mod called;
pub mod calls;
pub mod code;
pub mod gateway;
mod gateway_sessions;
pub mod held;
pub mod tasks;
