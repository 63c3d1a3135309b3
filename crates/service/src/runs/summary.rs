//! A run's status and summary.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::json;
use toolvouch_core::model::step::Step;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::suite::Selection;
use toolvouch_store::{Sql, runs as rows};

use super::source::RunSource;
use super::task::RunTask;
use crate::{Result, Time};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Queued,
    Running,
    /// It was cancelled, and its cleanup is not done yet.
    Cancelling,
    Finished,
}

impl RunStatus {
    pub(super) fn of(run: &rows::Run) -> Option<Self> {
        json::from_word(&run.status)
    }

    /// Returns false if the run had another status than this one.
    pub(super) async fn change_to(self, to: Self, sql: &mut Sql, id: &str) -> Result<bool> {
        Ok(sql.change_run_status(id, &json::word_for(self), &json::word_for(to)).await?)
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunHead {
    pub id: String,
    pub task: RunTask,
    #[schemars(with = "RunStatus")]
    pub status: String,
    #[schemars(with = "RunSource")]
    pub source: String,
    pub created_at: Time,
    /// For a scheduled run, the time that it was scheduled for.
    pub due_at: Option<Time>,
    /// The interrupted run that this one repeats.
    pub retry_of: Option<String>,
    /// Only the fixtures that contain this text were run.
    pub filter: Option<String>,
    /// Only this scenario, or the fixtures that these tags choose, were run.
    pub selection: Option<Selection>,
    /// Null until the run ends, as are `summary` and `durationMs`.
    pub verdict: Option<Verdict>,
    pub summary: Option<String>,
    pub duration_ms: Option<i64>,
}

impl From<rows::Run> for RunHead {
    fn from(run: rows::Run) -> Self {
        let task = RunTask::of(&run);
        let rows::Run {
            id,
            status,
            source,
            created_at,
            due_at,
            retry_of,
            fixture_filter,
            selection,
            verdict,
            summary,
            duration_ms,
            ..
        } = run;
        Self {
            id,
            task,
            status,
            source,
            created_at: Time(created_at),
            due_at: due_at.map(Time),
            retry_of,
            filter: fixture_filter,
            selection: selection.and_then(|selection| json::read_own(&selection).ok()),
            verdict: verdict.as_deref().and_then(json::from_word),
            summary,
            duration_ms,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct RunSummary {
    #[serde(flatten)]
    pub head: RunHead,
    pub connectors: Vec<ConnectorVerdict>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectorVerdict {
    pub name: String,
    pub version: i64,
    /// That version was a draft.
    pub draft: bool,
    pub verdict: Option<Verdict>,
    pub first_failed_step: Option<Step>,
}

impl From<rows::RunConnector> for ConnectorVerdict {
    fn from(row: rows::RunConnector) -> Self {
        Self {
            name: row.connector,
            version: row.version,
            draft: row.is_draft != 0,
            verdict: row.verdict.as_deref().and_then(json::from_word),
            first_failed_step: row.first_failed_step.as_deref().and_then(json::from_word),
        }
    }
}
