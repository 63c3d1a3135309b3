//! Reads the files that people write: suites, lock files and `.env`.

mod disk;
pub mod golden_file;
pub mod lock_file;
pub mod suite_file;
mod text;
pub mod variables;

pub use disk::Disk;
pub use text::{FileError, read_env, read_text};
