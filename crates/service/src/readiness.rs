//! Whether this node can do its work, which is what `/health` says.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::{Error, Result, Service, Time, workspaces};

/// Room for a few of the largest logs. With less, a small write can succeed while those fail.
const MIN_FREE_BYTES: u64 = 4 * 1024 * 1024;
/// Anybody may ask, and must not keep the database's writer busy by asking.
const WRITE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct Readiness {
    /// None for PostgreSQL, whose disk cannot be seen from here.
    database_file: Option<PathBuf>,
    last_write: Mutex<Option<Instant>>,
}

impl Readiness {
    pub fn new(database_file: Option<PathBuf>) -> Self {
        Self { database_file, last_write: Mutex::default() }
    }

    fn is_disk_full(&self) -> bool {
        let space = self.database_file.as_ref().and_then(|path| rustix::fs::statvfs(path).ok());
        // Some network file systems report no size at all.
        space.is_some_and(|space| {
            space.f_blocks > 0 && space.f_bavail.saturating_mul(space.f_frsize) < MIN_FREE_BYTES
        })
    }
}

impl Service {
    /// Fails if the database does not answer, or cannot be written.
    pub async fn check_health(&self) -> Result<()> {
        if self.readiness.is_disk_full() {
            return Err(Error::disk_full());
        }
        self.store.read().await?.workspace(workspaces::DEFAULT).await?;
        let mut last_write = self.readiness.last_write.lock().await;
        if last_write.is_none_or(|time| time.elapsed() >= WRITE_CHECK_INTERVAL) {
            let mut sql = self.store.write().await?;
            sql.set_fact("health_checked_at", &Time::now().to_string()).await?;
            sql.commit().await?;
            *last_write = Some(Instant::now());
        }
        Ok(())
    }
}
