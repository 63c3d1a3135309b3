//! Any chat with an HTTP API. It is read once before the message is sent, so that old messages are known.

use std::collections::HashMap;

use serde_json::Value;
use toolvouch_core::json;
use toolvouch_core::placeholders::Values;
use toolvouch_core::suite::{HttpChat, Selector};

use super::line::Line;
use super::{Limits, Outgoing, Pattern, Reply, Trouble};
use crate::Job;

/// With no id it goes by its text, since any other field, such as an age, may change between reads.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Id(String),
    Text(String),
}

struct Message {
    key: Key,
    text: String,
}

pub struct Thread<'a> {
    line: Line,
    read: &'a Pattern,
    paths: &'a HttpChat,
    values: Values,
    text: String,
    /// How often each was there before ours.
    old: HashMap<Key, usize>,
    sent: Option<Key>,
}

impl<'a> Thread<'a> {
    pub async fn send(
        send: &Pattern,
        read: &'a Pattern,
        paths: &'a HttpChat,
        job: &Job,
        message: &Outgoing<'_>,
        limits: Limits,
    ) -> Result<Self, Trouble> {
        let mut values = message.values.clone();
        values.extend([
            ("chat_id".to_owned(), message.chat_id.into()),
            ("text".to_owned(), message.text.into()),
        ]);
        let (request, sender) = (send.fill(&values)?, Line::to(&send.base, job).await?);
        let (line, text) = (Line::to(&read.base, job).await?, message.text.to_owned());
        let mut thread = Self { line, read, paths, values, text, old: HashMap::new(), sent: None };
        for message in thread.list(limits).await? {
            *thread.old.entry(message.key).or_default() += 1;
        }
        let answer = json::parse(sender.text(&request, limits).await?.as_bytes()).unwrap_or_default();
        thread.sent = field(&answer, &paths.send.id, "id").map(Key::Id);
        Ok(thread)
    }

    pub async fn replies(&self, limits: Limits) -> Result<Vec<Reply>, Trouble> {
        Ok(replies_among(self.list(limits).await?, self.old.clone(), self.sent.as_ref(), &self.text))
    }

    async fn list(&self, limits: Limits) -> Result<Vec<Message>, Trouble> {
        let body = self.line.text(&self.read.fill(&self.values)?, limits).await?;
        let unusable = |message: &str, fix: &str| Trouble::failed(message, fix).quoting(body.clone());
        let listed = list_in(&body, self.paths.messages.as_ref()).ok_or_else(|| {
            unusable(
                "The chat's answer holds no list of messages",
                "Set `read.messages` to the JSONPath of the list.",
            )
        })?;
        let messages = listed.iter().filter_map(|message| {
            let text =
                message.as_str().map(str::to_owned).or_else(|| field(message, &self.paths.text, "text"))?;
            let key =
                field(message, &self.paths.read.id, "id").map_or_else(|| Key::Text(text.clone()), Key::Id);
            Some(Message { key, text })
        });
        let messages: Vec<_> = messages.collect();
        if messages.is_empty() && !listed.is_empty() {
            let fix = "Set `read.messages` to the JSONPath of the list, and `read.text` to that of one message's text.";
            return Err(unusable("No message in the chat's answer has a text", fix));
        }
        Ok(messages)
    }
}

fn list_in(body: &str, path: Option<&Selector>) -> Option<Vec<Value>> {
    let lines =
        || body.lines().filter(|line| !line.trim().is_empty()).map(|line| json::parse(line.as_bytes()).ok());
    let whole = json::parse(body.as_bytes()).ok().or_else(|| lines().collect())?;
    match (path.map_or(Some(whole.clone()), |path| path.apply(&whole))?, path) {
        (Value::Array(messages), _) => Some(messages),
        // JSON lines, with one line.
        (message @ Value::Object(_), None) => Some(vec![message]),
        _ => None,
    }
}

fn field(value: &Value, path: &Option<Selector>, default: &str) -> Option<String> {
    let found = path.as_ref().map_or_else(|| value.get(default).cloned(), |path| path.apply(value))?;
    (!found.is_null()).then(|| json::to_text(&found))
}

fn replies_among(
    listed: Vec<Message>,
    mut old: HashMap<Key, usize>,
    sent: Option<&Key>,
    text: &str,
) -> Vec<Reply> {
    let ours = listed.iter().position(|message| Some(&message.key) == sent);
    let an_old_one =
        listed.iter().position(|message| matches!(message.key, Key::Id(_)) && old.contains_key(&message.key));
    // The list may run either way. What lies on the side of the old messages came before ours.
    let is_before = |at: usize| ours.zip(an_old_one).is_some_and(|(ours, old)| (at < ours) == (old < ours));
    let mut is_ours_unseen = ours.is_none();
    let mut replies = Vec::new();
    for (at, message) in listed.into_iter().enumerate() {
        match old.get_mut(&message.key) {
            Some(_) if matches!(message.key, Key::Id(_)) => {}
            Some(times @ 1..) => *times -= 1,
            _ if Some(at) == ours || is_before(at) => {}
            _ => {
                let may_be_ours = message.text.contains(text.trim()) && std::mem::take(&mut is_ours_unseen);
                replies.push(Reply { text: message.text, may_be_ours });
            }
        }
    }
    replies
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each message is `id:text`, or a text alone. Ours says `ping`, and has the id `9` if any has.
    fn replies(before: &[&str], after: &[&str]) -> Vec<String> {
        let message = |written: &&str| match written.split_once(':') {
            Some((id, text)) => Message { key: Key::Id(id.into()), text: text.into() },
            None => Message { key: Key::Text(written.to_string()), text: written.to_string() },
        };
        let old = before.iter().map(|written| (message(written).key, 1)).collect();
        let found =
            replies_among(after.iter().map(message).collect(), old, Some(&Key::Id("9".into())), "ping");
        found.into_iter().filter(|reply| !reply.may_be_ours).map(|reply| reply.text).collect()
    }

    #[test]
    fn only_what_came_after_our_message_is_a_reply() {
        assert_eq!(replies(&["1:old"], &["1:old", "2:between", "9:ping", "3:new"]), ["new"]);
        assert_eq!(replies(&["1:old"], &["3:new", "9:ping", "2:between", "1:old"]), ["new"]);
        assert_eq!(replies(&["pong"], &["pong", "me said ping"]), [""; 0]);
        assert_eq!(replies(&["pong"], &["pong", "ping", "pong", "ping"]), ["pong", "ping"]);
    }
}
