//! A session's log level, subscriptions and roots.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::json;

use super::lifetime::may_give_roots;
use super::operations::{Session, describe, find_open};
use super::state::Held;
use crate::auth::access::Edit;
use crate::json_types::Shaped;
use crate::sessions::called::refusal;
use crate::{Access, Code, Error, Result, lock};

const MAX_ITEMS: usize = 100;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "SessionLogLevel")]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

/// Each field that is given replaces its old value.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionSettings {
    pub id: String,
    pub log_level: Option<LogLevel>,
    /// The URIs of the resources whose updates to follow, at most 100.
    pub subscriptions: Option<Vec<String>>,
    /// Paths or `file://` URIs, at most 100.
    pub roots: Option<Vec<String>>,
}

pub async fn put(
    access: Access<Edit>,
    SessionSettings { id, log_level, subscriptions, roots }: SessionSettings,
) -> Result<Shaped<Session>> {
    let held = find_open(&access, &id)?;
    if subscriptions.iter().chain(&roots).any(|list| list.len() > MAX_ITEMS) {
        let message =
            format!("A session can have at most {MAX_ITEMS} subscriptions, and as many roots");
        return Err(Error::new(Code::Invalid, message));
    }
    if roots.is_some() && !may_give_roots(&access, &held.live.context().job) {
        return Err(Error::new(
            Code::Forbidden,
            "Only an operator may give roots to this connector",
        )
        .fix("Ask the operator to add `roots` to it."));
    }
    if let Some(level) = log_level.map(json::word_for) {
        held.live.set_log_level(&level).await.map_err(|step| refusal(&step))?;
        *lock(&held.log_level) = Some(level);
    }
    if let Some(wanted) = subscriptions {
        subscribe(&held, &wanted).await?;
    }
    if let Some(roots) = roots {
        held.conversation.set_roots(roots);
        held.live.announce_new_roots();
    }
    Ok(describe(&held, &[]))
}

/// One at a time, so that the list is true even if the server refuses one.
async fn subscribe(held: &Held, wanted: &[String]) -> Result<()> {
    let before = held.subscriptions.borrow().clone();
    for uri in before.iter().chain(wanted) {
        let is_wanted = wanted.contains(uri);
        if held.subscriptions.borrow().contains(uri) == is_wanted {
            continue;
        }
        held.live.set_subscribed(uri, is_wanted).await.map_err(|step| refusal(&step))?;
        held.subscriptions.send_modify(|uris| match is_wanted {
            true => uris.push(uri.clone()),
            false => uris.retain(|other| other != uri),
        });
    }
    Ok(())
}
