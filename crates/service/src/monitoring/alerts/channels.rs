//! Alert channels. A channel's address and credentials can be written, but never read.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolvouch_core::suite;
use toolvouch_store::alerts as rows;
use toolvouch_store::sealed::{Kind as Sealed, Slot};

use super::delivery;
use super::destination::{Destination, destination_of};
use super::email::{self, Smtp};
use super::message::AlertContent;
use crate::auth::access::Manage;
use crate::ids::{new_id, random_bytes};
use crate::{Access, Code, Error, Nothing, Page, Result};

const MAX_CHANNELS: usize = 100;
const SECRET_PREFIX: &str = "whsec_";

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ChannelType")]
pub enum Kind {
    Webhook,
    Slack,
    Email,
}

#[derive(Serialize, JsonSchema)]
pub struct Channel {
    pub name: String,
    #[serde(rename = "type")]
    #[schemars(with = "Kind")]
    pub kind: String,
    /// Only the host, since the rest of a URL may be a credential.
    pub host: String,
    pub default: bool,
    pub muted: bool,
    /// A webhook's signing secret, only in the reply that generated it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl From<rows::Channel> for Channel {
    fn from(row: rows::Channel) -> Self {
        Self {
            name: row.name,
            kind: row.kind,
            host: row.destination,
            default: row.is_default == 1,
            muted: row.is_muted == 1,
            secret: None,
        }
    }
}

/// With no `type`, only `default` and `muted` change.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutChannel {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Option<Kind>,
    /// The URL of a webhook or of a Slack incoming webhook.
    pub url: Option<String>,
    /// A webhook's signing secret: `whsec_` and base64. Default: the current secret, or a new one.
    pub secret: Option<String>,
    pub smtp: Option<Smtp>,
    pub from: Option<String>,
    pub to: Option<Vec<String>>,
    /// Send alerts here for connectors and tools that name no channel.
    pub default: Option<bool>,
    pub muted: Option<bool>,
}

fn invalid(message: &str, fix: impl Into<String>) -> Error {
    Error::new(Code::Invalid, message).fix(fix)
}

pub async fn put(access: Access<Manage>, input: PutChannel) -> Result<Channel> {
    let PutChannel { name, kind, url, secret, smtp, from, to, default, muted } = input;
    if !toolvouch_core::suite::placeholders::is_name(&name) || name.len() > 64 {
        return Err(invalid(
            "Invalid alert channel name",
            "Use up to 64 letters, digits, `-` and `_`.",
        ));
    }
    let mut sql = access.change().await?;
    let all = sql.channels(&access.workspace, None).await?;
    let old = all.iter().find(|channel| channel.name == name);
    if old.is_none() && all.len() >= MAX_CHANNELS {
        return Err(invalid(
            &format!("This workspace has reached its limit of {MAX_CHANNELS} channels"),
            "Delete one.",
        ));
    }
    let host_of = |url: &str| {
        suite::parse_url(url)
            .map(|url| url.host_str().unwrap_or_default().to_owned())
            .map_err(|fix| invalid("`url` is not a valid URL", fix))
    };
    let mut generated = None;
    let new = match (kind, url, secret, smtp, from, to) {
        (None, None, None, None, None, None) if old.is_some() => None,
        (Some(Kind::Slack), Some(url), None, None, None, None) => {
            Some((host_of(&url)?, Destination::Slack { url }))
        }
        (Some(Kind::Webhook), Some(url), secret, None, None, None) => {
            let key = match (secret, destination_of(&access, &mut sql, &name).await?) {
                (Some(secret), _) => STANDARD
                    .decode(secret.trim().trim_start_matches(SECRET_PREFIX))
                    .ok()
                    .filter(|key| key.len() >= 16)
                    .ok_or_else(|| {
                        invalid(
                            "`secret` is not a valid signing secret",
                            "Write `whsec_` and 16 bytes or more in base64, or leave it out to generate one.",
                        )
                    })?,
                (None, Some(Destination::Webhook { key, .. })) => key,
                (None, _) => generated.insert(random_bytes()).to_vec(),
            };
            Some((host_of(&url)?, Destination::Webhook { url, key }))
        }
        (Some(Kind::Email), None, None, Some(smtp), Some(from), Some(to)) => {
            email::check(&smtp, &from, &to).map_err(|cause| invalid(&cause, "Correct it."))?;
            Some((smtp.host.clone(), Destination::Email { smtp, from, to }))
        }
        _ => {
            return Err(invalid(
                "Invalid alert channel settings",
                "Give `type: webhook` or `slack` with `url`, or `type: email` with `smtp`, `from` and `to`.",
            ));
        }
    };
    if let Some((_, destination)) = &new {
        let slot = Slot { workspace: &access.workspace, kind: Sealed::AlertChannel, name: &name };
        sql.seal(access.service.keys()?, slot, &json!(destination).to_string(), None).await?;
    }
    let row = rows::Channel {
        workspace: access.workspace.clone(),
        kind: kind
            .map(toolvouch_core::json::word_for)
            .or(old.map(|old| old.kind.clone()))
            .unwrap_or_default(),
        destination: new
            .map(|(host, _)| host)
            .or(old.map(|old| old.destination.clone()))
            .unwrap_or_default(),
        is_default: default.map(i64::from).or(old.map(|old| old.is_default)).unwrap_or(0),
        is_muted: muted.map(i64::from).or(old.map(|old| old.is_muted)).unwrap_or(0),
        name,
    };
    sql.put_channel(row.clone()).await?;
    access.audit(&mut sql, "channel.put", &row.name, json!(Channel::from(row.clone()))).await?;
    sql.commit().await?;
    Ok(Channel {
        secret: generated.map(|key| format!("{SECRET_PREFIX}{}", STANDARD.encode(key))),
        ..row.into()
    })
}

pub async fn list(access: Access<Manage>, _: Nothing) -> Result<Page<Channel>> {
    Ok(Page {
        data: access
            .read()
            .await?
            .channels(&access.workspace, None)
            .await?
            .into_iter()
            .map(Into::into)
            .collect(),
        next_cursor: None,
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChannelName {
    pub name: String,
}

pub async fn delete(access: Access<Manage>, ChannelName { name }: ChannelName) -> Result<()> {
    let mut sql = access.change().await?;
    if !sql.delete_channel(&access.workspace, &name).await? {
        return Err(Error::not_found("alert channel", name));
    }
    access.audit(&mut sql, "channel.delete", &name, json!({})).await?;
    Ok(sql.commit().await?)
}

#[derive(Serialize, JsonSchema)]
pub struct ChannelTest {
    pub delivered: bool,
    pub error: Option<String>,
}

pub async fn test(
    access: Access<Manage>,
    ChannelName { name }: ChannelName,
) -> Result<ChannelTest> {
    let destination = destination_of(&access, &mut access.read().await?, &name)
        .await?
        .ok_or_else(|| Error::not_found("alert channel", &name))?;
    let _slot = access.service.admission.enter(&access.workspace).await?;
    let error = delivery::send(
        &access.service,
        &destination,
        &new_id(),
        &AlertContent::for_a_test(&name),
        &[],
    )
    .await
    .error;
    Ok(ChannelTest { delivered: error.is_none(), error })
}
