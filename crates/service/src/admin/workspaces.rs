//! Workspaces, and their settings.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_store::workspaces as rows;

use super::retention;
use crate::auth::access::{Manage, Operate, Read};
use crate::{Access, Caller, Code, Error, Nothing, Page, Paging, Result, Time};

pub const DEFAULT: &str = "default";
const RETENTION_DAYS: i64 = 30;
const MAX_RETENTION_DAYS: u32 = 3_650;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    pub name: String,
    pub created_at: Time,
    /// How long logs and runs are kept.
    pub retention_days: i64,
    /// Anybody may read `/api/tools` and its badges.
    pub public_health: bool,
    /// The email channel through which the maintainers of a package are notified that it is broken.
    pub maintainer_channel: Option<String>,
}

impl From<rows::Workspace> for Workspace {
    fn from(row: rows::Workspace) -> Self {
        Self {
            name: row.name,
            created_at: Time(row.created_at),
            retention_days: row.retention_days,
            public_health: row.is_health_public == 1,
            maintainer_channel: row.maintainer_channel,
        }
    }
}

pub(crate) fn new_row(name: &str) -> rows::Workspace {
    rows::Workspace {
        name: name.to_owned(),
        created_at: Time::now().0,
        retention_days: RETENTION_DAYS,
        secrets_revision: 0,
        is_health_public: 0,
        maintainer_channel: None,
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

pub async fn create(
    access: Access<Operate>,
    NewWorkspace { name }: NewWorkspace,
) -> Result<Workspace> {
    let is_plain =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "._-".contains(letter));
    if !is_plain
        || name.len() > 64
        || !name.starts_with(|first: char| first.is_ascii_alphanumeric())
    {
        return Err(Error::new(Code::Invalid, "Invalid workspace name").fix(
            "Use up to 64 letters, digits, `.`, `_` and `-`, starting with a letter or a digit.",
        ));
    }
    let row = new_row(&name);
    let mut sql = access.change().await?;
    if !sql.add_workspace(row.clone()).await? {
        return Err(Error::new(Code::Conflict, format!("The workspace `{name}` already exists")));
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

/// Omitted fields keep their current values.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Older logs and runs are deleted at once.
    #[schemars(range(min = 1, max = 3650))]
    pub retention_days: Option<u32>,
    pub public_health: Option<bool>,
    /// Only an operator may set it, since it sends email to people outside the workspace. Null
    /// turns it off.
    #[serde(default, deserialize_with = "crate::json_types::given")]
    pub maintainer_channel: Option<Option<String>>,
}

pub async fn set_settings(access: Access<Manage>, settings: Settings) -> Result<Workspace> {
    if settings.retention_days.is_some_and(|days| !(1..=MAX_RETENTION_DAYS).contains(&days)) {
        return Err(Error::new(
            Code::Invalid,
            format!("`retention_days` must be from 1 to {MAX_RETENTION_DAYS}"),
        ));
    }
    let mut sql = access.change().await?;
    if let Some(Some(channel)) = &settings.maintainer_channel {
        access.allowed::<Operate>()?;
        let found = sql.channels(&access.workspace, Some(channel)).await?;
        found
            .iter()
            .find(|found| found.kind == "email")
            .ok_or_else(|| Error::not_found("email channel", channel))?;
    }
    let old = sql
        .workspace(&access.workspace)
        .await?
        .ok_or_else(|| Error::not_found("workspace", &access.workspace))?;
    let row = rows::Workspace {
        retention_days: settings.retention_days.map_or(old.retention_days, Into::into),
        is_health_public: settings.public_health.map_or(old.is_health_public, Into::into),
        maintainer_channel: settings.maintainer_channel.unwrap_or(old.maintainer_channel),
        ..old
    };
    sql.set_settings(row.clone()).await?;
    access
        .audit(&mut sql, "settings.change", &access.workspace, json!(Workspace::from(row.clone())))
        .await?;
    sql.commit().await?;
    if row.retention_days < old.retention_days {
        retention::apply(&access.service, &row).await?;
    }
    Ok(row.into())
}
