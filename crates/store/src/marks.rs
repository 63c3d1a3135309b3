//! Values that differ once a part of a workspace has changed. Each reads an index or a few recent
//! rows.

use crate::metrics::Sample;
use crate::{Result, Sql};

const DAY_MILLIS: i64 = 86_400_000;

impl Sql {
    /// `first` names the part, and the rest is its mark.
    pub async fn marks(&mut self, workspace: &str, now: i64) -> Result<Vec<Sample>> {
        // A call is counted in the hour of its start, so a slow one adds to an earlier total.
        let recently = now - now % DAY_MILLIS - DAY_MILLIS;
        self.all(sql!(
            "SELECT 'setup' AS first, COALESCE(MAX(id), '') AS second, CAST(0 AS BIGINT) AS value
                FROM audit WHERE workspace = ?
             UNION ALL SELECT 'runs', COALESCE(MAX(id), ''), COUNT(verdict) + COUNT(NULLIF(status, 'queued'))
                FROM (SELECT id, status, verdict FROM runs WHERE workspace = ? ORDER BY id DESC LIMIT 200) AS latest
             UNION ALL SELECT 'executions', '', CAST(COALESCE(SUM(calls), 0) AS BIGINT)
                FROM totals WHERE workspace = ? AND hour >= ?
             UNION ALL SELECT 'health', CAST((SELECT COUNT(*) FROM tools WHERE workspace = ? AND retired_at IS NULL) AS TEXT),
                COALESCE(MAX(observed_at), 0) FROM observations WHERE workspace = ?
             UNION ALL SELECT 'incidents', COALESCE(MAX(id), '') || '/' || CAST((
                    SELECT COALESCE(SUM(attempts + 1), 0)
                    FROM (SELECT attempts FROM alerts WHERE workspace = ? ORDER BY id DESC LIMIT 200) AS latest_alerts
                ) AS TEXT), COUNT(*)
                FROM incidents WHERE workspace = ? AND ended_at IS NULL",
            workspace,
            workspace,
            workspace,
            recently,
            workspace,
            workspace,
            workspace,
            workspace
        ))
        .await
    }
}
