//! The commands that talk to a server.

pub mod check;
mod client;
pub mod pull;
pub mod push;

pub use client::{Server, workspace};
