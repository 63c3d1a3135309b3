//! Alerts as signed JSON, in the Standard Webhooks format.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};

use super::channel_type::{ChannelType, Configured, Outgoing, Receipt, invalid};
use super::http::{host_of, post};
use crate::Time;
use crate::ids::random_bytes;

const SECRET_PREFIX: &str = "whsec_";
const MIN_KEY_BYTES: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    url: String,
    secret: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Webhook {
    url: String,
    key: Vec<u8>,
}

impl ChannelType for Webhook {
    type Settings = Settings;

    fn configure(settings: Settings, previous: Option<Self>) -> crate::Result<Configured<Self>> {
        let Settings { url, secret } = settings;
        let mut generated_secret = None;
        let key = match (secret, previous) {
            (Some(secret), _) => decode_secret(&secret)?,
            (None, Some(previous)) => previous.key,
            (None, None) => {
                let key = random_bytes().to_vec();
                generated_secret = Some(format!("{SECRET_PREFIX}{}", STANDARD.encode(&key)));
                key
            }
        };
        Ok(Configured { host: host_of(&url)?, channel: Self { url, key }, generated_secret })
    }

    async fn send(&self, alert: &Outgoing<'_>) -> Result<Receipt, String> {
        let id = alert.id;
        let body = alert.content.json.to_string();
        let seconds = (Time::now().0 / 1000).to_string();
        let signer =
            Hmac::<sha2::Sha256>::new_from_slice(&self.key).map_err(|error| error.to_string())?;
        let signature = signer.chain_update(format!("{id}.{seconds}.{body}")).finalize();
        let headers = vec![
            ("webhook-id", id.to_owned()),
            ("webhook-timestamp", seconds),
            ("webhook-signature", format!("v1,{}", STANDARD.encode(signature.into_bytes()))),
        ];
        post(&alert.guard, &self.url, body, headers).await
    }
}

fn decode_secret(secret: &str) -> crate::Result<Vec<u8>> {
    let key = STANDARD.decode(secret.trim().trim_start_matches(SECRET_PREFIX)).ok();
    key.filter(|key| key.len() >= MIN_KEY_BYTES).ok_or_else(|| {
        invalid(
            "`secret` is not a valid signing secret",
            "Write `whsec_` and 16 bytes or more in base64, or leave it out to generate one.",
        )
    })
}
