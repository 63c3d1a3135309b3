//! Where each connector may send a secret, or sign in as a test account.

use crate::{Result, Sql};

row! {
    AllowedUse in "allowed_uses" {
        workspace: String,
        connector: String,
        id: String,
        kind: String,
        name: String,
        destination: String,
        /// The names of the variables in the settings that were allowed.
        variables: String,
        allowed_by: String,
        allowed_at: i64,
    }
}

impl Sql {
    /// The newest first.
    pub async fn allowed_uses(
        &mut self,
        workspace: &str,
        connector: &str,
    ) -> Result<Vec<AllowedUse>> {
        self.all(sql!(
            "SELECT * FROM allowed_uses WHERE workspace = ? AND connector = ? ORDER BY allowed_at DESC, id",
            workspace,
            connector
        ))
        .await
    }

    pub async fn allowed_use_ids(&mut self, workspace: &str) -> Result<Vec<String>> {
        self.all(sql!("SELECT id FROM allowed_uses WHERE workspace = ?", workspace)).await
    }

    /// Returns whether it is new.
    pub async fn add_allowed_use(&mut self, allowed: AllowedUse) -> Result<bool> {
        let workspace = allowed.workspace.clone();
        let is_new = self.run(allowed.insertion().with("ON CONFLICT DO NOTHING", [])).await? == 1;
        if is_new {
            self.note_secrets_changed(&workspace).await?;
        }
        Ok(is_new)
    }

    /// With no `id`, all of the connector's.
    pub async fn delete_allowed_uses(
        &mut self,
        workspace: &str,
        connector: &str,
        id: Option<&str>,
    ) -> Result<()> {
        let delete = sql!(
            "DELETE FROM allowed_uses WHERE workspace = ? AND connector = ?",
            workspace,
            connector
        );
        if self.run(delete.given("AND id = ?", id)).await? > 0 {
            self.note_secrets_changed(workspace).await?;
        }
        Ok(())
    }
}
