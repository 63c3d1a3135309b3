//! What `/health` says.

use tokio::time::Instant;

use super::readiness::WRITE_CHECK_INTERVAL;
use crate::admin::workspaces;
use crate::{Error, Result, Service, Time};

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
