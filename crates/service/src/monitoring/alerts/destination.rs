//! Where a channel sends its alerts.

use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use toolvouch_store::Sql;
use toolvouch_store::sealed::{Kind as Sealed, Slot};

use super::email::Smtp;
use crate::{Caller, Result};

/// It is stored sealed.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Destination {
    Webhook { url: String, key: Vec<u8> },
    Slack { url: String },
    Email { smtp: Smtp, from: String, to: Vec<String> },
}

pub(super) async fn destination_of(
    caller: &Caller,
    sql: &mut Sql,
    name: &str,
) -> Result<Option<Destination>> {
    let sealed = sql
        .unseal(
            caller.service.keys()?,
            Slot { workspace: &caller.workspace, kind: Sealed::AlertChannel, name },
        )
        .await?;
    Ok(sealed.map(|sealed| serde_json::from_str(sealed.expose_secret())).transpose()?)
}
