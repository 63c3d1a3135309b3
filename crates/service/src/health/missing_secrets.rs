//! The health of a connector that cannot be loaded until a secret is set.

use serde_json::Value;
use toolvouch_core::analysis::health::{Listed, Package};
use toolvouch_core::json;
use toolvouch_core::suite::Template;
use toolvouch_engine::javascript::Spec;
use toolvouch_store::Sql;
use toolvouch_store::connectors::Version;

use super::tool::{Owner, Tool, tools_of};
use crate::Result;
use crate::runs::queue::{self, Task};

/// Whether the connector's code is given a secret that the workspace does not have. A connector of
/// the suite file also reads the server's environment, so nothing is known of it here.
pub async fn is_waiting(sql: &mut Sql, version: &Version) -> Result<bool> {
    if queue::needs_suite(version) {
        return Ok(false);
    }
    let definition: Value = json::read_own(&version.definition)?;
    let settings = ["env", "secrets"].into_iter().filter_map(|key| definition[key].as_object());
    let texts = settings.flat_map(|settings| settings.values()).filter_map(Value::as_str);
    let templates: Vec<_> = texts.filter_map(|text| Template::parse(text).ok()).collect();
    let required: Vec<_> = templates
        .iter()
        .flat_map(Template::variables)
        .filter(|(_, default)| default.is_none())
        .map(|(name, _)| name)
        .collect();
    for name in required {
        if sql.secret(&version.workspace, name).await?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A package that waits for a secret cannot list its tools, so it gets one record for all of them.
pub async fn add_placeholder(sql: &mut Sql, workspace: &str, owner: &Owner) -> Result<()> {
    let Some(connector) = owner.connector() else { return Ok(()) };
    let active = sql.active_version(workspace, &connector).await?;
    let Some(active) = active.filter(|active| active.kind == "npm") else { return Ok(()) };
    let known = tools_of(sql, workspace, &owner.key(), None).await?;
    if known.iter().any(|tool| tool.row.retired_at.is_none()) || !is_waiting(sql, &active).await? {
        return Ok(());
    }
    let definition: Value = json::read_own(&active.definition)?;
    let spec = Spec::published(definition["npm"].as_str().unwrap_or_default()).ok();
    let name = spec.as_ref().and_then(Spec::name).map_or(connector, str::to_owned);
    let package = Package { npm_package_name: name, ..Package::default() };
    let listed = Listed::named(Listed::DEFAULT);
    let retired = known.into_iter().find(|tool| tool.row.name == listed.name);
    let mut tool = retired.unwrap_or_else(|| Tool::new(workspace, owner, &listed, &package));
    tool.describe(&listed, &package);
    tool.save(sql).await
}

/// Lists the packages that waited for a secret, and now have all of theirs.
pub async fn list_again(sql: &mut Sql, workspace: &str) -> Result<()> {
    for connector in sql.connectors_with_unloaded_tool(workspace, Listed::DEFAULT).await? {
        if let Some(active) = sql.active_version(workspace, &connector).await?
            && !is_waiting(sql, &active).await?
        {
            let listing = Task::Recheck {
                workspace: workspace.to_owned(),
                connector,
                tools: Vec::new(),
                known_good_only: false,
            };
            queue::add(sql, &listing, queue::needs_suite(&active)).await?;
        }
    }
    Ok(())
}
