//! Whether this node can do its work, which is what `/health` says.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

/// Room for a few of the largest logs. With less, a small write can succeed while those fail.
const MIN_FREE_BYTES: u64 = 4 * 1024 * 1024;
/// Anybody may ask, and must not keep the database's writer busy by asking.
pub(crate) const WRITE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Readiness {
    /// None for PostgreSQL, whose disk cannot be seen from here.
    database_file: Option<PathBuf>,
    pub(crate) last_write: Mutex<Option<Instant>>,
}

impl Readiness {
    pub fn new(database_file: Option<PathBuf>) -> Self {
        Self { database_file, last_write: Mutex::default() }
    }

    pub(crate) fn is_disk_full(&self) -> bool {
        let free = self.database_file.as_deref().and_then(toolvouch_fs::free_bytes);
        free.is_some_and(|bytes| bytes < MIN_FREE_BYTES)
    }
}
