//! When a mute ends, sends the alerts that it held back for incidents that are still open.

use serde_json::json;
use toolvouch_core::json::word_for;
use toolvouch_store::Sql;

use super::AlertStatus;
use super::message::{Event, Message};
use crate::monitoring::incident::Incident;
use crate::runs::queue::{self, Task};
use crate::{Caller, Result, Time};

pub async fn schedule(sql: &mut Sql, workspace: &str, at: Time) -> Result<()> {
    queue::add_at(sql, &Task::Unmute { workspace: workspace.to_owned() }, false, at).await
}

/// An alert whose connector or channel is still muted stays as it is.
pub async fn release_alerts(caller: &Caller) -> Result<()> {
    let ids = caller.read().await?.open_incidents_with_muted_alerts(&caller.workspace).await?;
    for id in ids {
        let mut sql = caller.service.store.write().await?;
        if let Some(row) = sql.lock_open_incident(&id).await? {
            release_alerts_of(&mut sql, &Incident::read(row)?).await?;
        }
        sql.commit().await?;
    }
    Ok(())
}

async fn release_alerts_of(sql: &mut Sql, incident: &Incident) -> Result<()> {
    let workspace = &incident.workspace;
    if let Some(connector) = &incident.connector
        && let Some(monitor) = sql.monitor(workspace, connector).await?
        && monitor.muted_until > Some(Time::now().0)
    {
        return Ok(());
    }
    let channels = sql.channels(workspace, None).await?;
    for alert in sql.alerts_of(&incident.id).await? {
        let is_channel_muted =
            channels.iter().any(|channel| channel.name == alert.channel && channel.is_muted == 1);
        if alert.status == word_for(AlertStatus::Muted) && !is_channel_muted {
            // The cause may have changed during the mute.
            let message = json!(Message::new(Event::Opened, incident)).to_string();
            sql.set_alert_pending(&alert.id, message).await?;
            let delivery = Task::Alert {
                workspace: workspace.clone(),
                incident_id: incident.id.clone(),
                id: alert.id,
            };
            queue::add(sql, &delivery, false).await?;
        }
    }
    Ok(())
}
