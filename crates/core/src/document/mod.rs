//! Parses YAML, JSON and TOML into one tree that has the location of each value. Reading this tree
//! instead of deserializing makes it possible to report all of a file's errors at once.

mod append;
pub mod diagnostic;
pub mod env_file;
mod jsonc;
mod node;
pub mod place;
pub mod problem;
mod source_file;
pub(crate) mod sources;
mod toml;
mod write;
mod yaml;

pub use append::{AppendError, append};
pub(crate) use node::{Content, Entry, Node};
pub(crate) use problem::Span;
pub use source_file::{SourceFile, is_json};
pub use write::to_yaml;
