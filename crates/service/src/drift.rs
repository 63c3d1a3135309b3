//! Drift: how what a connector offers differs from the snapshot that was last accepted. The first one that is
//! seen is accepted unasked, and so is the first after its own source was edited.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolvouch_core::drift::{self, Difference, Level, Snapshot};
use toolvouch_core::json;
use toolvouch_core::redact::Redactor;
use toolvouch_store::Sql;
use toolvouch_store::connectors::Version;
use toolvouch_store::snapshots::Snapshots;

use crate::access::{Edit, Read};
use crate::calls::describe;
use crate::connectors::ConnectorName;
use crate::executions::recording::Source;
use crate::jobs::Jobs;
use crate::monitoring::incidents;
use crate::stamps::hash;
use crate::{Access, Caller, Code, Error, Result, Time};

/// The settings with which its owner changes what a connector offers on purpose.
const SOURCE: [&str; 8] =
    ["url", "command", "npm", "exports", "code", "description", "parameters", "protocol"];

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Drift {
    pub connector: String,
    /// Null until the connector has been listed, and so there is nothing to compare.
    pub accepted_at: Option<Time>,
    /// When it was last listed.
    pub seen_at: Option<Time>,
    /// The worst among the changes. Null with none.
    pub level: Option<Level>,
    pub changes: Vec<Difference>,
    /// Stands for the snapshot that has these changes.
    pub fingerprint: Option<String>,
}

fn source_of(version: &Version) -> Result<String> {
    let definition: Value = json::read_own(&version.definition)?;
    Ok(hash(&json!(SOURCE.map(|key| &definition[key])).to_string()))
}

async fn changes_in(row: &Snapshots) -> Result<Vec<Difference>> {
    let Some(seen) = &row.seen else { return Ok(Vec::new()) };
    let (accepted, seen): (Snapshot, Snapshot) = (json::read_own(&row.accepted)?, json::read_own(seen)?);
    crate::compute(move || Redactor::default().redact(drift::between(&accepted, &seen)).into_inner()).await
}

fn worst(changes: &[Difference]) -> Option<Level> {
    changes.iter().map(|change| change.level).max()
}

/// Takes in what the connector listed, unless another version has become active since.
pub(crate) async fn take_in(
    sql: &mut Sql,
    workspace: &str,
    (connector, version): (&str, Option<u32>),
    snapshot: &Snapshot,
) -> Result<()> {
    let active = sql.active_version(workspace, connector).await?;
    let Some(active) = active.filter(|active| version.map(i64::from) == Some(active.version)) else {
        return Ok(());
    };
    let (text, now) = (serde_json::to_string(snapshot)?, Time::now().0);
    let Some(earlier) = sql.lock_snapshots(workspace, connector).await? else {
        let (workspace, connector, source) =
            (workspace.to_owned(), connector.to_owned(), source_of(&active)?);
        let first = Snapshots {
            workspace,
            connector,
            source,
            accepted: text,
            accepted_at: now,
            seen: None,
            seen_at: now,
        };
        return Ok(sql.put_snapshots(first).await?);
    };
    let row = Snapshots {
        seen: Some(text).filter(|text| *text != earlier.accepted),
        seen_at: now,
        ..earlier.clone()
    };
    if row.seen != earlier.seen {
        let changes = changes_in(&row).await?;
        let (before, after) = (worst(&changes_in(&earlier).await?), worst(&changes));
        // Drift that turns breaking is news, even to those who have heard of it.
        if after < Some(Level::Notable) || after > before {
            incidents::end(sql, workspace, &incidents::drift_of(connector), after < Some(Level::Notable))
                .await?;
        }
        if after >= Some(Level::Notable) {
            incidents::drifted(sql, workspace, connector, &changes).await?;
        }
    }
    Ok(sql.put_snapshots(row).await?)
}

pub(crate) async fn follow_connector(
    sql: &mut Sql,
    workspace: &str,
    connector: &str,
    active: Option<&Version>,
) -> Result<()> {
    let source = active.map(source_of).transpose()?;
    if sql.lock_snapshots(workspace, connector).await?.is_some_and(|row| Some(row.source) != source) {
        sql.delete_snapshots(workspace, connector).await?;
        incidents::end(sql, workspace, &incidents::drift_of(connector), false).await?;
    }
    Ok(())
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
    /// Of the drift that was read. If the connector has drifted further since, nothing is accepted.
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
            .fix("Read it anew."));
        }
        sql.put_snapshots(Snapshots { accepted: seen, accepted_at: Time::now().0, ..row }).await?;
        incidents::end(&mut sql, &access.workspace, &incidents::drift_of(&name), false).await?;
        access.audit(&mut sql, "drift.accept", &name, json!({})).await?;
    }
    sql.commit().await?;
    show(&access, name).await
}
