//! Any chat with an HTTP API. It is read once before the message is sent, so that old messages are
//! known.

use std::collections::HashMap;

use serde_json::Value;
use toolvouch_core::json;
use toolvouch_core::suite::placeholders::Values;
use toolvouch_core::suite::{HttpChat, Selector};

use super::client::{ChatClient, ChatError, Limits};
use super::message::{Outgoing, Reply};
use super::request_template::RequestTemplate;
use crate::job::Job;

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
    line: ChatClient,
    read: &'a RequestTemplate,
    paths: &'a HttpChat,
    values: Values,
    text: String,
    /// The messages that existed before the sent one, in the chat's order.
    old: Vec<Key>,
    sent: Option<Key>,
}

impl<'a> Thread<'a> {
    pub async fn send(
        send: &RequestTemplate,
        read: &'a RequestTemplate,
        paths: &'a HttpChat,
        job: &Job,
        message: &Outgoing<'_>,
        limits: Limits,
    ) -> Result<Self, ChatError> {
        let mut values = message.values.clone();
        values.extend([
            ("chat_id".to_owned(), message.chat_id.into()),
            ("text".to_owned(), message.text.into()),
        ]);
        let request = send.fill(&values)?;
        let sender = ChatClient::to(&send.base, job).await?;
        let line = ChatClient::to(&read.base, job).await?;
        let text = message.text.to_owned();
        let mut thread = Self { line, read, paths, values, text, old: Vec::new(), sent: None };
        thread.old = thread.list(limits).await?.into_iter().map(|message| message.key).collect();
        let answer =
            json::parse(sender.text(&request, limits).await?.as_bytes()).unwrap_or_default();
        thread.sent = field(&answer, &paths.send.id, "id").map(Key::Id);
        Ok(thread)
    }

    pub async fn replies(&self, limits: Limits) -> Result<Vec<Reply>, ChatError> {
        let listed = self.list(limits).await?;
        let Some(old) = still_listed(&self.old, &listed, &self.text) else {
            let unclear = ChatError::ours(
                "The chat's messages have no ids and repeat each other, so new ones cannot be distinguished from old ones",
                "Put `{{uuid}}` in `send` and `echo`, or set `read.id`.",
            );
            return Err(ChatError { may_pass: true, ..unclear });
        };
        Ok(replies_among(listed, old, self.sent.as_ref(), &self.text))
    }

    async fn list(&self, limits: Limits) -> Result<Vec<Message>, ChatError> {
        let body = self.line.text(&self.read.fill(&self.values)?, limits).await?;
        let unusable =
            |message: &str, fix: &str| ChatError::failed(message, fix).quoting(body.clone());
        let listed = list_in(&body, self.paths.messages.as_ref()).ok_or_else(|| {
            unusable(
                "The chat's answer contains no list of messages",
                "Set `read.messages` to the JSONPath of the list.",
            )
        })?;
        let messages = listed.iter().filter_map(|message| {
            let text = message
                .as_str()
                .map(str::to_owned)
                .or_else(|| field(message, &self.paths.text, "text"))?;
            let key = field(message, &self.paths.read.id, "id")
                .map_or_else(|| Key::Text(text.clone()), Key::Id);
            Some(Message { key, text })
        });
        let messages: Vec<_> = messages.collect();
        if messages.is_empty() && !listed.is_empty() {
            let fix = "Set `read.messages` to the JSONPath of the list, and `read.text` to that of one message's text.";
            return Err(unusable("No message in the chat's answer has any text", fix));
        }
        Ok(messages)
    }
}

fn list_in(body: &str, path: Option<&Selector>) -> Option<Vec<Value>> {
    let lines = || {
        body.lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| json::parse(line.as_bytes()).ok())
    };
    let whole = json::parse(body.as_bytes()).ok().or_else(|| lines().collect())?;
    match (path.map_or(Some(whole.clone()), |path| path.apply(&whole))?, path) {
        (Value::Array(messages), _) => Some(messages),
        // JSON lines, with one line.
        (message @ Value::Object(_), None) => Some(vec![message]),
        _ => None,
    }
}

fn field(value: &Value, path: &Option<Selector>, default: &str) -> Option<String> {
    let found =
        path.as_ref().map_or_else(|| value.get(default).cloned(), |path| path.apply(value))?;
    (!found.is_null()).then(|| json::to_text(&found))
}

