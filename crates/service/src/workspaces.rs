//! Workspaces, and their settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_store::workspaces as rows;

use crate::access::{Manage, Operate, Read};
use crate::{Access, Caller, Code, Error, Nothing, Page, Paging, Result, Time, upkeep};

pub const DEFAULT: &str = "default";
const RETENTION_DAYS: i64 = 30;
const LONGEST_RETENTION_DAYS: u32 = 3_650;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    pub name: String,
    pub created_at: Time,
    /// How long logs and runs are kept.
    pub retention_days: i64,
}

impl From<rows::Workspace> for Workspace {
    fn from(row: rows::Workspace) -> Self {
        Self { name: row.name, created_at: Time(row.created_at), retention_days: row.retention_days }
    }
}

pub(crate) fn new_row(name: &str) -> rows::Workspace {
    rows::Workspace {
        name: name.to_owned(),
        created_at: Time::now().0,
        retention_days: RETENTION_DAYS,
        secrets_revision: 0,
    }
}

pub async fn list(access: Access<Operate>, paging: Paging) -> Result<Page<Workspace>> {
    let (after, size) = paging.read::<String>()?;
    let rows = access.read().await?.workspaces(after.as_deref(), size + 1).await?;
    Ok(Page::of(rows, size, |row| row.name.clone(), Into::into))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWorkspace {
    #[schemars(pattern(r"^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"))]
    pub name: String,
}

pub async fn create(access: Access<Operate>, NewWorkspace { name }: NewWorkspace) -> Result<Workspace> {
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    if !is_plain || name.len() > 64 || !name.starts_with(|first: char| first.is_ascii_alphanumeric()) {
        return Err(Error::new(Code::Invalid, "This is no name for a workspace")
            .fix("Use up to 64 letters, digits, `.`, `_` and `-`, starting with a letter or a digit."));
    }
    let (row, mut sql) = (new_row(&name), access.change().await?);
    if !sql.add_workspace(row.clone()).await? {
        return Err(Error::new(Code::Conflict, format!("The workspace `{name}` exists already")));
    }
    Caller { workspace: name.clone(), ..access.clone() }
        .audit(&mut sql, "workspace.create", &name, json!({}))
        .await?;
    sql.commit().await?;
    Ok(row.into())
}

async fn own(caller: &Caller) -> Result<rows::Workspace> {
    caller
        .read()
        .await?
        .workspace(&caller.workspace)
        .await?
        .ok_or_else(|| Error::not_found("workspace", &caller.workspace))
}

pub async fn settings(access: Access<Read>, _: Nothing) -> Result<Workspace> {
    own(&access).await.map(Into::into)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Older logs and runs are deleted at once.
    #[schemars(range(min = 1, max = 3650))]
    pub retention_days: u32,
}

pub async fn set_settings(
    access: Access<Manage>,
    Settings { retention_days }: Settings,
) -> Result<Workspace> {
    if !(1..=LONGEST_RETENTION_DAYS).contains(&retention_days) {
        return Err(Error::new(
            Code::Invalid,
            format!("`retention_days` must be from 1 to {LONGEST_RETENTION_DAYS}"),
        ));
    }
    let mut sql = access.change().await?;
    sql.set_retention(&access.workspace, retention_days.into()).await?;
    access
        .audit(&mut sql, "settings.change", &access.workspace, json!({ "retentionDays": retention_days }))
        .await?;
    sql.commit().await?;
    let row = own(&access).await?;
    upkeep::apply_retention(&access.service, &row).await?;
    Ok(row.into())
}
