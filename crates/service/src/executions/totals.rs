//! Counts and latency by hour and tool, which outlive the logs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_store::executions::Filter;

use crate::auth::access::Read;
use crate::{Access, Page, Paging, Result, Time};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListTotals {
    pub connector: Option<String>,
    pub tool: Option<String>,
    /// `connector` and `tool` match any part of a name. Case is ignored.
    #[serde(default)]
    pub partial: bool,
    pub since: Option<Time>,
    pub until: Option<Time>,
    pub cursor: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Total {
    /// Its start.
    pub hour: Time,
    pub connector: Option<String>,
    pub tool: String,
    pub count: i64,
    /// The number of failed calls, including timeouts.
    pub errors: i64,
    pub mean_ms: i64,
    pub max_ms: i64,
}

pub async fn list(
    access: Access<Read>,
    ListTotals { connector, tool, partial, since, until, cursor, limit }: ListTotals,
) -> Result<Page<Total>> {
    let (before, size) = Paging { cursor, limit }.read()?;
    let filter = Filter {
        connector,
        tool,
        is_partial: partial,
        since: since.map(|time| time.0),
        until: until.map(|time| time.0),
        ..Filter::default()
    };
    let rows = access.read().await?.totals(&access.workspace, filter, before, size + 1).await?;
    Ok(Page::of(
        rows,
        size,
        |row| (row.hour, row.connector.clone(), row.tool.clone()),
        |row| Total {
            hour: Time(row.hour),
            connector: Some(row.connector).filter(|name| !name.is_empty()),
            tool: row.tool,
            count: row.calls,
            errors: row.errors,
            mean_ms: row.total_ms / row.calls.max(1),
            max_ms: row.longest_ms,
        },
    ))
}
