//! Reads the files that people write: suites, lock files and `.env`.

pub mod lock_file;
pub mod suite_file;
mod text;
pub mod variables;

pub use text::{FileError, read_env, read_text};
