//! The runs that show a connector's status, and how long it has had that status.

use crate::{Result, Sql};

row! {
    StatusRun { run_id: String, verdict: String, created_at: i64, verdict_since: i64 }
}

impl Sql {
    /// The newest first. The runs of a deleted connector with the same name are left out.
    pub async fn status_runs(
        &mut self,
        workspace: &str,
        connector: &str,
        before_id: Option<&str>,
        most: usize,
    ) -> Result<Vec<StatusRun>> {
        let select = sql!(
            "SELECT s.run_id, s.verdict, s.verdict_since, (SELECT created_at FROM runs WHERE id = s.run_id) AS created_at
             FROM run_connectors s
             WHERE s.workspace = ? AND s.connector = ? AND s.verdict_since IS NOT NULL
                AND s.run_id > (SELECT id FROM connectors WHERE workspace = ? AND name = ?)",
            workspace,
            connector,
            workspace,
            connector
        );
        self.all(select.given("AND s.run_id < ?", before_id).limit("s.run_id DESC", most)).await
    }

    /// Makes a finished run count as the connector's status. The start of an unchanged verdict is
    /// copied from the run before, so it outlives the runs that retention deletes.
    pub async fn record_status(
        &mut self,
        workspace: &str,
        connector: &str,
        run_id: &str,
    ) -> Result<()> {
        let previous = self.status_runs(workspace, connector, Some(run_id), 1).await?.pop();
        let (verdict, since) = previous.map(|run| (run.verdict, run.verdict_since)).unzip();
        let update = sql!(
            "UPDATE run_connectors
             SET verdict_since = CASE WHEN verdict = ? THEN ? ELSE (SELECT created_at FROM runs WHERE id = ?) END
             WHERE run_id = ? AND connector = ? AND verdict IS NOT NULL",
            verdict,
            since,
            run_id,
            run_id,
            connector
        );
        self.run(update).await.map(drop)
    }
}
