//! The types of alert channel. To add one, implement [`ChannelType`] in a new file and list it
//! here.

use schemars::JsonSchema;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolvouch_store::Sql;
use toolvouch_store::sealed::{Kind as Sealed, Slot};

use super::channel_type::{ChannelType, Configured, Outgoing, Receipt, invalid_settings};
use crate::{Caller, Result};

macro_rules! channel_types {
    ($($name:ident($channel:ty),)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[schemars(rename = "ChannelType")]
        pub enum Kind {
            $($name,)*
        }

        /// Where a channel sends its alerts.
        #[derive(Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Destination {
            $($name($channel),)*
        }

        impl Destination {
            pub(super) fn configure(
                kind: Kind,
                settings: Value,
                previous: Option<Self>,
            ) -> Result<Configured<Self>> {
                match kind {
                    $(Kind::$name => {
                        let previous = match previous {
                            Some(Self::$name(previous)) => Some(previous),
                            _ => None,
                        };
                        let settings =
                            serde_json::from_value(settings).map_err(|_| invalid_settings())?;
                        let Configured { channel, host, generated_secret } =
                            <$channel>::configure(settings, previous)?;
                        Ok(Configured { channel: Self::$name(channel), host, generated_secret })
                    })*
                }
            }

            pub async fn send(&self, alert: &Outgoing<'_>) -> std::result::Result<Receipt, String> {
                match self {
                    $(Self::$name(channel) => channel.send(alert).await,)*
                }
            }

            pub fn set_recipients(&mut self, addresses: Vec<String>) -> bool {
                match self {
                    $(Self::$name(channel) => channel.set_recipients(addresses),)*
                }
            }
        }
    };
}

channel_types! {
    Webhook(super::webhook::Webhook),
    Slack(super::slack::Slack),
    Email(super::email::Email),
}

pub(crate) async fn destination_of(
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
