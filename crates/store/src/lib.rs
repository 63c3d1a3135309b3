//! What a server keeps, on SQLite or PostgreSQL. Both run the same SQL. Nothing here decides anything.

#[macro_use]
mod sql;

pub mod access;
pub mod accounts;
mod backup;
pub mod connectors;
mod database;
mod error;
pub mod executions;
mod keys;
pub mod runs;
pub mod sealed;
pub mod workspaces;

pub use database::{Location, Store};
pub use error::{Error, Result};
pub use keys::Keyring;
pub use sql::Sql;
