//! Execution logs, and their totals by hour.

use futures_util::TryStreamExt;

use crate::sql::{FromRow, Statement, containing};
use crate::{Result, Sql};

const HOUR_MS: i64 = 3_600_000;

row! {
    Execution in "executions" {
        id: String,
        workspace: String,
        started_at: i64,
        connector: Option<String>,
        tool: String,
        status: String,
        source: String,
        run_id: Option<String>,
        /// What a search for text looks through, in lower case.
        words: String,
        record: String,
    }
}

row! {
    Found { id: String, started_at: i64, record: String }
}

row! {
    Total in "totals" {
        workspace: String,
        hour: i64,
        /// Empty for code that belongs to no connector.
        connector: String,
        tool: String,
        calls: i64,
        errors: i64,
        total_ms: i64,
        longest_ms: i64,
    }
}

#[derive(Clone, Default)]
pub struct Filter {
    pub connector: Option<String>,
    pub tool: Option<String>,
    /// `connector` and `tool` match any part of a name, in any case.
    pub is_partial: bool,
    pub status: Option<String>,
    pub source: Option<String>,
    pub run_id: Option<String>,
    pub since: Option<i64>,
    pub until: Option<i64>,
    /// In lower case.
    pub text: Option<String>,
    /// The time and the id of the last one that was seen.
    pub before: Option<(i64, String)>,
}

impl Filter {
    fn restrict_names(&self, select: Statement) -> Statement {
        let pattern = |name: &Option<String>| Some(containing(&name.as_ref()?.to_lowercase()));
        match self.is_partial {
            true => select
                .given("AND LOWER(connector) LIKE ? ESCAPE '!'", pattern(&self.connector))
                .given("AND LOWER(tool) LIKE ? ESCAPE '!'", pattern(&self.tool)),
            false => select
                .given("AND connector = ?", self.connector.clone())
                .given("AND tool = ?", self.tool.clone()),
        }
    }
}

impl Sql {
    /// Each comes with its duration, and whether it counts as an error.
    pub async fn add_executions(&mut self, executions: Vec<(Execution, i64, bool)>) -> Result<()> {
        const OR_ADD: &str = "ON CONFLICT (workspace, hour, connector, tool) DO UPDATE SET calls = totals.calls + excluded.calls, \
            errors = totals.errors + excluded.errors, total_ms = totals.total_ms + excluded.total_ms, \
            longest_ms = CASE WHEN excluded.longest_ms > totals.longest_ms THEN excluded.longest_ms ELSE totals.longest_ms END";
        // In one order, so that two transactions cannot each hold a total that the other waits for.
        let mut totals = std::collections::BTreeMap::<_, [i64; 4]>::new();
        for (execution, duration_ms, is_error) in executions {
            let hour = execution.started_at - execution.started_at.rem_euclid(HOUR_MS);
            let key = (
                execution.workspace.clone(),
                hour,
                execution.connector.clone().unwrap_or_default(),
                execution.tool.clone(),
            );
            let [calls, errors, total_ms, longest_ms]: &mut [i64; 4] =
                totals.entry(key).or_default();
            *calls += 1;
            *errors += i64::from(is_error);
            *total_ms += duration_ms;
            *longest_ms = duration_ms.max(*longest_ms);
            self.run(execution.insertion()).await?;
        }
        for ((workspace, hour, connector, tool), [calls, errors, total_ms, longest_ms]) in totals {
            self.run(
                Total { workspace, hour, connector, tool, calls, errors, total_ms, longest_ms }
                    .insertion()
                    .with(OR_ADD, []),
            )
            .await?;
        }
        Ok(())
    }

    pub async fn execution(&mut self, workspace: &str, id: &str) -> Result<Option<String>> {
        self.first(sql!(
            "SELECT record FROM executions WHERE workspace = ? AND id = ?",
            workspace,
            id
        ))
        .await
    }

    pub async fn set_execution_record(&mut self, id: &str, record: String) -> Result<()> {
        self.run(sql!("UPDATE executions SET record = ? WHERE id = ?", record, id)).await.map(drop)
    }

    /// The newest first, stopping early at `most_bytes`. Also returns whether there are more.
    pub async fn executions(
        &mut self,
        workspace: &str,
        filter: Filter,
        most: usize,
        most_bytes: usize,
    ) -> Result<(Vec<Found>, bool)> {
        let select =
            sql!("SELECT id, started_at, record FROM executions WHERE workspace = ?", workspace);
        let mut select = filter
            .restrict_names(select)
            .given("AND status = ?", filter.status)
            .given("AND source = ?", filter.source)
            .given("AND run_id = ?", filter.run_id)
            .given("AND started_at >= ?", filter.since)
            .given("AND started_at < ?", filter.until)
            .given("AND words LIKE ? ESCAPE '!'", filter.text.as_deref().map(containing));
        if let Some((started_at, id)) = filter.before {
            select = select.with("AND (started_at, id) < (?, ?)", [started_at.into(), id.into()]);
        }
        let mut rows = self.rows(select.limit("started_at DESC, id DESC", most + 1));
        let mut found = Vec::new();
        let mut bytes = 0;
        while let Some(row) = rows.try_next().await? {
            if found.len() == most || bytes >= most_bytes {
                return Ok((found, true));
            }
            let next = Found::from_row(&row)?;
            bytes += next.record.len();
            found.push(next);
        }
        Ok((found, false))
    }

    /// The newest first. `before` is the hour, connector and tool of the last one that was seen.
    pub async fn totals(
        &mut self,
        workspace: &str,
        filter: Filter,
        before: Option<(i64, String, String)>,
        most: usize,
    ) -> Result<Vec<Total>> {
        let mut select = filter
            .restrict_names(sql!("SELECT * FROM totals WHERE workspace = ?", workspace))
            .given("AND hour > ?", filter.since.map(|since| since - HOUR_MS))
            .given("AND hour < ?", filter.until);
        if let Some((hour, connector, tool)) = before {
            select = select.with(
                "AND (hour, connector, tool) < (?, ?, ?)",
                [hour.into(), connector.into(), tool.into()],
            );
        }
        self.all(select.limit("hour DESC, connector DESC, tool DESC", most)).await
    }

    /// Deletes some of those that began before `time`, and returns how many.
    pub async fn delete_executions_before(&mut self, workspace: &str, time: i64) -> Result<u64> {
        self.run(sql!("DELETE FROM executions WHERE id IN (SELECT id FROM executions WHERE workspace = ? AND started_at < ? LIMIT 1000)", workspace, time))
            .await
    }

    /// Their sums are kept, for the counters.
    pub async fn delete_totals_before(&mut self, workspace: &str, time: i64) -> Result<()> {
        let delete = sql!(
            "DELETE FROM totals WHERE workspace = ? AND hour < ? RETURNING *",
            workspace,
            time
        );
        let deleted: Vec<Total> = self.all(delete).await?;
        if deleted.is_empty() {
            return Ok(());
        }
        let sum = |column: fn(&Total) -> i64| deleted.iter().map(column).sum::<i64>();
        let keep = sql!(
            "INSERT INTO pruned_totals (workspace, calls, errors, total_ms) VALUES (?, ?, ?, ?)
             ON CONFLICT (workspace) DO UPDATE SET calls = pruned_totals.calls + excluded.calls,
                errors = pruned_totals.errors + excluded.errors, total_ms = pruned_totals.total_ms + excluded.total_ms",
            workspace,
            sum(|total| total.calls),
            sum(|total| total.errors),
            sum(|total| total.total_ms)
        );
        self.run(keep).await.map(drop)
    }
}
