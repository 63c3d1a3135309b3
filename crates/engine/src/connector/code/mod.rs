//! A JavaScript tool as a connector. It lists one tool.

mod connection;
mod open;
mod settings;
pub mod source_hints;

pub use settings::resolve;
