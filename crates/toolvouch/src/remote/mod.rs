//! The commands that talk to a server.

pub(crate) mod accounts;
pub mod check;
pub(crate) mod client;

pub use client::{Server, workspace};
