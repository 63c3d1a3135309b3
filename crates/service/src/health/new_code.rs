//! What was seen of a JavaScript tool's old code says nothing about its new code.

use serde_json::Value;
use toolvouch_core::analysis::health::Record;
use toolvouch_core::json;
use toolvouch_store::Sql;

use super::tool::{Owner, tools_of};
use crate::{Result, Time};

/// For a connector whose active version has just replaced `replaced`. An open incident stays open
/// until the new code succeeds.
pub async fn reset_health(
    sql: &mut Sql,
    workspace: &str,
    name: &str,
    replaced: Option<i64>,
) -> Result<()> {
    let active = sql.active_version(workspace, name).await?;
    let Some(active) = active.filter(|active| active.kind == "code") else { return Ok(()) };
    let new: Value = json::read_own(&active.definition)?;
    if let Some(replaced) = replaced
        && let Some(old) = sql.version(workspace, name, replaced).await?
    {
        let old: Value = json::read_own(&old.definition)?;
        if ["code", "runtime"].into_iter().all(|key| old[key] == new[key]) {
            return Ok(());
        }
    }
    let owner = Owner::Connector(name.to_owned());
    for mut tool in tools_of(sql, workspace, &owner.key(), Some(name)).await? {
        let next_check_at = tool.record.next_check_at;
        tool.record = Record::default();
        tool.record.next_check_at = next_check_at;
        tool.row.record_since = Time::now().0;
        tool.save(sql).await?;
    }
    Ok(())
}
