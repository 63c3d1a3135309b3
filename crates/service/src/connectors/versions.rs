//! A connector's history.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::json;
use toolvouch_core::json_diff::{self, Change};
use toolvouch_store::connectors as rows;

use super::save::{Saved, Saving};
use crate::auth::access::{Edit, Read};
use crate::json_types::Definition;
use crate::{Access, Caller, Error, Page, Paging, Result, Time};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionSummary {
    pub version: i64,
    /// `api` or `suite`.
    pub origin: String,
    pub author: String,
    pub created_at: Time,
}

#[derive(Serialize, JsonSchema)]
pub struct Version {
    #[serde(flatten)]
    pub summary: VersionSummary,
    pub definition: Definition,
    /// The JSON pointers of the places in `definition` where a credential is not shown.
    pub redacted: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListVersions {
    pub name: String,
    pub cursor: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

pub async fn list(
    access: Access<Read>,
    ListVersions { name, cursor, limit }: ListVersions,
) -> Result<Page<VersionSummary>> {
    let (before, size) = Paging { cursor, limit }.read()?;
    let mut sql = access.read().await?;
    sql.connector(&access.workspace, &name)
        .await?
        .ok_or_else(|| Error::not_found("connector", &name))?;
    let rows = sql.version_heads(&access.workspace, &name, before, size + 1).await?;
    Ok(Page::of(
        rows,
        size,
        |row| row.version,
        |row| VersionSummary {
            version: row.version,
            origin: row.origin,
            author: row.author,
            created_at: Time(row.created_at),
        },
    ))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VersionNumber {
    pub name: String,
    pub version: u32,
}

async fn find_stored(caller: &Caller, name: &str, version: u32) -> Result<rows::Version> {
    let row = caller.read().await?.version(&caller.workspace, name, version.into()).await?;
    row.ok_or_else(|| Error::not_found(&format!("version {version} of a connector"), name))
}

async fn find(caller: &Caller, name: &str, version: u32) -> Result<Version> {
    let row = find_stored(caller, name, version).await?;
    let mut definition = json::read_own(&row.definition)?;
    let redacted = caller.vault().await?.pasted.redact(&mut definition);
    Ok(Version {
        definition: Definition(definition),
        redacted,
        summary: VersionSummary {
            version: row.version,
            origin: row.origin,
            author: row.author,
            created_at: Time(row.created_at),
        },
    })
}

pub async fn get(
    access: Access<Read>,
    VersionNumber { name, version }: VersionNumber,
) -> Result<Version> {
    find(&access, &name, version).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CompareVersions {
    pub name: String,
    pub from: u32,
    pub to: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct VersionComparison {
    pub from: VersionSummary,
    pub to: VersionSummary,
    pub changes: Vec<Change>,
}

pub async fn compare(
    access: Access<Read>,
    CompareVersions { name, from, to }: CompareVersions,
) -> Result<VersionComparison> {
    let from = find(&access, &name, from).await?;
    let to = find(&access, &name, to).await?;
    let changes =
        crate::compute(move || json_diff::between(&from.definition.0, &to.definition.0)).await?;
    Ok(VersionComparison { from: from.summary, to: to.summary, changes })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreVersion {
    pub name: String,
    pub version: u32,
    /// Restore it as the draft.
    #[serde(default)]
    pub draft: bool,
}

/// Saves it as a new version, with the current validation.
pub async fn restore(
    access: Access<Edit>,
    RestoreVersion { name, version, draft }: RestoreVersion,
) -> Result<Saved> {
    let definition = json::read_own(&find_stored(&access, &name, version).await?.definition)?;
    Saving::new(name, definition, draft).finish(&access).await
}
