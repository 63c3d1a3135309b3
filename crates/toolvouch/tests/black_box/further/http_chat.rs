use serde_json::{Value, json};
use toolvouch_testkit::site::{Response, Site};

use super::{BRIEF, PATIENT, suite};

/// A chat that holds an old `pong`, and gives no ids. Its bot, if it has one, repeats each message.
fn chat_server(has_bot: bool) -> Site {
    let mut said = vec!["pong".to_owned()];
    let mut reads = 0;
    Site::new(move |request| {
        if request.method == "POST" {
            let text = request.body.parse::<Value>().unwrap()["say"].as_str().unwrap().to_owned();
            said.push(format!("checker: {text}"));
            said.extend(has_bot.then(|| format!("bot: {text}")));
        }
        reads += 1;
        let messages: Vec<_> =
            said.iter().map(|text| json!({ "body": text, "age": reads })).collect();
        Response::json(&json!({ "messages": messages }))
    })
}

fn connector(site: &Site, text: &str, within: &str) -> Value {
    let url = site.url("/rooms/{{chat_id}}");
    json!({
        "chat": {
            "type": "http",
            "token": "${CHAT}",
            "send": { "url": url, "body": { "say": "{{text}}", "from": "${SENDER:-checker}" } },
            "read": { "url": url, "messages": "$.messages", "text": "$.body" },
        },
        "fixtures": { "channel": { "chat_id": "a/b c", "send": text, "echo": text, "within": within } },
    })
}

#[test]
fn templates_are_filled_and_escaped() {
    let site = chat_server(true);
    let project = suite(connector(&site, "\"{{uuid}}\" ${CHAT}", PATIENT));
    project.env("CHAT", "the-chats-token").env("SENDER", "a \"b\"").check("").passes();
    let requests = site.requests();
    assert!(requests.iter().all(|request| request.path == "/rooms/a%2Fb%20c"
        && request.authorization == "Bearer the-chats-token"));
    let sent: Value = requests[1].body.parse().unwrap();
    assert_eq!(sent["from"], "a \"b\"");
    let text = sent["say"].as_str().unwrap();
    assert!(uuid::Uuid::parse_str(&text[1..37]).is_ok() && text.ends_with("\" ${CHAT}"), "{text}");
}

#[test]
fn an_old_echo_and_our_own_message_do_not_pass_even_with_no_ids() {
    let site = chat_server(false);
    let checked = suite(connector(&site, "pong", BRIEF)).env("CHAT", "the-chats-token").check("");
    checked.fails_at("channel_echo", &["got no reply"]);
}

#[test]
fn a_wrong_path_is_named_before_anything_is_sent() {
    let site = chat_server(true);
    for (key, saying) in [("messages", "no list of messages"), ("text", "`read.text`")] {
        let mut connector = connector(&site, "pong", BRIEF);
        connector["chat"]["read"][key] = "$.wrong".into();
        suite(connector)
            .env("CHAT", "the-chats-token")
            .check("")
            .fails_at("channel_echo", &[saying]);
    }
    assert!(site.requests().iter().all(|request| request.method == "GET"));
}

/// It gives no ids, and keeps as many messages as it starts with. Its bot answers `pong`.
fn fixed_length_chat(start: &[&str]) -> Value {
    let mut said: Vec<_> = start.iter().map(|text| json!({ "body": text })).collect();
    let site = Site::new(move |request| {
        if request.method == "POST" {
            said.extend([json!({ "body": "ping" }), json!({ "body": "pong" })]);
            said.drain(..2);
        }
        Response::json(&json!({ "messages": said }))
    });
    let mut connector = connector(&site, "ping", BRIEF);
    connector["fixtures"]["channel"]["echo"] = "pong".into();
    suite(connector).env("CHAT", "the-chats-token").check("").report["verdict"].take()
}

#[test]
fn a_list_of_fixed_length_never_blames_a_bot_that_answered() {
    assert_eq!(fixed_length_chat(&["pong", "hello", "thanks", "bye"]), "passed");
    assert_eq!(fixed_length_chat(&["pong", "hello", "bye"]), "could_not_run");
    assert_eq!(fixed_length_chat(&["ping", "pong", "ping", "pong"]), "could_not_run");
}

#[test]
fn an_unknown_placeholder_in_the_message_is_an_error_in_the_suite() {
    let project = suite(connector(&chat_server(true), "{{uid}}", BRIEF));
    project.run("check").exits(2, &["unknown placeholder `uid`", "uuid"]);
}
