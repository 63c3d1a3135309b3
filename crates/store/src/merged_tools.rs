//! The records of an npm package's tools that connectors hold, and the merging of two records into
//! one.

use crate::health::Tool;
use crate::{Result, Sql};

impl Sql {
    /// The tools of the active `npm` connectors, of one package or of all, in the order of their
    /// owners.
    pub async fn npm_connector_tools(
        &mut self,
        workspace: &str,
        package: Option<&str>,
    ) -> Result<Vec<Tool>> {
        let select = sql!(
            "SELECT t.* FROM tools t
             JOIN connectors c ON c.workspace = t.workspace AND c.name = t.connector
             JOIN versions v ON v.workspace = c.workspace AND v.connector = c.name AND v.version = c.active_version
             WHERE t.workspace = ? AND t.retired_at IS NULL AND v.kind = 'npm'",
            workspace
        );
        self.all(select.given("AND t.package = ?", package).with("ORDER BY t.owner, t.id", []))
            .await
    }

    /// Gives `survivor` the observations of both, numbered anew in order of time, and the id of
    /// `duplicate`.
    pub async fn merge_tools(&mut self, survivor: &str, duplicate: &str) -> Result<()> {
        let steps = [
            // Negative numbers first, since the new ones must not collide with the old.
            sql!(
                "INSERT INTO observations (tool_id, number, workspace, observed_at, source, execution_id, fingerprint, category, rule, observation)
                 SELECT ?, -ROW_NUMBER() OVER (ORDER BY observed_at, tool_id, number),
                    workspace, observed_at, source, execution_id, fingerprint, category, rule, observation
                 FROM observations WHERE tool_id IN (?, ?)",
                survivor,
                survivor,
                duplicate
            ),
            sql!("DELETE FROM observations WHERE tool_id IN (?, ?) AND number > 0", survivor, duplicate),
            sql!("UPDATE observations SET number = -number WHERE tool_id = ?", survivor),
            sql!("UPDATE merged_tools SET merged_into = ? WHERE merged_into = ?", survivor, duplicate),
            sql!("INSERT INTO merged_tools (id, merged_into) VALUES (?, ?)", duplicate, survivor),
            sql!("DELETE FROM tools WHERE id = ?", duplicate),
        ];
        for step in steps {
            self.run(step).await?;
        }
        Ok(())
    }

    /// Does nothing if `to` has an open incident of its own.
    pub async fn move_open_incident(
        &mut self,
        workspace: &str,
        from: &str,
        to: &str,
    ) -> Result<()> {
        let update = sql!(
            "UPDATE incidents SET subject = ? WHERE workspace = ? AND subject = ? AND ended_at IS NULL
             AND NOT EXISTS (SELECT 1 FROM incidents other WHERE other.workspace = ? AND other.subject = ? AND other.ended_at IS NULL)",
            to,
            workspace,
            from,
            workspace,
            to
        );
        self.run(update).await.map(drop)
    }
}
