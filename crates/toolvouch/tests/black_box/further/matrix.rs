use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_testkit::matrix::{Synapse, User};

use super::{BRIEF, PATIENT, suite};
use crate::harness::Checked;

/// Answers each `say WORD` with more than a page of chatter around the word.
fn echo_bot(bot: &User, room: &str, is_stopped: &AtomicBool) {
    let mut answered = HashSet::new();
    while !is_stopped.load(Ordering::SeqCst) {
        for event in bot.api.get(&format!("/rooms/{room}/messages?dir=b&limit=1"))["chunk"]
            .as_array()
            .unwrap()
        {
            let word = event["content"]["body"].as_str().and_then(|body| body.strip_prefix("say "));
            if let Some(word) = word.filter(|_| answered.insert(event["event_id"].clone())) {
                for (at, body) in ["one moment"; 55].into_iter().chain([word]).enumerate() {
                    let line =
                        format!("PUT /rooms/{room}/send/m.room.message/{}-{at}", answered.len());
                    bot.api.ok(&line, json!({ "msgtype": "m.notice", "body": body }));
                }
            }
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_real_matrix_room_passes_with_its_bot_and_fails_without() {
    let synapse = Synapse::start();
    let [checker, bot, outsider] =
        ["checker", "bot", "outsider"].map(|name| synapse.register(name));
    let room = checker
        .api
        .ok("POST /createRoom", json!({ "preset": "public_chat", "room_alias_name": "sandbox" }));
    let room = room["room_id"].as_str().unwrap();
    bot.api.ok(&format!("POST /rooms/{room}/join"), json!({}));
    let check = |token: &str, chat_id: &str, within: &str| -> Checked {
        let chat = json!({ "type": "matrix", "url": synapse.server.url(""), "token": "${MATRIX}" });
        let channel =
            json!({ "chat_id": chat_id, "send": "say pong", "echo": "pong", "within": within });
        suite(json!({ "chat": chat, "fixtures": { "channel": channel } }))
            .env("MATRIX", token)
            .check("")
    };

    let is_stopped = AtomicBool::new(false);
    let with_bot = std::thread::scope(|scope| {
        scope.spawn(|| echo_bot(&bot, room, &is_stopped));
        let checked = scope.spawn(|| check(&checker.token, "#sandbox:chat.test", PATIENT)).join();
        is_stopped.store(true, Ordering::SeqCst);
        checked.unwrap()
    });
    assert_eq!(with_bot.passes().step("channel_echo")["message"], "\"say pong\" got a reply: pong");

    check(&checker.token, room, BRIEF)
        .fails_at("channel_echo", &["got no reply", "bot is running"]);
    let latest = checker.api.get(&format!("/rooms/{room}/messages?dir=b&limit=2"));
    let bodies: Vec<&Value> =
        latest["chunk"].as_array().unwrap().iter().map(|event| &event["content"]["body"]).collect();
    assert_eq!(
        bodies,
        ["say pong", "pong"],
        "our own message and an old echo were there to be mistaken"
    );

    check(&outsider.token, room, BRIEF).fails_at("channel_echo", &["HTTP 403", "has joined"]);
    check("a-token-of-nobody", room, BRIEF).fails_at("channel_echo", &["HTTP 401", "Renew"]);
    check("", room, BRIEF)
        .is("could_not_run", 3)
        .stops_at("channel_echo", &["`MATRIX` is not set"]);
}
