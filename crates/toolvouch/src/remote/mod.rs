//! The commands that talk to a server.

mod accounts;
pub mod check;
mod client;
pub mod pull;
pub mod push;

pub use client::{Server, workspace};
