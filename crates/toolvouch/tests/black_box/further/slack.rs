//! The mock follows Slack's reference for `chat.postMessage`, `conversations.history` and
//! `conversations.replies`.

use std::collections::HashMap;

use serde_json::{Value, json};
use toolvouch_testkit::site::{Request, Response, Site};

use super::{BRIEF, PATIENT, suite};
use crate::harness::Checked;

const TOKEN: &str = "the-mocks-slack-token";
/// Fewer than was asked for, which the reference allows.
const PAGE: usize = 2;

#[derive(Default)]
struct Slack {
    /// What follows each message that is posted.
    reactions: Vec<Value>,
    in_thread: Vec<Value>,
    /// The `Retry-After` of the next reads.
    limited: Vec<u32>,
    messages: Vec<Value>,
}

impl Slack {
    fn add(&mut self, mut message: Value) -> Value {
        message["ts"] = format!("1767225600.{:06}", self.messages.len()).into();
        self.messages.push(message.clone());
        message
    }

    fn answer(&mut self, request: &Request) -> Response {
        let refuse = |error: &str| {
            Response::json(
                &json!({ "ok": false, "error": error, "got": request.authorization.split(' ').nth(1) }),
            )
        };
        let query: HashMap<_, _> =
            url::form_urlencoded::parse(request.query.as_bytes()).into_owned().collect();
        let body: Value = request.body.parse().unwrap_or_default();
        if request.authorization != format!("Bearer {TOKEN}") {
            return refuse("invalid_auth");
        }
        if query.get("channel").map(String::as_str).or(body["channel"].as_str()) != Some("C1") {
            return refuse("channel_not_found");
        }
        if request.path == "/api/chat.postMessage" {
            let posted = self.add(
                json!({ "user": "U1", "text": body["text"], "reply_count": self.in_thread.len() }),
            );
            for mut reply in self.in_thread.clone() {
                reply["thread_ts"] = posted["ts"].clone();
                self.add(reply);
            }
            self.reactions.clone().into_iter().for_each(|message| drop(self.add(message)));
            return Response::json(
                &json!({ "ok": true, "channel": "C1", "ts": posted["ts"], "message": posted }),
            );
        }
        if let Some(seconds) = self.limited.pop() {
            return Response {
                status: 429,
                header: ("retry-after", seconds.to_string()),
                ..refuse("ratelimited")
            };
        }
        let all = self.messages.iter();
        let listed: Vec<_> = match request.path.as_str() {
            "/api/conversations.history" => {
                let oldest = query.get("oldest").map(String::as_str);
                let is_since = |ts| ts > oldest || ts == oldest && query.contains_key("inclusive");
                all.rev()
                    .filter(|message| {
                        message["thread_ts"].is_null() && is_since(message["ts"].as_str())
                    })
                    .collect()
            }
            "/api/conversations.replies" => all
                .filter(|message| {
                    message["ts"] == query["ts"] || message["thread_ts"] == query["ts"]
                })
                .collect(),
            _ => return refuse("unknown_method"),
        };
        let start =
            query.get("cursor").map_or(0, |cursor| cursor.trim_end_matches('=').parse().unwrap());
        let end = listed.len().min(start + PAGE);
        let has_more = start + PAGE < listed.len();
        let cursor = if has_more { format!("{end}=") } else { String::new() };
        Response::json(
            &json!({ "ok": true, "messages": listed[start..end], "has_more": has_more, "response_metadata": { "next_cursor": cursor } }),
        )
    }

    fn check(mut self, token: &str, chat_id: &str, within: &str) -> Checked {
        self.add(by_bot("an old pong & more"));
        let site = Site::new(move |request| self.answer(request));
        let channel =
            json!({ "chat_id": chat_id, "send": "say pong &", "echo": "pong &", "within": within });
        let chat = json!({ "type": "slack", "url": site.url(""), "token": token });
        suite(json!({ "chat": chat, "fixtures": { "channel": channel } })).check("")
    }
}

fn by_bot(text: &str) -> Value {
    json!({ "bot_id": "B1", "text": text.replace('&', "&amp;") })
}

#[test]
fn a_reply_is_found_on_a_later_page_in_a_thread_and_after_a_429() {
    let buried = ["pong & done", "a", "b", "c", "d"].map(by_bot).to_vec();
    Slack { reactions: buried, limited: vec![1], ..Slack::default() }
        .check(TOKEN, "C1", PATIENT)
        .passes();
    let in_blocks = json!({ "bot_id": "B1", "blocks": [{ "type": "section", "text": { "text": "pong &amp; done" } }] });
    Slack { in_thread: vec![by_bot("a"), by_bot("b"), in_blocks], ..Slack::default() }
        .check(TOKEN, "C1", PATIENT)
        .passes();
}

#[test]
fn an_old_echo_our_own_words_and_a_wrong_reply_do_not_pass() {
    let another_run = json!({ "user": "U1", "text": "say pong &amp;" });
    let slack =
        Slack { reactions: vec![another_run, by_bot("I do not follow")], ..Slack::default() };
    slack
        .check(TOKEN, "C1", BRIEF)
        .fails_at("channel_echo", &["1 message", "none contains", "I do not follow"]);
}

#[test]
fn a_refusal_fails_and_a_long_rate_limit_could_not_run() {
    let checked = Slack::default().check("a-revoked-value", "C1", BRIEF);
    checked.fails_at("channel_echo", &["not sent", "invalid_auth", "Renew the `token`"]);
    assert!(!checked.report.to_string().contains("a-revoked-value"));
    Slack::default()
        .check(TOKEN, "C2", BRIEF)
        .fails_at("channel_echo", &["channel_not_found", "`chat_id`"]);
    let limited = Slack { limited: vec![3600], ..Slack::default() }.check(TOKEN, "C1", PATIENT);
    limited.is("could_not_run", 3).stops_at("channel_echo", &["HTTP 429"]);
}
