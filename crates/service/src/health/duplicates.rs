//! Keeps one record for an npm tool that is both a connector's, and registered or run through the
//! executor protocol. The connector holds that record for as long as it has the tool. Connectors
//! are locked before their package.

use toolvouch_core::analysis::health::{Health, Observation, Package, Record};
use toolvouch_core::json;
use toolvouch_store::Sql;

use super::custom_rules::REPLAYED;
use super::tool::{Owner, Tool, tools_of};
use crate::Result;
use crate::monitoring::incidents;

/// Locks the package and its connectors, and gives the records that those connectors hold.
pub async fn owned_by_connectors(
    sql: &mut Sql,
    workspace: &str,
    package: &str,
) -> Result<Vec<Tool>> {
    let mut owners: Vec<_> = sql
        .npm_connector_tools(workspace, Some(package))
        .await?
        .into_iter()
        .map(|tool| tool.owner)
        .collect();
    owners.dedup();
    owners.push(Owner::Package(package.to_owned()).key());
    for owner in owners {
        sql.lock_owner(workspace, &owner).await?;
    }
    sql.npm_connector_tools(workspace, Some(package)).await?.into_iter().map(Tool::read).collect()
}

/// Merges the package's own record of a connector's tool into `tool`, if there is one.
pub async fn absorb(sql: &mut Sql, tool: &mut Tool) -> Result<()> {
    match package_record(sql, tool).await? {
        Some(duplicate) => merge(sql, tool, duplicate).await,
        None => Ok(()),
    }
}

/// For a tool that its connector no longer has, and that also runs elsewhere.
pub async fn return_to_package(sql: &mut Sql, mut tool: Tool) -> Result<()> {
    let duplicate = package_record(sql, &tool).await?;
    let current = sql.npm_connector_tools(&tool.row.workspace, Some(&tool.row.package)).await?;
    if let Some(other) =
        current.into_iter().find(|other| other.name == tool.row.name && other.id != tool.row.id)
    {
        sql.lock_owner(&other.workspace, &other.owner).await?;
        let other = sql.tool(&other.workspace, &other.id).await?.unwrap_or(other);
        return merge(sql, &mut Tool::read(other)?, tool).await;
    }
    if let Some(duplicate) = duplicate {
        merge(sql, &mut tool, duplicate).await?;
    }
    tool.row.owner = Owner::Package(tool.row.package.clone()).key();
    tool.row.connector = None;
    tool.row.outlives_connector = 0;
    tool.save(sql).await
}

/// For an upgrade from a version that kept both records.
pub async fn merge_existing(sql: &mut Sql, workspace: &str) -> Result<()> {
    for row in sql.npm_connector_tools(workspace, None).await? {
        absorb(sql, &mut Tool::read(row)?).await?;
    }
    Ok(())
}

async fn package_record(sql: &mut Sql, tool: &Tool) -> Result<Option<Tool>> {
    let owner = Owner::Package(tool.row.package.clone()).key();
    sql.lock_owner(&tool.row.workspace, &owner).await?;
    Ok(tools_of(sql, &tool.row.workspace, &owner, Some(&tool.row.name)).await?.pop())
}

async fn merge(sql: &mut Sql, survivor: &mut Tool, duplicate: Tool) -> Result<()> {
    sql.merge_tools(&survivor.row.id, &duplicate.row.id).await?;
    let mut history = Vec::new();
    for row in sql.observations(&survivor.row.id, None, REPLAYED).await?.into_iter().rev() {
        history
            .push((serde_json::from_str::<Observation>(&row.observation)?, row.observed_at as u64));
    }
    let replayed = Record::replay(history.iter().map(|(observation, at)| (observation, *at)));
    survivor.record = merged_record(replayed, [&survivor.record, &duplicate.record]);

    let row = &mut survivor.row;
    row.outlives_connector = 1;
    row.is_official = row.is_official.max(duplicate.row.is_official);
    row.category = row.category.take().or(duplicate.row.category.clone());
    let package = Package { category: row.category.clone(), ..json::read_own(&row.package_facts)? };
    row.package_facts = serde_json::to_string(&package)?;
    survivor.save(sql).await?;

    let workspace = &survivor.row.workspace;
    sql.move_open_incident(workspace, &duplicate.subject(), &survivor.subject()).await?;
    incidents::end(sql, workspace, &duplicate.subject(), false).await?;
    if survivor.record.incident_since.is_none() {
        incidents::end(sql, workspace, &survivor.subject(), true).await?;
    }
    Ok(())
}

/// Retention may have deleted the observations that a record rests on, so what only the records
/// know is kept.
fn merged_record(replayed: Record, records: [&Record; 2]) -> Record {
    let known = records.into_iter().filter(|record| record.health() != Health::Unknown);
    let mut merged = match known.max_by_key(|record| record.last_health_check) {
        Some(latest) if replayed.health() == Health::Unknown => latest.clone(),
        _ => replayed,
    };
    for record in records {
        merged.last_success_at = merged.last_success_at.max(record.last_success_at);
        merged.last_error = merged.last_error.or_else(|| record.last_error.clone());
    }
    merged
}
