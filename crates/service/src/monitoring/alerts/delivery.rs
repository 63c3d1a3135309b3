//! Sends alerts through the egress guard, and retries until they are accepted.

use std::time::Duration;

use toolvouch_core::redact::Redactor;
use toolvouch_core::{json, words};
use toolvouch_net::Guard;

use super::AlertStatus;
use super::channels::channel_type::{Outgoing, Receipt};
use super::channels::registry::{Destination, destination_of};
use super::message::{AlertContent, Message};
use crate::{Caller, Result, Service};

const SEND_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_PAUSE: Duration = Duration::from_secs(5 * 60);
/// Applies to alerts to maintainers, and to partly delivered ones. Others are retried until they
/// are accepted.
const MAX_ATTEMPTS: i64 = 20;

/// The result of one attempt.
pub(super) struct Sent {
    /// The email recipients who got it.
    accepted: Vec<String>,
    /// Why it did not reach everybody. It names no credential.
    pub error: Option<String>,
    is_worth_retrying: bool,
}

/// Returns how long to wait before another attempt, if one is needed.
pub async fn attempt(caller: &Caller, incident_id: &str, id: &str) -> Result<Option<Duration>> {
    let mut sql = caller.read().await?;
    let pending = json::word_for(AlertStatus::Pending);
    let waiting: Vec<_> = sql
        .alerts_of(incident_id)
        .await?
        .into_iter()
        .filter(|alert| alert.status == pending)
        .collect();
    let Some(alert) = waiting.iter().find(|alert| alert.id == id) else { return Ok(None) };
    let message: Message = serde_json::from_str(&alert.message)?;
    // The alert that ends an incident must not arrive before the one that opens it.
    let is_for_same = |other: &&toolvouch_store::alerts::Alert| {
        other.id != id && (&other.channel, &other.recipients) == (&alert.channel, &alert.recipients)
    };
    if message.data.ended_at.is_some()
        && let Some(earlier) = waiting.iter().find(is_for_same)
        // One recipient whose mailbox is full must not delay the alert for the others.
        && earlier.delivered_to.is_none()
    {
        return Ok(Some(pause_after(earlier.attempts) / 4));
    }
    let is_muted = sql
        .channels(&caller.workspace, Some(&alert.channel))
        .await?
        .iter()
        .any(|channel| channel.is_muted == 1);
    let mut destination = destination_of(caller, &mut sql, &alert.channel).await?;
    drop(sql);
    if let Some(recipients) = &alert.recipients {
        let addresses = serde_json::from_str(recipients)?;
        destination = destination.and_then(|mut destination| {
            destination.set_recipients(addresses).then_some(destination)
        });
    }
    let mut delivered_to: Vec<String> =
        alert.delivered_to.as_deref().map_or(Ok(Vec::new()), serde_json::from_str)?;
    let (status, error) = match destination {
        None => (
            AlertStatus::Undeliverable,
            Some(format!("There is no alert channel `{}`", alert.channel)),
        ),
        Some(_) if is_muted => (AlertStatus::Muted, None),
        Some(destination) => {
            let content = message.content(alert.recipients.is_some());
            let sent = send(&caller.service, &destination, id, &content, &delivered_to).await;
            delivered_to.extend(sent.accepted);
            let is_last_attempt = alert.attempts >= MAX_ATTEMPTS;
            let status = match &sent.error {
                None => AlertStatus::Delivered,
                Some(_)
                    if !delivered_to.is_empty() && (is_last_attempt || !sent.is_worth_retrying) =>
                {
                    AlertStatus::PartlyDelivered
                }
                // An address from a package may never work.
                Some(_) if alert.recipients.is_some() && is_last_attempt => {
                    AlertStatus::Undeliverable
                }
                Some(_) => AlertStatus::Pending,
            };
            (status, sent.error)
        }
    };
    let word = json::word_for(status);
    match &error {
        Some(error) => tracing::warn!(
            alert = id,
            channel = alert.channel,
            status = word,
            error,
            "An alert was not delivered"
        ),
        None => {
            tracing::info!(
                alert = id,
                channel = alert.channel,
                status = word,
                "Finished delivering an alert"
            )
        }
    }
    let mut sql = caller.service.store.write().await?;
    let delivered_to =
        (!delivered_to.is_empty()).then(|| serde_json::json!(delivered_to).to_string());
    sql.note_attempt(id, &word, error, delivered_to).await?;
    sql.commit().await?;
    Ok((status == AlertStatus::Pending).then(|| pause_after(alert.attempts)))
}

fn pause_after(attempts: i64) -> Duration {
    Duration::from_secs(1 << attempts.clamp(0, 10)).min(MAX_PAUSE)
}

pub(super) async fn send(
    service: &Service,
    destination: &Destination,
    id: &str,
    content: &AlertContent,
    delivered_to: &[String],
) -> Sent {
    let guard = Guard::new(service.allow_net.clone());
    let alert = Outgoing { service, guard, id, content, delivered_to };
    let sent = tokio::time::timeout(SEND_TIMEOUT, destination.send(&alert))
        .await
        .unwrap_or_else(|_| Err(format!("No answer within {}", words::duration(SEND_TIMEOUT))));
    let receipt = sent.unwrap_or_else(|error| Receipt {
        accepted: Vec::new(),
        refusals: vec![error],
        is_worth_retrying: true,
    });
    let error = (!receipt.refusals.is_empty())
        .then(|| Redactor::default().excerpt(&receipt.refusals.join(". "), 500));
    Sent { accepted: receipt.accepted, error, is_worth_retrying: receipt.is_worth_retrying }
}
