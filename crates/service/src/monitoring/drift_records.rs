//! Stores the snapshots that runs take, and opens an incident for a breaking change.

use serde_json::{Value, json};
use toolvouch_core::analysis::drift::{self, Difference, Level, Snapshot};
use toolvouch_core::redact::Redactor;
use toolvouch_store::Sql;
use toolvouch_store::connectors::Version;
use toolvouch_store::snapshots::Snapshots;

use super::{incident, incidents};
use crate::ids::hash;
use crate::{Result, Time};

/// The settings with which its owner changes what a connector offers on purpose.
const SOURCE: [&str; 8] =
    ["url", "command", "npm", "exports", "code", "description", "parameters", "protocol"];

fn source_of(version: &Version) -> Result<String> {
    let definition: Value = toolvouch_core::json::read_own(&version.definition)?;
    Ok(hash(&json!(SOURCE.map(|key| &definition[key])).to_string()))
}

pub(crate) async fn changes_in(row: &Snapshots) -> Result<Vec<Difference>> {
    let Some(seen) = &row.seen else { return Ok(Vec::new()) };
    let (accepted, seen): (Snapshot, Snapshot) =
        (toolvouch_core::json::read_own(&row.accepted)?, toolvouch_core::json::read_own(seen)?);
    crate::compute(move || {
        Redactor::default().redact(drift::between(&accepted, &seen)).into_inner()
    })
    .await
}

pub(crate) fn worst(changes: &[Difference]) -> Option<Level> {
    changes.iter().map(|change| change.level).max()
}

/// Takes in what the connector listed, unless another version has become active since.
pub(crate) async fn ingest(
    sql: &mut Sql,
    workspace: &str,
    (connector, version): (&str, Option<u32>),
    snapshot: &Snapshot,
) -> Result<()> {
    let active = sql.active_version(workspace, connector).await?;
    let Some(active) = active.filter(|active| version.map(i64::from) == Some(active.version))
    else {
        return Ok(());
    };
    let text = serde_json::to_string(snapshot)?;
    let now = Time::now().0;
    let Some(earlier) = sql.lock_snapshots(workspace, connector).await? else {
        let workspace = workspace.to_owned();
        let connector = connector.to_owned();
        let source = source_of(&active)?;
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
        let before = worst(&changes_in(&earlier).await?);
        let after = worst(&changes);
        // Drift that turns breaking is news, even to those who have heard of it.
        if after < Some(Level::Notable) || after > before {
            incidents::end(
                sql,
                workspace,
                &incident::drift_of(connector),
                after < Some(Level::Notable),
            )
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
    if sql.lock_snapshots(workspace, connector).await?.is_some_and(|row| Some(row.source) != source)
    {
        sql.delete_snapshots(workspace, connector).await?;
        incidents::end(sql, workspace, &incident::drift_of(connector), false).await?;
    }
    Ok(())
}
