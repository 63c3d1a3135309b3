//! Workspaces, and the audit log of each.

use crate::{Result, Sql};

row! {
    Workspace in "workspaces" {
        name: String,
        created_at: i64,
        retention_days: i64,
        /// Grows with each change to a secret or a rule, so that any node can tell that its copy is
        /// stale.
        secrets_revision: i64,
        is_health_public: i64,
        /// The email channel through which packages' maintainers are told.
        maintainer_channel: Option<String>,
    }
}

row! {
    AuditEntry in "audit" { id: String, workspace: String, happened_at: i64, actor: String, action: String, subject: String, detail: String }
}

impl Sql {
    /// Returns whether it is new.
    pub async fn add_workspace(&mut self, workspace: Workspace) -> Result<bool> {
        Ok(self.run(workspace.insertion().with("ON CONFLICT DO NOTHING", [])).await? == 1)
    }

    pub async fn workspace(&mut self, name: &str) -> Result<Option<Workspace>> {
        self.first(sql!("SELECT * FROM workspaces WHERE name = ?", name)).await
    }

    /// It works in every format.
    pub async fn has_workspaces(&mut self) -> Result<bool> {
        Ok(self.first::<String>(sql!("SELECT name FROM workspaces LIMIT 1")).await?.is_some())
    }

    pub async fn workspaces(&mut self, after: Option<&str>, most: usize) -> Result<Vec<Workspace>> {
        self.all(
            sql!("SELECT * FROM workspaces").given("WHERE name > ?", after).limit("name", most),
        )
        .await
    }

    /// Other changes to the workspace's settings, secrets and connectors wait until this
    /// transaction ends.
    pub async fn lock_workspace(&mut self, name: &str) -> Result<()> {
        self.run(sql!("UPDATE workspaces SET created_at = created_at WHERE name = ?", name))
            .await
            .map(drop)
    }

    pub async fn set_settings(&mut self, workspace: Workspace) -> Result<()> {
        let Workspace { name, retention_days, is_health_public, maintainer_channel, .. } =
            workspace;
        let update = sql!(
            "UPDATE workspaces SET retention_days = ?, is_health_public = ?, maintainer_channel = ? WHERE name = ?",
            retention_days,
            is_health_public,
            maintainer_channel,
            name
        );
        self.run(update).await.map(drop)
    }

    pub async fn add_audit_entry(&mut self, entry: AuditEntry) -> Result<()> {
        self.run(entry.insertion()).await.map(drop)
    }

    pub async fn audit_entries(
        &mut self,
        workspace: &str,
        before: Option<&str>,
        most: usize,
    ) -> Result<Vec<AuditEntry>> {
        self.all(
            sql!("SELECT * FROM audit WHERE workspace = ?", workspace)
                .given("AND id < ?", before)
                .limit("id DESC", most),
        )
        .await
    }
}
