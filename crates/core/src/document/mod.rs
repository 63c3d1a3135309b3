//! YAML, JSON and TOML files as one tree that remembers where each value was written. Reading this tree,
//! and not deserializing, is what lets a file's errors all come in one pass.

mod append;
pub mod diagnostic;
pub mod env_file;
mod jsonc;
mod node;
pub mod place;
pub mod problem;
mod source_file;
mod toml;
mod write;
mod yaml;

pub use append::{AppendError, append};
pub(crate) use node::{Content, Entry, Node};
pub(crate) use problem::Span;
pub use source_file::{SourceFile, is_json};
pub use write::to_yaml;
