//! A server's workspaces, data, audit log and retention.

pub mod audit;
pub mod data;
pub mod demo;
pub(crate) mod key_file;
pub(crate) mod retention;
pub mod workspaces;
