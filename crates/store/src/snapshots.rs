//! Each connector's accepted snapshot, and the latest one where that differs.

use crate::{Result, Sql};

row! {
    Snapshots in "snapshots" {
        workspace: String,
        connector: String,
        source: String,
        accepted: String,
        accepted_at: i64,
        seen: Option<String>,
        seen_at: i64,
    }
}

impl Sql {
    pub async fn snapshots(
        &mut self,
        workspace: &str,
        connector: &str,
    ) -> Result<Option<Snapshots>> {
        self.first(sql!(
            "SELECT * FROM snapshots WHERE workspace = ? AND connector = ?",
            workspace,
            connector
        ))
        .await
    }

    /// Nobody else changes the row before this transaction ends.
    pub async fn lock_snapshots(
        &mut self,
        workspace: &str,
        connector: &str,
    ) -> Result<Option<Snapshots>> {
        let locking = sql!(
            "UPDATE snapshots SET seen_at = seen_at WHERE workspace = ? AND connector = ? RETURNING *",
            workspace,
            connector
        );
        self.first(locking).await
    }

    pub async fn put_snapshots(&mut self, row: Snapshots) -> Result<()> {
        const OR_REPLACE: &str = "ON CONFLICT (workspace, connector) DO UPDATE SET source = excluded.source, \
            accepted = excluded.accepted, accepted_at = excluded.accepted_at, seen = excluded.seen, \
            seen_at = excluded.seen_at";
        self.run(row.insertion().with(OR_REPLACE, [])).await.map(drop)
    }

    pub async fn delete_snapshots(&mut self, workspace: &str, connector: &str) -> Result<()> {
        self.run(sql!(
            "DELETE FROM snapshots WHERE workspace = ? AND connector = ?",
            workspace,
            connector
        ))
        .await
        .map(drop)
    }
}
