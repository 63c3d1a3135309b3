//! Reads the text files that people write.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use toolvouch_core::limits::{MIB, SUITE_BYTES};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("there is no such file")]
    Missing,
    #[error("{0}")]
    Unreadable(io::Error),
    #[error("it is larger than the limit of {} MiB", SUITE_BYTES / MIB)]
    TooLarge,
    #[error("it is not UTF-8 text (or UTF-16 with a byte order mark); save it as UTF-8")]
    NotText,
    /// The line itself is never repeated: it probably holds a secret.
    #[error(
        "the entry after {after} is not `NAME=value`; put single quotes around a value with spaces, `$` or `\\`"
    )]
    NotAnAssignment { after: String },
}

pub fn read_text(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SUITE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| {
        if error.kind() == io::ErrorKind::NotFound {
            FileError::Missing
        } else {
            FileError::Unreadable(error)
        }
    })?;
    if bytes.len() > SUITE_BYTES {
        return Err(FileError::TooLarge);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(FileError::NotText),
    }
}

pub fn read_env(path: &Path) -> Result<HashMap<String, String>, FileError> {
    let text = read_text(path)?;
    let mut variables = HashMap::new();
    let mut after = "the start of the file".to_owned();
    for entry in dotenvy::from_read_iter(text.as_bytes()) {
        let Ok((name, value)) = entry else { return Err(FileError::NotAnAssignment { after }) };
        after = format!("`{name}`");
        variables.insert(name, value);
    }
    Ok(variables)
}
