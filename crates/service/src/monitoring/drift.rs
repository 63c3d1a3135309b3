//! Drift: how a connector's capabilities differ from its accepted snapshot. The first snapshot is
//! accepted automatically, and so is the first one after the connector's source is edited.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_core::analysis::drift::{Difference, Level};
use toolvouch_store::snapshots::Snapshots;

use super::drift_records::{changes_in, worst};
use super::{incident, incidents};
use crate::auth::access::{Edit, Read};
use crate::connectors::ConnectorName;
use crate::connectors::jobs::Jobs;
use crate::executions::origin::Source;
use crate::ids::hash;
use crate::sessions::calls::describe;
use crate::{Access, Caller, Code, Error, Result, Time};

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drift {
    pub connector: String,
    /// Null until the connector has been listed for the first time.
    pub accepted_at: Option<Time>,
    /// When the connector was last listed.
    pub seen_at: Option<Time>,
    /// The most severe level among the changes. Null if there are none.
    pub level: Option<Level>,
    pub changes: Vec<Difference>,
    /// Identifies the snapshot that has these changes.
    pub fingerprint: Option<String>,
}

/// As it was last seen. The connector is not asked.
pub async fn get(access: Access<Read>, ConnectorName { name }: ConnectorName) -> Result<Drift> {
    show(&access, name).await
}

async fn show(caller: &Caller, connector: String) -> Result<Drift> {
    caller.suite().await?;
    let mut sql = caller.read().await?;
    sql.connector(&caller.workspace, &connector)
        .await?
        .ok_or_else(|| Error::not_found("connector", &connector))?;
    let Some(row) = sql.snapshots(&caller.workspace, &connector).await? else {
        return Ok(Drift { connector, ..Drift::default() });
    };
    drop(sql);
    let changes = changes_in(&row).await?;
    Ok(Drift {
        connector,
        accepted_at: Some(Time(row.accepted_at)),
        seen_at: Some(Time(row.seen_at)),
        level: worst(&changes),
        changes,
        fingerprint: row.seen.as_deref().map(hash),
    })
}

/// Lists the connector first.
pub async fn diff(access: Access<Edit>, ConnectorName { name }: ConnectorName) -> Result<Drift> {
    let jobs = Jobs::of(&access).await?;
    let (version, _) = jobs.version(&name, false).await?;
    let slot = access.service.admission.enter(&access.workspace).await?;
    describe(&access, &jobs, (&version, false), Source::Explore).await?;
    drop(slot);
    show(&access, name).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Accept {
    pub name: String,
    /// The value from the drift that you read. If the connector has changed again since then,
    /// nothing is accepted.
    pub fingerprint: Option<String>,
}

pub async fn accept(access: Access<Edit>, Accept { name, fingerprint }: Accept) -> Result<Drift> {
    let mut sql = access.change().await?;
    if let Some(mut row) = sql.lock_snapshots(&access.workspace, &name).await?
        && let Some(seen) = row.seen.take()
    {
        if fingerprint.is_some_and(|read| read != hash(&seen)) {
            return Err(Error::new(
                Code::Conflict,
                format!("`{name}` has changed again since that drift was read"),
            )
            .fix("Read the drift again."));
        }
        sql.put_snapshots(Snapshots { accepted: seen, accepted_at: Time::now().0, ..row }).await?;
        incidents::end(&mut sql, &access.workspace, &incident::drift_of(&name), false).await?;
        access.audit(&mut sql, "drift.accept", &name, json!({})).await?;
    }
    sql.commit().await?;
    show(&access, name).await
}
