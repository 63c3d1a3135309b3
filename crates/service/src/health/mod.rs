//! Tools' health, as it is read.

pub(crate) mod custom_rules;
pub(crate) mod duplicates;
mod log_categories;
pub(crate) mod missing_secrets;
pub(crate) mod new_code;
pub(crate) mod observations;
pub mod rechecks;
pub mod rules;
pub(crate) mod tool;

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::analysis::health::{Health, Item, Observation, ObservedError};
use toolvouch_core::json;
use toolvouch_core::model::outcome::Stage;
use toolvouch_report::badge;
use toolvouch_store::health::ToolFilter;

use crate::auth::access::{Read, ReadHealth};
use crate::ids::new_id;
use crate::runs::sharing::Badge;
use crate::secrets::vault::Vault;
use crate::{Access, Caller, Error, Page, Paging, Result, Time};
use tool::Tool;

/// Other fields are passed over, since TPMJS clients send some that mean nothing here.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListTools {
    /// Text in the name, the package, the connector or the description.
    pub q: Option<String>,
    pub connector: Option<String>,
    /// The package's topic.
    pub category: Option<String>,
    pub official: Option<bool>,
    pub import_health: Option<Health>,
    pub execution_health: Option<Health>,
    /// Only tools whose import health or execution health is `BROKEN`.
    #[serde(default)]
    pub broken: bool,
    /// Default: 20.
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
    #[serde(default)]
    pub offset: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct ToolList {
    pub success: bool,
    pub data: Vec<Item>,
    pub meta: Meta,
    pub pagination: Pagination,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Meta {
    pub version: &'static str,
    pub timestamp: Time,
    pub request_id: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pagination {
    pub limit: usize,
    pub offset: u32,
    /// For this page only.
    pub count: usize,
    pub has_more: bool,
}

/// A JavaScript tool's description and schema come from its definition, and are redacted as that
/// is.
fn show(tool: &Tool, vault: &Vault) -> Result<Item> {
    let mut item = tool.item()?;
    item.description = item.description.map(|text| vault.pasted.redact_text(&text));
    if let Some(schema) = &mut item.input_schema {
        vault.pasted.redact(schema);
    }
    Ok(item)
}

/// A tool that cannot be called for want of a secret has no observations that would say so.
async fn note_missing_secrets(caller: &Caller, items: &mut [Item]) -> Result<()> {
    let mut sql = caller.read().await?;
    let mut waiting = HashMap::new();
    for item in items.iter_mut().filter(|item| item.last_health_check.is_none()) {
        let Some(connector) = item.connector.clone() else { continue };
        if !waiting.contains_key(&connector)
            && let Some(active) = sql.active_version(&caller.workspace, &connector).await?
        {
            waiting
                .insert(connector.clone(), missing_secrets::is_waiting(&mut sql, &active).await?);
        }
        if waiting.get(&connector) == Some(&true) {
            item.status = "needs configuration";
        }
    }
    Ok(())
}

pub async fn list(access: Access<ReadHealth>, input: ListTools) -> Result<ToolList> {
    let (_, limit) = Paging { cursor: None, limit: input.limit.or(Some(20)) }.read::<()>()?;
    let filter = ToolFilter {
        text: input.q.map(|text| text.chars().take(200).collect::<String>().to_lowercase()),
        connector: input.connector,
        category: input.category,
        is_official: input.official,
        import_health: input.import_health.map(json::word_for),
        execution_health: input.execution_health.map(json::word_for),
        is_broken: input.broken,
    };
    let rows =
        access.read().await?.tools(&access.workspace, filter, input.offset, limit + 1).await?;
    let has_more = rows.len() > limit;
    let vault = access.vault().await?;
    let mut data: Vec<_> = rows
        .into_iter()
        .take(limit)
        .map(|row| show(&Tool::read(row)?, &vault))
        .collect::<Result<_>>()?;
    note_missing_secrets(&access, &mut data).await?;
    let meta =
        Meta { version: env!("CARGO_PKG_VERSION"), timestamp: Time::now(), request_id: new_id() };
    Ok(ToolList {
        success: true,
        pagination: Pagination { limit, offset: input.offset, count: data.len(), has_more },
        data,
        meta,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolId {
    pub id: String,
}

pub(crate) async fn find(caller: &Caller, id: &str) -> Result<Tool> {
    Tool::read(
        caller
            .read()
            .await?
            .tool(&caller.workspace, id)
            .await?
            .ok_or_else(|| Error::not_found("tool", id))?,
    )
}

pub async fn get(access: Access<Read>, ToolId { id }: ToolId) -> Result<Item> {
    let mut item = show(&find(&access, &id).await?, &*access.vault().await?)?;
    note_missing_secrets(&access, std::slice::from_mut(&mut item)).await?;
    Ok(item)
}

pub async fn badge(access: Access<ReadHealth>, ToolId { id }: ToolId) -> Result<Badge> {
    Ok(Badge(badge::of_health(&find(&access, &id).await?.item()?)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListHistory {
    pub id: String,
    pub cursor: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Observed {
    pub at: Time,
    /// An execution's source, or `report`.
    pub source: String,
    #[schemars(with = "String")]
    pub stage: Stage,
    pub success: bool,
    pub error: Option<ObservedError>,
    pub execution_id: Option<String>,
}

pub async fn history(
    access: Access<Read>,
    ListHistory { id, cursor, limit }: ListHistory,
) -> Result<Page<Observed>> {
    let (before, size) = Paging { cursor, limit }.read()?;
    let tool = find(&access, &id).await?;
    let rows = access.read().await?.observations(&tool.row.id, before, size + 1).await?;
    let rows = rows
        .into_iter()
        .map(|row| Ok((serde_json::from_str::<Observation>(&row.observation)?, row)))
        .collect::<Result<_>>()?;
    Ok(Page::of(
        rows,
        size,
        |(_, row)| row.number,
        |(Observation { stage, error, .. }, row)| Observed {
            at: Time(row.observed_at),
            source: row.source,
            stage,
            success: error.is_none(),
            error,
            execution_id: row.execution_id,
        },
    ))
}
