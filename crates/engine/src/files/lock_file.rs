//! Reads snapshots from a file.

use std::path::Path;

use toolvouch_core::analysis::drift::{LOCK_FILE, Lock};

use super::suite_file::SuiteError;
use super::text::{self, FileError};

pub fn read(path: &Path) -> Result<Lock, SuiteError> {
    let text =
        text::read_text(path).map_err(|error| SuiteError::Unreadable(path.to_owned(), error))?;
    Lock::read(&text).map_err(|fault| SuiteError::NoSnapshot(path.to_owned(), fault))
}

/// It is empty where there is no file.
pub fn beside(suite: &Path) -> Result<Lock, SuiteError> {
    match read(&suite.with_file_name(LOCK_FILE)) {
        Err(SuiteError::Unreadable(_, FileError::Missing)) => Ok(Lock::default()),
        read => read,
    }
}
