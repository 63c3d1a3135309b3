//! Sends alerts through the egress guard, until they have been taken.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, Mac};
use toolvouch_core::redact::Redactor;
use toolvouch_core::{json, suite, words};
use toolvouch_net::{Guard, HeaderMap, HeaderName, Method};

use super::AlertStatus;
use super::destination::{Destination, destination_of};
use super::email::{self, Email, Receipt};
use super::message::{AlertContent, Message};
use crate::node::links::link;
use crate::{Caller, Result, Service, Time};

const SEND_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_PAUSE: Duration = Duration::from_secs(5 * 60);
/// For an alert to maintainers, or one that some recipients have. Any other is tried until it is taken.
const MAX_ATTEMPTS: i64 = 20;

/// How one attempt went.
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
    // Nobody is to hear of an incident's end before its beginning.
    let is_for_same = |other: &&toolvouch_store::alerts::Alert| {
        other.id != id && (&other.channel, &other.recipients) == (&alert.channel, &alert.recipients)
    };
    if message.data.ended_at.is_some()
        && let Some(earlier) = waiting.iter().find(is_for_same)
        // One recipient whose mailbox is full must not keep the news from the others.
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
    match (&mut destination, &alert.recipients) {
        (Some(Destination::Email { to, .. }), Some(recipients)) => {
            *to = serde_json::from_str(recipients)?
        }
        (_, Some(_)) => destination = None,
        (_, None) => {}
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
            let letter = message.letter(alert.recipients.is_some());
            let sent = send(&caller.service, &destination, id, &letter, &delivered_to).await;
            delivered_to.extend(sent.accepted);
            let is_last_attempt = alert.attempts >= MAX_ATTEMPTS;
            let status = match &sent.error {
                None => AlertStatus::Delivered,
                Some(_)
                    if !delivered_to.is_empty() && (is_last_attempt || !sent.is_worth_retrying) =>
                {
                    AlertStatus::PartlyDelivered
                }
                // An address that a stranger wrote may never work.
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

/// `id` is the same at each attempt, so that a receiver can tell a repeat.
pub(super) async fn send(
    service: &Service,
    destination: &Destination,
    id: &str,
    letter: &AlertContent,
    delivered_to: &[String],
) -> Sent {
    let guard = Guard::new(service.allow_net.clone());
    let sending = async {
        match destination {
            Destination::Slack { url } => {
                post(&guard, url, letter.for_slack().to_string(), Vec::new()).await
            }
            Destination::Email { smtp, from, to } => {
                let public_url = &public_url(service).await.map_err(|error| error.message)?;
                email::send(&guard, smtp, &Email { from, to, delivered_to, id, letter, public_url })
                    .await
            }
            Destination::Webhook { url, key } => {
                let body = letter.json.to_string();
                let seconds = (Time::now().0 / 1000).to_string();
                let signer =
                    Hmac::<sha2::Sha256>::new_from_slice(key).map_err(|error| error.to_string())?;
                let signature = STANDARD.encode(
                    signer.chain_update(format!("{id}.{seconds}.{body}")).finalize().into_bytes(),
                );
                let headers = vec![
                    ("webhook-id", id.to_owned()),
                    ("webhook-timestamp", seconds),
                    ("webhook-signature", format!("v1,{signature}")),
                ];
                post(&guard, url, body, headers).await
            }
        }
    };
    let sent = tokio::time::timeout(SEND_TIMEOUT, sending)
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

async fn public_url(service: &Service) -> Result<String> {
    link(&mut service.store.read().await?, "").await
}

async fn post(
    guard: &Guard,
    url: &str,
    body: String,
    headers: Vec<(&'static str, String)>,
) -> std::result::Result<Receipt, String> {
    let headers = headers.into_iter().chain([("content-type", "application/json".to_owned())]);
    let headers: HeaderMap = headers
        .filter_map(|(name, value)| Some((HeaderName::from_static(name), value.try_into().ok()?)))
        .collect();
    let response = guard
        .send(Method::POST, &suite::parse_url(url)?, headers, Some(body.into_bytes()))
        .await
        .map_err(|error| error.to_string())?;
    response
        .status()
        .is_success()
        .then(Receipt::default)
        .ok_or_else(|| format!("The destination answered HTTP {}", response.status()))
}
