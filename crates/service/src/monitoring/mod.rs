//! Connectors that are checked automatically: on a schedule, each night, and after a change.

pub mod alerts;
pub mod drift;
pub(crate) mod drift_records;
pub(crate) mod incident;
pub mod incidents;
mod monitors;
pub(crate) mod scheduler;
mod settings;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_store::{Sql, monitoring as rows};

use crate::auth::access::{Edit, Read};
use crate::connectors::ConnectorName;
use crate::{Access, Code, Error, Result, Time};
pub(crate) use monitors::{Used, follow_connector, note_change};
use settings::settings_of;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Monitoring {
    pub auto_check: bool,
    /// Null if the connector has no schedule.
    pub next_run_at: Option<Time>,
    pub muted_until: Option<Time>,
    /// The alert channels that the connector names and that the workspace does not have.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_channels: Vec<String>,
}

impl Monitoring {
    async fn of(sql: &mut Sql, row: Option<rows::Monitor>) -> Result<Self> {
        let Some(row) = row else { return Ok(Self::default()) };
        let settings = settings_of(&row)?;
        let channels = sql.channels(&row.workspace, None).await?;
        let mut missing_channels = settings.alerts.unwrap_or_default();
        missing_channels.retain(|name| channels.iter().all(|channel| channel.name != *name));
        Ok(Self {
            auto_check: settings.auto_check,
            missing_channels,
            next_run_at: row.due_at.into_iter().chain(row.soon_at).min().map(Time),
            muted_until: row.muted_until.map(Time).filter(|until| *until > Time::now()),
        })
    }
}

pub async fn get(
    access: Access<Read>,
    ConnectorName { name }: ConnectorName,
) -> Result<Monitoring> {
    access.suite().await?;
    let mut sql = access.read().await?;
    sql.connector(&access.workspace, &name)
        .await?
        .ok_or_else(|| Error::not_found("connector", &name))?;
    let row = sql.monitor(&access.workspace, &name).await?;
    Monitoring::of(&mut sql, row).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mute {
    pub name: String,
    /// A duration such as `2h`. Omit it to unmute.
    #[serde(rename = "for")]
    pub duration: Option<String>,
}

/// Runs and incidents continue. When the mute ends, the incidents that are still open send their
/// alerts.
pub async fn mute(access: Access<Edit>, Mute { name, duration }: Mute) -> Result<Monitoring> {
    let until = duration.map(|text| Time::from_now("for", &text)).transpose()?;
    let mut sql = access.change().await?;
    let row = sql.lock_monitor(&access.workspace, &name).await?;
    let row = row.ok_or_else(|| {
        Error::new(Code::NotFound, format!("No active connector `{name}` has a `monitor`"))
            .fix("Mute the alert channel instead.")
    })?;
    let row = rows::Monitor { muted_until: until.map(|until| until.0), ..row };
    sql.put_monitor(row.clone()).await?;
    access.audit(&mut sql, "connector.mute", &name, json!({ "until": until })).await?;
    alerts::unmute::schedule(&mut sql, &access.workspace, until.unwrap_or_else(Time::now)).await?;
    let monitoring = Monitoring::of(&mut sql, Some(row)).await?;
    sql.commit().await?;
    Ok(monitoring)
}
