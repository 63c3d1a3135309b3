//! Alerts: who gets one, and its delivery status.

pub mod channels;
pub(crate) mod delivery;
mod message;
pub(crate) mod unmute;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_store::{Sql, alerts as rows};

use super::incident::Incident;
use super::settings;
use crate::auth::access::Read;
use crate::ids::new_id;
use crate::runs::queue::{self, Task};
use crate::{Access, Page, Paging, Result, Time};
use message::{Event, Message};

/// A package names its own maintainers, and must not be able to make the server send bulk email.
const MAX_MAINTAINERS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AlertStatus {
    Pending,
    Delivered,
    /// Some of an email's recipients received the alert, and `lastError` says which did not.
    PartlyDelivered,
    Muted,
    /// The alert's channel does not exist.
    Undeliverable,
}

pub(crate) async fn raise(sql: &mut Sql, incident: Incident, maintainers: &[String]) -> Result<()> {
    let workspace = &incident.workspace;
    let monitor = match &incident.connector {
        Some(connector) => sql.monitor(workspace, connector).await?,
        None => None,
    };
    let is_muted =
        monitor.as_ref().is_some_and(|monitor| monitor.muted_until > Some(Time::now().0));
    let mut channels = match monitor
        .as_ref()
        .map(settings::settings_of)
        .transpose()?
        .and_then(|settings| settings.alerts)
    {
        Some(named) => named,
        None => sql
            .channels(workspace, None)
            .await?
            .into_iter()
            .filter(|channel| channel.is_default == 1)
            .map(|channel| channel.name)
            .collect(),
    };
    channels.sort();
    channels.dedup();
    for channel in channels {
        record(sql, &Message::new(Event::Opened, &incident), channel, None, is_muted).await?;
    }
    if let Some(channel) = sql
        .workspace(workspace)
        .await?
        .and_then(|row| row.maintainer_channel)
        .filter(|_| !maintainers.is_empty())
    {
        let recipients = json!(maintainers[..maintainers.len().min(MAX_MAINTAINERS)]).to_string();
        record(sql, &Message::new(Event::Opened, &incident), channel, Some(recipients), is_muted)
            .await?;
    }
    Ok(())
}

/// Everybody who was alerted about the incident is told that it has ended.
pub(crate) async fn raise_recovery(sql: &mut Sql, incident: Incident) -> Result<()> {
    for earlier in sql.alerts_of(&incident.id).await? {
        record(
            sql,
            &Message::new(Event::Ended, &incident),
            earlier.channel,
            earlier.recipients,
            earlier.status == toolvouch_core::json::word_for(AlertStatus::Muted),
        )
        .await?;
    }
    Ok(())
}

async fn record(
    sql: &mut Sql,
    message: &Message,
    channel: String,
    recipients: Option<String>,
    is_muted: bool,
) -> Result<()> {
    let id = new_id();
    let workspace = message.data.workspace.clone();
    let incident_id = message.data.id.clone();
    if !is_muted {
        queue::add(
            sql,
            &Task::Alert {
                workspace: workspace.clone(),
                incident_id: incident_id.clone(),
                id: id.clone(),
            },
            false,
        )
        .await?;
    }
    let status = toolvouch_core::json::word_for(if is_muted {
        AlertStatus::Muted
    } else {
        AlertStatus::Pending
    });
    let message = json!(message).to_string();
    let alert = rows::Alert {
        id,
        workspace,
        incident_id,
        channel,
        recipients,
        message,
        status,
        attempts: 0,
        last_error: None,
        delivered_to: None,
        created_at: Time::now().0,
    };
    Ok(sql.add_alert(alert).await?)
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Alert {
    pub id: String,
    pub incident_id: String,
    pub channel: String,
    pub to_maintainers: bool,
    pub title: String,
    #[schemars(with = "AlertStatus")]
    pub status: String,
    pub attempts: i64,
    pub last_error: Option<String>,
    pub created_at: Time,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListAlerts {
    /// Only alerts whose last attempt did not reach everybody.
    #[serde(default)]
    pub failed: bool,
    /// Only the alerts of open incidents.
    #[serde(default)]
    pub open: bool,
    pub cursor: Option<String>,
    #[schemars(range(min = 1, max = 1000))]
    pub limit: Option<usize>,
}

pub async fn list(
    access: Access<Read>,
    ListAlerts { failed, open, cursor, limit }: ListAlerts,
) -> Result<Page<Alert>> {
    let (before_id, size) = Paging { cursor, limit }.read()?;
    let filter = rows::AlertFilter { has_failed: failed, is_open: open, before_id };
    let rows = access.read().await?.alerts(&access.workspace, filter, size + 1).await?;
    Ok(Page::of(
        rows,
        size,
        |row| row.id.clone(),
        |row| Alert {
            title: serde_json::from_str::<Message>(&row.message)
                .map(|message| message.title)
                .unwrap_or_default(),
            id: row.id,
            incident_id: row.incident_id,
            channel: row.channel,
            to_maintainers: row.recipients.is_some(),
            status: row.status,
            attempts: row.attempts,
            last_error: row.last_error,
            created_at: Time(row.created_at),
        },
    ))
}
