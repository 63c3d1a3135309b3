//! The server's storage, on SQLite or PostgreSQL. Both run the same SQL. It contains no business
//! logic.

#[macro_use]
mod sql;

pub mod access;
pub mod accounts;
pub mod alerts;
pub mod allowed_uses;
mod backup;
pub mod connector_status;
pub mod connectors;
mod database;
mod error;
pub mod executions;
pub mod health;
pub mod jobs;
mod keys;
mod marks;
mod merged_tools;
pub mod metrics;
pub mod monitoring;
pub mod runs;
pub mod sealed;
pub mod sharing;
pub mod snapshots;
pub mod workspaces;

pub use database::{Location, Store};
pub use error::{Error, Result};
pub use keys::Keyring;
pub use sql::Sql;
