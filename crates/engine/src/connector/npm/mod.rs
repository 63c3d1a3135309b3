//! An npm package as a connector.

mod connection;
mod open;
mod outcome;
mod settings;

pub use outcome::{INVALID_TOOL, TOOL_NOT_FOUND};
pub use settings::resolve;
