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
        let space = self.database_file.as_ref().and_then(|path| rustix::fs::statvfs(path).ok());
        // Some network file systems report no size at all.
        space.is_some_and(|space| {
            space.f_blocks > 0 && space.f_bavail.saturating_mul(space.f_frsize) < MIN_FREE_BYTES
        })
    }
}
