//! Counts over all workspaces. They come from the tables, so that any node gives those of the whole
//! service.

use crate::{Result, Sql};

row! {
    /// A number, with the values of up to two labels.
    Sample { first: String, second: String, value: i64 }
}

#[derive(Clone, Copy)]
pub enum Count {
    Executions,
    ExecutionErrors,
    ExecutionMillis,
    RunsOfTheLastDay,
    Jobs,
    MillisOverdue,
    OpenIncidents,
    PendingAlerts,
    Tools,
}

impl Sql {
    pub async fn count(&mut self, count: Count, now: i64) -> Result<Vec<Sample>> {
        let total = |column| {
            let rows = format!(
                "SELECT workspace, {column} FROM totals UNION ALL SELECT workspace, {column} FROM pruned_totals"
            );
            sql!("SELECT workspace AS first, '' AS second,")
                .with(&format!("CAST(SUM({column}) AS BIGINT) AS value FROM ({rows}) AS counted GROUP BY workspace"), [])
        };
        let select = match count {
            Count::Executions => total("calls"),
            Count::ExecutionErrors => total("errors"),
            Count::ExecutionMillis => total("total_ms"),
            Count::RunsOfTheLastDay => sql!(
                "SELECT workspace AS first, verdict AS second, COUNT(*) AS value FROM runs
                 WHERE verdict IS NOT NULL AND created_at > ? GROUP BY workspace, verdict",
                now - 86_400_000
            ),
            Count::Jobs => sql!(
                "SELECT 'waiting' AS first, '' AS second, COUNT(*) AS value FROM jobs WHERE lease_until IS NULL AND due_at <= ?
                 UNION ALL SELECT 'running', '', COUNT(*) FROM jobs WHERE lease_until IS NOT NULL",
                now
            ),
            Count::MillisOverdue => sql!("SELECT '' AS first, '' AS second, COALESCE(? - MIN(due_at), 0) AS value FROM jobs WHERE lease_until IS NULL AND due_at <= ?", now, now),
            Count::OpenIncidents => sql!(
                "SELECT name AS first, '' AS second, (SELECT COUNT(*) FROM incidents WHERE workspace = name AND ended_at IS NULL) AS value FROM workspaces"
            ),
            Count::PendingAlerts => sql!(
                "SELECT name AS first, '' AS second, (SELECT COUNT(*) FROM alerts WHERE workspace = name AND status = 'pending') AS value FROM workspaces"
            ),
            Count::Tools => sql!(
                "SELECT workspace AS first, CASE WHEN import_health = 'BROKEN' THEN import_health ELSE execution_health END AS second,
                    COUNT(*) AS value FROM tools WHERE retired_at IS NULL GROUP BY 1, 2"
            ),
        };
        self.all(select).await
    }
}
