//! Reads the text files that people write.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use toolvouch_core::document::env_file::{self, EnvError};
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
    #[error(transparent)]
    Env(#[from] EnvError),
}

pub fn read_text(path: &Path) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(SUITE_BYTES as u64 + 1).read_to_end(&mut bytes));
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

/// Only a line that `is_used` by its name must be readable.
pub fn read_env(
    path: &Path,
    is_used: impl Fn(&str) -> bool,
) -> Result<HashMap<String, String>, FileError> {
    let file = env_file::parse(&read_text(path)?, &|name| std::env::var(name).ok());
    match file.faults.into_iter().find(|(name, _)| is_used(name)) {
        Some((_, fault)) => Err(fault.into()),
        None => Ok(file.values),
    }
}
