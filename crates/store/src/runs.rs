//! Runs, with their events and reports.

use crate::{Result, Sql};

row! {
    Run in "runs" {
        id: String,
        workspace: String,
        source: String,
        status: String,
        created_at: i64,
        /// For a scheduled run, the time that it was scheduled for.
        due_at: Option<i64>,
        /// The interrupted run that this one repeats.
        retry_of: Option<String>,
        fixture_filter: Option<String>,
        /// JSON.
        selection: Option<String>,
        /// None is `check`.
        task: Option<String>,
        /// JSON.
        task_options: Option<String>,
        verdict: Option<String>,
        summary: Option<String>,
        duration_ms: Option<i64>,
    }
}

row! {
    RunConnector in "run_connectors" {
        run_id: String, place: i64, workspace: String, connector: String, version: i64, is_draft: i64,
        verdict: Option<String>, first_failed_step: Option<String>,
    }
}

row! {
    RunEvent in "run_events" { run_id: String, number: i64, name: String, data: String }
}

#[derive(Default)]
pub struct RunFilter {
    pub connector: Option<String>,
    pub verdict: Option<String>,
    pub task: Option<String>,
    pub before_id: Option<String>,
}

impl Sql {
    pub async fn add_run(&mut self, run: Run, connectors: Vec<RunConnector>) -> Result<()> {
        self.run(run.insertion()).await?;
        for connector in connectors {
            self.run(connector.insertion()).await?;
        }
        Ok(())
    }

    pub async fn stored_run(&mut self, workspace: &str, id: &str) -> Result<Option<Run>> {
        self.first(sql!("SELECT * FROM runs WHERE workspace = ? AND id = ?", workspace, id)).await
    }

    pub async fn runs(
        &mut self,
        workspace: &str,
        filter: RunFilter,
        most: usize,
    ) -> Result<Vec<Run>> {
        let select = match filter.connector {
            Some(connector) => {
                sql!("SELECT r.* FROM run_connectors c JOIN runs r ON r.id = c.run_id WHERE c.workspace = ? AND c.connector = ?", workspace, connector)
                    .given("AND c.verdict = ?", filter.verdict)
                    .given("AND COALESCE(r.task, 'check') = ?", filter.task)
                    .given("AND c.run_id < ?", filter.before_id)
                    .limit("c.run_id DESC", most)
            }
            None => sql!("SELECT * FROM runs WHERE workspace = ?", workspace)
                .given("AND verdict = ?", filter.verdict)
                .given("AND COALESCE(task, 'check') = ?", filter.task)
                .given("AND id < ?", filter.before_id)
                .limit("id DESC", most),
        };
        self.all(select).await
    }

    /// The latest earlier run of the same task in which the whole connector went well.
    pub async fn last_good_run(&mut self, run: &Run, connector: &str) -> Result<Option<Run>> {
        self.first(sql!(
            "SELECT r.* FROM run_connectors c JOIN runs r ON r.id = c.run_id
             WHERE c.workspace = ? AND c.connector = ? AND c.run_id < ? AND c.verdict IN ('passed', 'reachable_only')
                AND COALESCE(r.fixture_filter, r.selection) IS NULL AND COALESCE(r.task, '') = ?
             ORDER BY c.run_id DESC LIMIT 1",
            &*run.workspace,
            connector,
            &*run.id,
            run.task.as_deref().unwrap_or_default()
        ))
        .await
    }

    pub async fn run_connectors(&mut self, run_id: &str) -> Result<Vec<RunConnector>> {
        self.all(sql!("SELECT * FROM run_connectors WHERE run_id = ? ORDER BY place", run_id)).await
    }

    pub async fn run_report(&mut self, run_id: &str) -> Result<Option<String>> {
        self.first(sql!("SELECT report FROM run_reports WHERE run_id = ?", run_id)).await
    }

    /// Returns false if its status was not `from`.
    pub async fn change_run_status(&mut self, id: &str, from: &str, to: &str) -> Result<bool> {
        let update = sql!("UPDATE runs SET status = ? WHERE id = ? AND status = ?", to, id, from);
        Ok(self.run(update).await? == 1)
    }

    /// Returns false if it had ended already.
    pub async fn end_run(
        &mut self,
        run: Run,
        connectors: Vec<RunConnector>,
        report: String,
    ) -> Result<bool> {
        let Run { id, status, verdict, summary, duration_ms, .. } = run;
        let update = sql!(
            "UPDATE runs SET status = ?, verdict = ?, summary = ?, duration_ms = ? WHERE id = ? AND verdict IS NULL",
            status,
            verdict,
            summary,
            duration_ms,
            &*id
        );
        if self.run(update).await? == 0 {
            return Ok(false);
        }
        for RunConnector { place, verdict, first_failed_step, .. } in connectors {
            self.run(sql!(
                "UPDATE run_connectors SET verdict = ?, first_failed_step = ? WHERE run_id = ? AND place = ?",
                verdict,
                first_failed_step,
                &*id,
                place
            ))
            .await?;
        }
        self.run(sql!("INSERT INTO run_reports (run_id, report) VALUES (?, ?)", id, report))
            .await?;
        Ok(true)
    }

    /// Each is a name and its data. They are numbered on from the run's last.
    pub async fn add_run_events(
        &mut self,
        run_id: &str,
        events: Vec<(String, String)>,
    ) -> Result<()> {
        let last: Option<i64> = self
            .first(sql!(
                "SELECT number FROM run_events WHERE run_id = ? ORDER BY number DESC LIMIT 1",
                run_id
            ))
            .await?;
        for (number, (name, data)) in (last.unwrap_or(0) + 1..).zip(events) {
            self.run(RunEvent { run_id: run_id.to_owned(), number, name, data }.insertion())
                .await?;
        }
        Ok(())
    }

    pub async fn run_events(
        &mut self,
        run_id: &str,
        after: i64,
        most: usize,
    ) -> Result<Vec<RunEvent>> {
        self.all(
            sql!("SELECT * FROM run_events WHERE run_id = ? AND number > ?", run_id, after)
                .limit("number", most),
        )
        .await
    }

    /// The data of each of a run's events with this name, in order.
    pub async fn run_events_named(&mut self, run_id: &str, name: &str) -> Result<Vec<String>> {
        self.all(sql!(
            "SELECT data FROM run_events WHERE run_id = ? AND name = ? ORDER BY number",
            run_id,
            name
        ))
        .await
    }

    /// Deletes some of the ended runs that began before `time` and are not shared, and returns how
    /// many.
    pub async fn delete_runs_before(&mut self, workspace: &str, time: i64) -> Result<usize> {
        let old: Vec<String> = self
            .all(sql!(
                "SELECT id FROM runs WHERE workspace = ? AND created_at < ? AND verdict IS NOT NULL
                AND NOT EXISTS (SELECT 1 FROM shares WHERE run_id = runs.id) LIMIT 100",
                workspace,
                time
            ))
            .await?;
        for id in &old {
            self.run(sql!("DELETE FROM run_events WHERE run_id = ?", &**id)).await?;
            self.run(sql!("DELETE FROM run_connectors WHERE run_id = ?", &**id)).await?;
            self.run(sql!("DELETE FROM run_reports WHERE run_id = ?", &**id)).await?;
            self.run(sql!("DELETE FROM runs WHERE id = ?", &**id)).await?;
        }
        Ok(old.len())
    }
}
