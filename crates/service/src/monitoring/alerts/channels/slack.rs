//! Alerts through a Slack incoming webhook.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::channel_type::{ChannelType, Configured, Outgoing, Receipt};
use super::http::{host_of, post};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Slack {
    url: String,
}

impl ChannelType for Slack {
    type Settings = Self;

    fn configure(channel: Self, _: Option<Self>) -> crate::Result<Configured<Self>> {
        Ok(Configured { host: host_of(&channel.url)?, channel, generated_secret: None })
    }

    async fn send(&self, alert: &Outgoing<'_>) -> Result<Receipt, String> {
        // Slack reads `<!channel>` and `<url|text>` as commands, and the text may come from a
        // server.
        let text = format!("{}\n{}", alert.content.title, alert.content.text)
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        let body = json!({ "text": text, "mrkdwn": false, "unfurl_links": false });
        post(&alert.guard, &self.url, body.to_string(), Vec::new()).await
    }
}
