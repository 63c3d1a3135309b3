//! Matrix's client-server API. What is newer is decided by the room's own order, so no clock
//! matters.

use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_net::Method;

use super::client::{ChatClient, ChatError, Limits, Request, required_field};
use super::message::{MAX_PAGES, Outgoing, Reply};
use super::request_template::RequestTemplate;
use crate::job::Job;

pub struct Room {
    line: ChatClient,
    room: Request,
    sent: String,
}

impl Room {
    pub async fn send(
        server: &RequestTemplate,
        job: &Job,
        message: &Outgoing<'_>,
        limits: Limits,
    ) -> Result<Self, ChatError> {
        let api = server.fill(message.values)?.below(&["_matrix", "client", "v3"]);
        let line = ChatClient::to(&api.url, job).await?;
        let mut id = message.chat_id.to_owned();
        if id.starts_with('#') {
            id = required_field(
                &line.json(&api.below(&["directory", "room", &id]), limits).await?,
                "room_id",
            )?;
        }
        let room = api.below(&["rooms", &id]);
        let request = room
            .below(&["send", "m.room.message", &uuid::Uuid::new_v4().to_string()])
            .carrying(Method::PUT, &json!({ "msgtype": "m.text", "body": message.text }));
        let sent = required_field(&line.json(&request, limits).await?, "event_id")?;
        Ok(Self { line, room, sent })
    }

    /// Reads backwards to our message. Until that is found, nothing is known to be newer.
    pub async fn replies(&self, limits: Limits) -> Result<Vec<Reply>, ChatError> {
        let mut newer = Vec::new();
        let mut from = None::<String>;
        for _ in 0..MAX_PAGES {
            let query = [("dir", "b"), ("limit", "50")]
                .into_iter()
                .chain(from.as_deref().map(|from| ("from", from)));
            let page =
                self.line.json(&self.room.below(&["messages"]).asking(query), limits).await?;
            for event in items(&page["chunk"]) {
                if event["event_id"] == self.sent {
                    return replies_among(&newer, event);
                }
                newer.push(event.clone());
            }
            from = page["end"].as_str().map(str::to_owned);
            if from.is_none() {
                break;
            }
        }
        let fix = "Use a quiet room, whose history the account in `chat` may read.";
        Err(ChatError {
            may_pass: true,
            ..ChatError::failed("The sent message is not among the room's latest messages", fix)
        })
    }
}

fn replies_among(newest_first: &[Value], ours: &Value) -> Result<Vec<Reply>, ChatError> {
    let replies: Vec<_> =
        newest_first.iter().rev().filter_map(|event| reply(event, ours)).collect();
    if replies.is_empty() && newest_first.iter().any(|event| event["type"] == "m.room.encrypted") {
        let error = ChatError::ours(
            "The reply is encrypted, so it cannot be read",
            "Use a room with no encryption.",
        );
        return Err(ChatError { may_pass: true, ..error });
    }
    Ok(replies)
}

fn reply(event: &Value, ours: &Value) -> Option<Reply> {
    let content = &event["content"];
    let body = content["body"].as_str().filter(|_| event["type"] == "m.room.message")?;
    // A reply may start by quoting our message, which proves nothing.
    let quotes = content["m.relates_to"].get("m.in_reply_to").is_some();
    let lines: Vec<_> = body.lines().skip_while(|line| quotes && line.starts_with("> ")).collect();
    Some(Reply { text: lines.join("\n"), may_be_ours: event["sender"] == ours["sender"] })
}
