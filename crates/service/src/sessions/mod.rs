//! Work on a connector that a caller waits for.

pub mod calls;
pub mod code;
pub mod gateway;
pub mod tasks;
