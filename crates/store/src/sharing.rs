//! Public share links and badges.

use crate::{Result, Sql};

row! {
    Share in "shares" { id: String, workspace: String, run_id: String, hash: String, author: String, expires_at: i64 }
}

row! {
    Badge in "badges" { workspace: String, connector: String, code: String }
}

impl Sql {
    pub async fn add_share(&mut self, share: Share) -> Result<()> {
        self.run(share.insertion()).await.map(drop)
    }

    pub async fn live_share(&mut self, hash: &str, now: i64) -> Result<Option<Share>> {
        self.first(sql!("SELECT * FROM shares WHERE hash = ? AND expires_at > ?", hash, now)).await
    }

    pub async fn live_shares(
        &mut self,
        workspace: &str,
        now: i64,
        before: Option<String>,
        most: usize,
    ) -> Result<Vec<Share>> {
        self.all(
            sql!("SELECT * FROM shares WHERE workspace = ? AND expires_at > ?", workspace, now)
                .given("AND id < ?", before)
                .limit("id DESC", most),
        )
        .await
    }

    /// Returns whether there was one.
    pub async fn delete_share(&mut self, workspace: &str, id: &str) -> Result<bool> {
        Ok(self
            .run(sql!("DELETE FROM shares WHERE workspace = ? AND id = ?", workspace, id))
            .await?
            == 1)
    }

    pub async fn delete_expired_shares(&mut self, now: i64) -> Result<()> {
        self.run(sql!("DELETE FROM shares WHERE expires_at <= ?", now)).await.map(drop)
    }

    /// Returns the connector's code, which is the new one only if it had none.
    pub async fn add_badge(&mut self, badge: Badge) -> Result<Option<String>> {
        self.first(badge.insertion().with(
            "ON CONFLICT (workspace, connector) DO UPDATE SET code = badges.code RETURNING code",
            [],
        ))
        .await
    }

    pub async fn badge(&mut self, code: &str) -> Result<Option<Badge>> {
        self.first(sql!("SELECT * FROM badges WHERE code = ?", code)).await
    }

    /// Returns whether there was one.
    pub async fn delete_badge(&mut self, workspace: &str, connector: &str) -> Result<bool> {
        Ok(self
            .run(sql!(
                "DELETE FROM badges WHERE workspace = ? AND connector = ?",
                workspace,
                connector
            ))
            .await?
            == 1)
    }
}
