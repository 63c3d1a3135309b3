//! Reads a connector's `chat`.

use super::keys::{self, CHAT_METHODS, CHAT_TYPES};
use super::placeholders;
use super::reader::Reader;
use super::section::Section;
use super::selector::Selector;
use super::source::read_headers;
use super::template::Template;
use crate::credentials::is_secret_setting;
use crate::document::{Entry, Node};
use crate::words;

const SLACK_API: &str = "https://slack.com/api";
const PLACEHOLDERS: [&str; 4] = ["chat_id", "text", placeholders::UUID, placeholders::TIMESTAMP];

/// It has no `Debug`, since its settings may hold literal secrets.
#[derive(Clone)]
pub struct Chat {
    pub kind: ChatKind,
    pub token: Option<Template>,
    pub headers: Vec<(String, Template)>,
}

#[derive(Clone)]
pub enum ChatKind {
    Matrix(Template),
    Slack(Template),
    Http(Box<HttpChat>),
}

#[derive(Clone)]
pub struct HttpChat {
    pub send: ChatRequest,
    pub read: ChatRequest,
    pub messages: Option<Selector>,
    pub text: Option<Selector>,
}

#[derive(Clone)]
pub struct ChatRequest {
    pub method: &'static str,
    pub url: Template,
    pub headers: Vec<(String, Template)>,
    pub body: Option<Template>,
    /// The body was written as a value, so it is JSON text.
    pub is_json: bool,
    pub id: Option<Selector>,
}

impl Chat {
    /// Every setting that can hold a variable.
    pub fn templates(&self) -> Vec<&Template> {
        let own = match &self.kind {
            ChatKind::Matrix(url) | ChatKind::Slack(url) => vec![url],
            ChatKind::Http(http) => http.send.templates().chain(http.read.templates()).collect(),
        };
        self.shared_templates().chain(own).collect()
    }

    /// Those that go with every request.
    pub fn shared_templates(&self) -> impl Iterator<Item = &Template> {
        self.headers.iter().map(|(_, value)| value).chain(&self.token)
    }
}

impl ChatRequest {
    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.headers.iter().map(|(_, value)| value).chain([&self.url]).chain(&self.body)
    }
}

pub fn read(reader: &mut Reader<'_>, entry: &Entry) -> Option<Chat> {
    let node = &entry.value;
    conceal_credentials(reader, node);
    reader.section(node, &keys::CHAT);
    reader.require(entry, &["type"]);
    let token = reader.value(node.entry("token"), Template::parse);
    let headers = read_headers(reader, node);
    let name = CHAT_TYPES[reader.one_of(node.entry("type")?, node.get("type")?, CHAT_TYPES)?];
    let (needed, stray): (&[&str], &[&str]) = match name {
        "matrix" => (&["url", "token"], &["send", "read"]),
        "slack" => (&["token"], &["send", "read"]),
        _ => (&["send", "read"], &["url"]),
    };
    reader.require(entry, needed);
    for stray in stray.iter().filter_map(|key| node.entry(key)) {
        let message = format!("`{}` has no effect for a chat of the type `{name}`", stray.key);
        reader.problem(&stray.key_span, message, "Remove it.");
    }
    let url = reader.value(node.entry("url"), parse_url);
    let kind = match name {
        "matrix" => ChatKind::Matrix(url?),
        "slack" => ChatKind::Slack(url.unwrap_or(Template::literal(SLACK_API))),
        _ => ChatKind::Http(Box::new(read_http(reader, node.entry("send")?, node.entry("read")?)?)),
    };
    Some(Chat { kind, token, headers })
}

fn read_http(reader: &mut Reader<'_>, sending: &Entry, reading: &Entry) -> Option<HttpChat> {
    let send = read_request(reader, sending, &keys::CHAT_SEND, "POST");
    let read = read_request(reader, reading, &keys::CHAT_READ, "GET");
    let [messages, text] =
        ["messages", "text"].map(|key| reader.value(reading.value.entry(key), Selector::parse));
    let has_text = |template: &Template| {
        placeholders::find(&template.unfilled()).any(|(_, name)| name == "text")
    };
    if send.as_ref().is_some_and(|send| !send.templates().any(has_text)) {
        let fix = "Put {{text}} where the message goes, as in `body: { text: \"{{text}}\" }`.";
        reader.problem(&sending.key_span, "`send` does not send the message", fix);
    }
    Some(HttpChat { send: send?, read: read?, messages, text })
}

fn read_request(
    reader: &mut Reader<'_>,
    entry: &Entry,
    section: &Section,
    method: &'static str,
) -> Option<ChatRequest> {
    let node = &entry.value;
    reader.section(node, section);
    reader.require(entry, &["url"]);
    let given =
        node.entry("method").and_then(|entry| reader.one_of(entry, &entry.value, CHAT_METHODS));
    let value = node.get("body").filter(|body| body.entries().is_some() || body.items().is_some());
    let body = match value {
        Some(value) => Template::parse(&value.to_json().to_string())
            .map_err(|fix| reader.problem(&value.span, "Invalid value for `body`", fix))
            .ok(),
        None => reader.value(node.entry("body"), Template::parse),
    };
    let request = ChatRequest {
        method: given.map_or(method, |position| CHAT_METHODS[position]),
        headers: read_headers(reader, node),
        body,
        is_json: value.is_some(),
        id: reader.value(node.entry("id"), Selector::parse),
        url: reader.value(node.entry("url"), parse_url)?,
    };
    for text in request.templates().map(Template::unfilled) {
        for (_, name) in placeholders::find(&text).filter(|(_, name)| !PLACEHOLDERS.contains(name))
        {
            let message = format!("`{}` has the unknown placeholder `{name}`", entry.key);
            reader.problem(&entry.key_span, message, words::suggest(name, PLACEHOLDERS));
        }
    }
    Some(request)
}

fn parse_url(text: &str) -> Result<Template, String> {
    let url = Template::parse(text.trim())?;
    url.as_literal().map(super::http::parse_url).transpose()?;
    Ok(url)
}

fn conceal_credentials(reader: &mut Reader<'_>, node: &Node) {
    for entry in
        node.entries().unwrap_or_default().iter().filter(|entry| is_secret_setting(&entry.key))
    {
        reader.conceal(&entry.value);
    }
    node.children().for_each(|child| conceal_credentials(reader, child));
}