/// The old messages that may still be in the list, or `None` if it can be read in two ways. A list
/// of fixed length drops its oldest, at either end, and a new message may repeat the text of one
/// that is gone.
fn still_listed<'k>(old: &'k [Key], listed: &[Message], text: &str) -> Option<&'k [Key]> {
    if old.iter().any(|key| matches!(key, Key::Id(_))) {
        return Some(old);
    }
    let are =
        |messages: &[Message], keys: &[Key]| messages.iter().map(|message| &message.key).eq(keys);
    let has_ours =
        |messages: &[Message]| messages.iter().any(|message| message.text.contains(text.trim()));
    if are(listed, old) && has_ours(listed) {
        return None;
    }
    for count in (1..=old.len().min(listed.len())).rev() {
        let last = &old[old.len() - count..];
        let (stored, appended) = listed.split_at(count);
        let is_oldest_first = are(stored, last) && has_ours(appended);
        let first = &old[..count];
        let (prepended, stored) = listed.split_at(listed.len() - count);
        let is_newest_first = are(stored, first) && has_ours(prepended);
        match (is_oldest_first, is_newest_first) {
            (true, true) => return (first == last).then_some(first),
            (true, false) => return Some(last),
            (false, true) => return Some(first),
            (false, false) => {}
        }
    }
    Some(old)
}

fn replies_among(
    listed: Vec<Message>,
    before: &[Key],
    sent: Option<&Key>,
    text: &str,
) -> Vec<Reply> {
    let mut old: HashMap<&Key, usize> = HashMap::new();
    before.iter().for_each(|key| *old.entry(key).or_default() += 1);
    let ours = listed.iter().position(|message| Some(&message.key) == sent);
    let an_old_one = listed
        .iter()
        .position(|message| matches!(message.key, Key::Id(_)) && old.contains_key(&message.key));
    // The list may be in either order. Messages on the same side as the old ones came before the
    // sent one.
    let is_before =
        |at: usize| ours.zip(an_old_one).is_some_and(|(ours, old)| (at < ours) == (old < ours));
    let mut is_ours_unseen = ours.is_none();
    let mut replies = Vec::new();
    for (at, message) in listed.into_iter().enumerate() {
        match old.get_mut(&message.key) {
            Some(_) if matches!(message.key, Key::Id(_)) => {}
            Some(times @ 1..) => *times -= 1,
            _ if Some(at) == ours || is_before(at) => {}
            _ => {
                let may_be_ours =
                    message.text.contains(text.trim()) && std::mem::take(&mut is_ours_unseen);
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
        let old: Vec<_> = before.iter().map(|written| message(written).key).collect();
        let listed: Vec<_> = after.iter().map(message).collect();
        let old = still_listed(&old, &listed, "ping").unwrap();
        let found = replies_among(listed, old, Some(&Key::Id("9".into())), "ping");
        found.into_iter().filter(|reply| !reply.may_be_ours).map(|reply| reply.text).collect()
    }

    #[test]
    fn only_what_came_after_our_message_is_a_reply() {
        assert_eq!(replies(&["1:old"], &["1:old", "2:between", "9:ping", "3:new"]), ["new"]);
        assert_eq!(replies(&["1:old"], &["3:new", "9:ping", "2:between", "1:old"]), ["new"]);
        assert_eq!(replies(&["pong"], &["pong", "me said ping"]), [""; 0]);
        assert_eq!(replies(&["pong"], &["pong", "ping", "pong", "ping"]), ["pong", "ping"]);
    }

    #[test]
    fn a_list_of_fixed_length_can_drop_an_old_echo_and_gain_a_new_one() {
        assert_eq!(replies(&["pong", "a", "b", "c"], &["b", "c", "ping", "pong"]), ["pong"]);
        assert_eq!(replies(&["c", "b", "a", "pong"], &["pong", "ping", "c", "b"]), ["pong"]);
        assert_eq!(
            replies(&["ping", "pong", "ping", "pong"], &["pong", "ping", "pong", "ping"]),
            [""; 0]
        );
        assert_eq!(replies(&["a", "pong", "b"], &["a", "pong", "ping"]), [""; 0]);
    }
}
