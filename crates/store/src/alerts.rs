//! Alert channels, and each alert that was due to one. A channel's settings are sealed.

use crate::{Result, Sql};

row! {
    Channel in "channels" { workspace: String, name: String, kind: String, destination: String, is_default: i64, is_muted: i64 }
}

row! {
    Alert in "alerts" {
        id: String,
        workspace: String,
        incident_id: String,
        channel: String,
        /// Email addresses, in place of the channel's own.
        recipients: Option<String>,
        message: String,
        status: String,
        attempts: i64,
        last_error: Option<String>,
        /// A hash of each email address that has accepted it.
        delivered_to: Option<String>,
        created_at: i64,
    }
}

pub struct AlertFilter {
    /// The last attempt did not reach everybody.
    pub has_failed: bool,
    /// The alert's incident is open.
    pub is_open: bool,
    pub before_id: Option<String>,
}

impl Sql {
    pub async fn channels(&mut self, workspace: &str, name: Option<&str>) -> Result<Vec<Channel>> {
        self.all(
            sql!("SELECT * FROM channels WHERE workspace = ?", workspace)
                .given("AND name = ?", name)
                .with("ORDER BY name", []),
        )
        .await
    }

    pub async fn put_channel(&mut self, channel: Channel) -> Result<()> {
        const OR_REPLACE: &str = "ON CONFLICT (workspace, name) DO UPDATE SET kind = excluded.kind, destination = excluded.destination,
            is_default = excluded.is_default, is_muted = excluded.is_muted";
        self.run(channel.insertion().with(OR_REPLACE, [])).await.map(drop)
    }

    /// Returns whether there was one.
    pub async fn delete_channel(&mut self, workspace: &str, name: &str) -> Result<bool> {
        self.run(sql!(
            "DELETE FROM sealed WHERE workspace = ? AND kind = 'alert_channel' AND name = ?",
            workspace,
            name
        ))
        .await?;
        Ok(self
            .run(sql!("DELETE FROM channels WHERE workspace = ? AND name = ?", workspace, name))
            .await?
            == 1)
    }

    pub async fn add_alert(&mut self, alert: Alert) -> Result<()> {
        self.run(alert.insertion()).await.map(drop)
    }

    pub async fn alerts_of(&mut self, incident_id: &str) -> Result<Vec<Alert>> {
        self.all(sql!(
            "SELECT * FROM alerts WHERE incident_id = ? ORDER BY created_at, id",
            incident_id
        ))
        .await
    }

    pub async fn alerts(
        &mut self,
        workspace: &str,
        filter: AlertFilter,
        most: usize,
    ) -> Result<Vec<Alert>> {
        let mut select = sql!("SELECT * FROM alerts WHERE workspace = ?", workspace);
        if filter.has_failed {
            select = select.with("AND last_error IS NOT NULL", []);
        }
        if filter.is_open {
            select = select.with(
                "AND incident_id IN (SELECT id FROM incidents WHERE workspace = ? AND ended_at IS NULL)",
                [workspace.into()],
            );
        }
        self.all(select.given("AND id < ?", filter.before_id).limit("id DESC", most)).await
    }

    pub async fn open_incidents_with_muted_alerts(
        &mut self,
        workspace: &str,
    ) -> Result<Vec<String>> {
        self.all(sql!(
            "SELECT id FROM incidents WHERE workspace = ? AND ended_at IS NULL
             AND EXISTS (SELECT 1 FROM alerts WHERE incident_id = incidents.id AND status = 'muted') ORDER BY id",
            workspace
        ))
        .await
    }

    pub async fn set_alert_pending(&mut self, id: &str, message: String) -> Result<()> {
        self.run(sql!(
            "UPDATE alerts SET status = 'pending', message = ? WHERE id = ?",
            message,
            id
        ))
        .await
        .map(drop)
    }

    pub async fn note_attempt(
        &mut self,
        id: &str,
        status: &str,
        error: Option<String>,
        delivered_to: Option<String>,
    ) -> Result<()> {
        self.run(sql!(
            "UPDATE alerts SET status = ?, last_error = ?, delivered_to = ?, attempts = attempts + 1 WHERE id = ?",
            status,
            error,
            delivered_to,
            id
        ))
        .await
        .map(drop)
    }
}
