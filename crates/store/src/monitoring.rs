//! The connectors that are checked automatically, and incidents.

use crate::sql::containing;
use crate::{Result, Sql};

row! {
    Monitor in "monitors" {
        workspace: String,
        connector: String,
        settings: String,
        /// The secrets and the account whose change brings a run.
        uses: String,
        /// The next time on its schedule.
        due_at: Option<i64>,
        /// A run out of turn: after a change, or to confirm a result.
        soon_at: Option<i64>,
        soon_source: Option<String>,
        /// Its run that has not ended. It has one at a time.
        run_id: Option<String>,
        /// Follows from the three above, and is what the scheduler looks at.
        next_at: Option<i64>,
        watch: String,
        muted_until: Option<i64>,
    }
}

row! {
    Incident in "incidents" {
        id: String,
        workspace: String,
        /// A connector or a tool, which has one open incident at most.
        subject: String,
        connector: Option<String>,
        opened_at: i64,
        ended_at: Option<i64>,
        trouble: String,
    }
}

impl Sql {
    pub async fn monitor(&mut self, workspace: &str, connector: &str) -> Result<Option<Monitor>> {
        self.first(sql!(
            "SELECT * FROM monitors WHERE workspace = ? AND connector = ?",
            workspace,
            connector
        ))
        .await
    }

    pub async fn monitors(&mut self, workspace: &str) -> Result<Vec<Monitor>> {
        self.all(sql!("SELECT * FROM monitors WHERE workspace = ? ORDER BY connector", workspace))
            .await
    }

    /// Others who want to change it wait until this transaction ends.
    pub async fn lock_monitor(
        &mut self,
        workspace: &str,
        connector: &str,
    ) -> Result<Option<Monitor>> {
        self.first(sql!(
            "UPDATE monitors SET watch = watch WHERE workspace = ? AND connector = ? RETURNING *",
            workspace,
            connector
        ))
        .await
    }

    pub async fn connectors_using(&mut self, workspace: &str, used: &str) -> Result<Vec<String>> {
        self.all(sql!(
            "SELECT connector FROM monitors WHERE workspace = ? AND uses LIKE ? ESCAPE '!' ORDER BY connector",
            workspace,
            containing(used)
        ))
        .await
    }

    pub async fn has_due_monitors(&mut self, now: i64) -> Result<bool> {
        Ok(self
            .first::<String>(sql!("SELECT connector FROM monitors WHERE next_at <= ? LIMIT 1", now))
            .await?
            .is_some())
    }

    /// Each goes to one node only, until its transaction ends.
    pub async fn lock_due_monitors(&mut self, now: i64) -> Result<Vec<Monitor>> {
        let select = sql!("SELECT * FROM monitors WHERE next_at <= ?", now)
            .limit("next_at", 100)
            .with(self.skip_locked(), []);
        self.all(select).await
    }

    pub async fn put_monitor(&mut self, monitor: Monitor) -> Result<()> {
        const OR_REPLACE: &str = "ON CONFLICT (workspace, connector) DO UPDATE SET settings = excluded.settings, uses = excluded.uses,
            due_at = excluded.due_at, soon_at = excluded.soon_at, soon_source = excluded.soon_source, run_id = excluded.run_id,
            next_at = excluded.next_at, watch = excluded.watch, muted_until = excluded.muted_until";
        let next_at = monitor
            .due_at
            .into_iter()
            .chain(monitor.soon_at)
            .min()
            .filter(|_| monitor.run_id.is_none());
        self.run(Monitor { next_at, ..monitor }.insertion().with(OR_REPLACE, [])).await.map(drop)
    }

    pub async fn delete_monitor(&mut self, workspace: &str, connector: &str) -> Result<()> {
        self.run(sql!(
            "DELETE FROM monitors WHERE workspace = ? AND connector = ?",
            workspace,
            connector
        ))
        .await
        .map(drop)
    }

    /// Returns false if its subject has an open one.
    pub async fn open_incident(&mut self, incident: Incident) -> Result<bool> {
        Ok(self.run(incident.insertion().with("ON CONFLICT DO NOTHING", [])).await? == 1)
    }

    pub async fn open_incident_of(
        &mut self,
        workspace: &str,
        subject: &str,
    ) -> Result<Option<Incident>> {
        self.first(sql!(
            "SELECT * FROM incidents WHERE workspace = ? AND subject = ? AND ended_at IS NULL",
            workspace,
            subject
        ))
        .await
    }

    /// Changes the subject's open incident, if it has one.
    pub async fn set_incident_cause(
        &mut self,
        workspace: &str,
        subject: &str,
        trouble: String,
    ) -> Result<()> {
        self.run(sql!(
            "UPDATE incidents SET trouble = ? WHERE workspace = ? AND subject = ? AND ended_at IS NULL",
            trouble,
            workspace,
            subject
        ))
        .await
        .map(drop)
    }

    /// It cannot end until this transaction does.
    pub async fn lock_open_incident(&mut self, id: &str) -> Result<Option<Incident>> {
        self.first(sql!(
            "UPDATE incidents SET subject = subject WHERE id = ? AND ended_at IS NULL RETURNING *",
            id
        ))
        .await
    }

    /// Returns the one that was open.
    pub async fn end_incident(
        &mut self,
        workspace: &str,
        subject: &str,
        now: i64,
    ) -> Result<Option<Incident>> {
        self.first(sql!(
            "UPDATE incidents SET ended_at = ? WHERE workspace = ? AND subject = ? AND ended_at IS NULL RETURNING *",
            now,
            workspace,
            subject
        ))
        .await
    }

    pub async fn incidents(
        &mut self,
        workspace: &str,
        connector: Option<String>,
        is_open: Option<bool>,
        before: Option<String>,
        most: usize,
    ) -> Result<Vec<Incident>> {
        let state = is_open.map_or("", |is_open| {
            if is_open { "AND ended_at IS NULL" } else { "AND ended_at IS NOT NULL" }
        });
        let select = sql!("SELECT * FROM incidents WHERE workspace = ?", workspace)
            .given("AND connector = ?", connector)
            .with(state, []);
        self.all(select.given("AND id < ?", before).limit("id DESC", most)).await
    }

    pub async fn delete_incidents_ended_before(
        &mut self,
        workspace: &str,
        time: i64,
    ) -> Result<()> {
        let alerts = sql!(
            "DELETE FROM alerts WHERE status <> 'pending' AND incident_id IN (SELECT id FROM incidents WHERE workspace = ? AND ended_at < ?)",
            workspace,
            time
        );
        self.run(alerts).await?;
        let incidents = sql!(
            "DELETE FROM incidents WHERE workspace = ? AND ended_at < ? AND NOT EXISTS (SELECT 1 FROM alerts WHERE incident_id = incidents.id)",
            workspace,
            time
        );
        self.run(incidents).await.map(drop)
    }
}
