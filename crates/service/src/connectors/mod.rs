//! Connectors: what is stored of each, and which of its versions are in use.

pub mod activation;
pub(crate) mod credential_extraction;
pub mod import;
pub(crate) mod jobs;
mod names;
pub(crate) mod origin;
pub mod save;
pub(crate) mod suite_state;
mod suite_sync;
mod validation;
pub(crate) mod version_store;
pub mod versions;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolvouch_core::json;
use toolvouch_core::model::step::Step;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_store::Sql;
use toolvouch_store::connectors::Overview;

use crate::auth::access::{Edit, Read};
use crate::json_types::Definition;
use crate::secrets::vault::Vault;
use crate::{Access, Caller, Code, Error, Page, Paging, Result, Time};
pub(crate) use names::{ConnectorName, WhichVersion};
use suite_state::LoadedSuite;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectorSummary {
    pub name: String,
    /// `url`, `command`, `code`, `npm` or `none`.
    pub kind: String,
    pub active_version: Option<i64>,
    pub draft_version: Option<i64>,
    pub latest_version: i64,
    /// The gateway serves its tools.
    pub published: bool,
    /// The connector is managed by the server's suite file.
    pub read_only: bool,
    pub updated_at: Time,
    /// The last run of the active version, or of the latest version if none is active. Filtered
    /// runs are ignored.
    pub last_run: Option<LastRun>,
    /// While `lastRun` is null, the last run of a version that was active before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_run: Option<LastRun>,
    /// The last 12 full runs, the newest first. Only in a list that asks for `history`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recent_runs: Option<Vec<RecentRun>>,
    /// Present while its alerts are muted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub muted_until: Option<Time>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecentRun {
    pub id: String,
    #[schemars(with = "Verdict")]
    pub verdict: String,
    pub created_at: Time,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LastRun {
    pub id: String,
    pub verdict: Verdict,
    pub first_failed_step: Option<Step>,
    /// The start of the first of the runs in a row that had this verdict. Null for a draft.
    pub since: Option<Time>,
}

#[derive(Serialize, JsonSchema)]
pub struct Connector {
    #[serde(flatten)]
    pub summary: ConnectorSummary,
    /// The version number of `definition`.
    pub version: i64,
    pub definition: Definition,
    /// The JSON pointers of the places in `definition` where a credential is not shown. Replace
    /// them before you save the definition.
    pub redacted: Vec<String>,
}

fn summarise(row: Overview, suite: &LoadedSuite) -> ConnectorSummary {
    let verdict = row.verdict.as_deref().and_then(json::from_word);
    let first_failed_step = row.first_failed_step.as_deref().and_then(json::from_word);
    let is_run_current = row.is_run_current();
    let since = row.verdict_since.map(Time);
    let run = row.run_id.zip(verdict).map(|(id, verdict)| LastRun {
        id,
        verdict,
        first_failed_step,
        since,
    });
    let (last_run, earlier_run) = if is_run_current { (run, None) } else { (None, run) };
    ConnectorSummary {
        read_only: suite.connectors.contains_key(&row.name),
        name: row.name,
        kind: row.kind,
        active_version: row.active_version,
        draft_version: row.draft_version,
        latest_version: row.latest_version,
        published: row.is_published == 1 && row.active_version.is_some(),
        updated_at: Time(row.updated_at),
        last_run,
        earlier_run,
        recent_runs: None,
        muted_until: row.muted_until.map(Time).filter(|until| *until > Time::now()),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListConnectors {
    /// Also return each connector's `recentRuns`.
    #[serde(default)]
    pub history: bool,
    /// The `nextCursor` of the previous page.
    pub cursor: Option<String>,
    /// Default: 50.
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

pub async fn list(
    access: Access<Read>,
    ListConnectors { history, cursor, limit }: ListConnectors,
) -> Result<Page<ConnectorSummary>> {
    const RECENT_RUNS: usize = 12;
    let (after, size) = Paging { cursor, limit }.read::<String>()?;
    let suite = access.suite().await?;
    let mut sql = access.read().await?;
    let rows = sql.overviews(&access.workspace, after.as_deref(), size + 1).await?;
    let mut page = Page::of(rows, size, |row| row.name.clone(), |row| summarise(row, &suite));
    for connector in page.data.iter_mut().filter(|_| history) {
        let runs = sql.status_runs(&access.workspace, &connector.name, None, RECENT_RUNS).await?;
        let runs = runs.into_iter().map(|run| RecentRun {
            id: run.run_id,
            verdict: run.verdict,
            created_at: Time(run.created_at),
        });
        connector.recent_runs = Some(runs.collect());
    }
    Ok(page)
}

pub async fn get(
    access: Access<Read>,
    WhichVersion { name, draft }: WhichVersion,
) -> Result<Connector> {
    let suite = access.suite().await?;
    let vault = access.vault().await?;
    Ok(read(&access, &mut access.read().await?, &suite, &name, draft).await?.redact(&vault))
}

/// A connector with its definition as it is stored, which no caller may see.
struct StoredConnector {
    summary: ConnectorSummary,
    version: i64,
    definition: Value,
}

impl StoredConnector {
    fn redact(mut self, vault: &Vault) -> Connector {
        let redacted = vault.pasted.redact(&mut self.definition);
        Connector {
            summary: self.summary,
            version: self.version,
            definition: Definition(self.definition),
            redacted,
        }
    }
}

async fn read(
    caller: &Caller,
    sql: &mut Sql,
    suite: &LoadedSuite,
    name: &str,
    draft: bool,
) -> Result<StoredConnector> {
    let missing = || Error::not_found("connector", name);
    let row = sql.overview(&caller.workspace, name).await?.ok_or_else(missing)?;
    let version = row
        .draft_version
        .filter(|_| draft)
        .or(row.active_version)
        .or(row.draft_version)
        .unwrap_or(row.latest_version);
    let definition = json::read_own(
        &sql.version(&caller.workspace, name, version).await?.ok_or_else(missing)?.definition,
    )?;
    Ok(StoredConnector { summary: summarise(row, suite), version, definition })
}

/// Refuses a change to a connector that follows the suite file.
async fn require_writable(caller: &Caller, name: &str) -> Result<()> {
    match caller.suite().await?.connectors.contains_key(name) {
        true => Err(Error::new(
            Code::Conflict,
            format!("The connector `{name}` is managed by the server's suite file"),
        )
        .fix("Change that file.")),
        false => Ok(()),
    }
}

/// Also deletes the connector's versions, but not its runs, logs or secrets.
pub async fn delete(access: Access<Edit>, ConnectorName { name }: ConnectorName) -> Result<()> {
    require_writable(&access, &name).await?;
    let mut sql = access.change().await?;
    sql.connector(&access.workspace, &name)
        .await?
        .ok_or_else(|| Error::not_found("connector", &name))?;
    sql.delete_connector(&access.workspace, &name).await?;
    version_store::follow_active_version(&access, &mut sql, &name).await?;
    access.audit(&mut sql, "connector.delete", &name, json!({})).await?;
    Ok(sql.commit().await?)
}
