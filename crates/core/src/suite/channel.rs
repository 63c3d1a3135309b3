//! Reads `fixtures.channel`.

use std::time::Duration;

use super::fixtures::keys;
use super::placeholders;
use super::reader::{Reader, parse_duration};
use crate::credentials::find_keys;
use crate::document::Entry;
use crate::words;

const PLACEHOLDERS: [&str; 2] = [placeholders::UUID, placeholders::TIMESTAMP];
const DEFAULT_MESSAGE: &str = "ping";
const DEFAULT_WITHIN: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Channel {
    pub chat_id: String,
    pub send: String,
    pub echo: String,
    pub within: Duration,
}

pub fn read(reader: &mut Reader<'_>, entry: &Entry) -> Option<Channel> {
    let node = &entry.value;
    reader.section(node, &keys::CHANNEL);
    reader.require(entry, &["chat_id", "echo"]);
    let [chat_id, send, echo] =
        ["chat_id", "send", "echo"].map(|key| read_text(reader, node.entry(key)));
    let within = reader.value(node.entry("within"), parse_duration).unwrap_or(DEFAULT_WITHIN);
    Some(Channel {
        chat_id: chat_id?,
        send: send.unwrap_or(DEFAULT_MESSAGE.to_owned()),
        echo: echo?,
        within,
    })
}

fn read_text(reader: &mut Reader<'_>, entry: Option<&Entry>) -> Option<String> {
    let text = reader.filled_text(entry)?;
    let entry = entry?;
    if !find_keys(text.as_bytes()).is_empty() {
        reader.conceal(&entry.value);
        let fix =
            "Fixtures end up in reports. Give the credential to the connector through `chat`.";
        reader.problem(&entry.key_span, format!("`{}` contains a credential", entry.key), fix);
    } else if entry.key == "chat_id" && text.contains("${") {
        let fix = "Write the value itself: variables are not expanded in fixtures.";
        reader.problem(&entry.value.span, "`chat_id` contains a variable", fix);
    } else if entry.key != "chat_id" {
        for (_, name) in placeholders::find(&text).filter(|(_, name)| !PLACEHOLDERS.contains(name))
        {
            let message = format!("`{}` has the unknown placeholder `{name}`", entry.key);
            reader.problem(&entry.value.span, message, words::suggest(name, PLACEHOLDERS));
        }
    }
    Some(text)
}
