//! Slack's Web API. A reply counts in the channel, and in the thread under our message.

use serde_json::{Value, json};
use toolvouch_core::json::{items, to_text};
use toolvouch_net::Method;

use super::client::{ChatClient, ChatError, Limits, Request, required_field};
use super::message::{MAX_PAGES, Outgoing, Reply};
use super::request_template::RequestTemplate;
use crate::job::Job;

pub struct Channel {
    line: ChatClient,
    api: Request,
    id: String,
    /// A message's `ts` is both its id and its time.
    sent: String,
    sender: Value,
}

impl Channel {
    pub async fn send(
        api: &RequestTemplate,
        job: &Job,
        message: &Outgoing<'_>,
        limits: Limits,
    ) -> Result<Self, ChatError> {
        let api = api.fill(message.values)?;
        let api = if api.url.path() == "/" { api.below(&["api"]) } else { api };
        let line = ChatClient::to(&api.url, job).await?;
        let body = json!({ "channel": message.chat_id, "text": message.text });
        let request = api.below(&["chat.postMessage"]).carrying(Method::POST, &body);
        let answer = accepted("chat.postMessage", line.json(&request, limits).await?)?;
        // A channel's name will do for sending, but not for reading.
        let id = answer["channel"].as_str().unwrap_or(message.chat_id).to_owned();
        Ok(Self {
            line,
            api,
            id,
            sent: required_field(&answer, "ts")?,
            sender: sender(&answer["message"]).clone(),
        })
    }

    pub async fn replies(&self, limits: Limits) -> Result<Vec<Reply>, ChatError> {
        let since = [("oldest", self.sent.as_str()), ("inclusive", "true")];
        let mut messages = self.list("conversations.history", &since, limits).await?;
        let has_thread = |message: &Value| {
            message["ts"] == self.sent && message["reply_count"].as_u64() > Some(0)
        };
        if messages.iter().any(has_thread) {
            messages
                .extend(self.list("conversations.replies", &[("ts", &self.sent)], limits).await?);
        }
        let sent = time(&self.sent);
        messages.retain(|message| sent.is_some() && time(&to_text(&message["ts"])) > sent);
        messages.sort_by_key(|message| time(&to_text(&message["ts"])));
        let reply = |message: &Value| Reply {
            text: texts(message)
                .join("\n")
                .replace("&lt;", "<")
                .replace("&gt;", ">")
                .replace("&amp;", "&"),
            may_be_ours: !self.sender.is_null() && *sender(message) == self.sender,
        };
        Ok(messages.iter().map(reply).collect())
    }

    async fn list(
        &self,
        method: &str,
        arguments: &[(&str, &str)],
        limits: Limits,
    ) -> Result<Vec<Value>, ChatError> {
        let first =
            self.api.below(&[method]).asking([("channel", self.id.as_str()), ("limit", "200")]);
        let first = first.asking(arguments.iter().copied());
        let mut messages = Vec::new();
        let mut request = first.clone();
        for _ in 0..MAX_PAGES {
            let page = accepted(method, self.line.json(&request, limits).await?)?;
            messages.extend_from_slice(items(&page["messages"]));
            match page["response_metadata"]["next_cursor"].as_str() {
                None | Some("") => break,
                Some(cursor) => request = first.clone().asking([("cursor", cursor)]),
            }
        }
        Ok(messages)
    }
}

/// Slack refuses with HTTP 200 and `ok: false`.
fn accepted(method: &str, answer: Value) -> Result<Value, ChatError> {
    if answer["ok"] == true {
        return Ok(answer);
    }
    let error = answer["error"].as_str().unwrap_or_default();
    let may_pass =
        matches!(error, "internal_error" | "fatal_error" | "service_unavailable" | "ratelimited");
    let fix = match error {
        "invalid_auth" | "not_authed" | "token_revoked" | "token_expired" | "account_inactive" => {
            "Renew the `token` of `chat`."
        }
        "missing_scope" => {
            "Give the token `chat:write`, and the history scope for this kind of channel."
        }
        "not_in_channel" => "Invite the token's account to the channel.",
        "channel_not_found" | "is_archived" => {
            "Set `chat_id` to the id of an open channel that the token can see."
        }
        _ => "Look the error up in Slack's reference for this method.",
    };
    let error = ChatError::failed(format!("Slack refused `{method}`"), fix);
    Err(ChatError { may_pass, ..error.quoting(answer.to_string()) })
}

fn sender(message: &Value) -> &Value {
    message.get("user").unwrap_or(&message["bot_id"])
}

/// Seconds and microseconds, which together have more digits than a float keeps.
fn time(ts: &str) -> Option<(u64, u64)> {
    let (seconds, fraction) = ts.split_once('.').unwrap_or((ts, ""));
    Some((seconds.parse().ok()?, format!("{fraction:0<6}").parse().ok()?))
}

/// A bot's words may be in blocks or attachments alone.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(parts) => parts.iter().flat_map(texts).collect(),
        Value::Object(fields) => {
            let shown = ["text", "blocks", "attachments", "elements", "fields"];
            let mut all: Vec<_> =
                shown.iter().filter_map(|key| fields.get(*key)).flat_map(texts).collect();
            all.dedup();
            all
        }
        _ => Vec::new(),
    }
}
