//! Reads and writes the file of a fixture with `golden`.

use std::io;
use std::path::Path;

use serde_json::Value;
use toolvouch_core::json;

use super::text::{self, FileError};

/// `None` if there is no such file. The error says why it cannot be read.
pub fn read(path: &Path) -> Result<Option<Value>, String> {
    match text::read_text(path) {
        Ok(text) => json::parse(text.as_bytes())
            .map(Some)
            .map_err(|error| format!("it is not valid JSON ({error})")),
        Err(FileError::Missing) => Ok(None),
        Err(error) => Err(error.to_string()),
    }
}

pub fn write(path: &Path, body: &Value) -> io::Result<()> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    std::fs::write(path, format!("{body:#}\n"))
}
