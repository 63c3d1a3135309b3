//! What the shop advertises, and the small methods that belong to that.

use serde_json::{Value, json};

use crate::{Fault, Switches};

const LEVELS: [&str; 8] =
    ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

pub fn advertised(switches: &Switches) -> Value {
    if switches.has(Fault::OffersNothing) {
        return json!({});
    }
    let mut all = json!({
        "tools": {},
        "resources": { "subscribe": true },
        "logging": {},
        "completions": {},
        "tasks": { "requests": { "tools": { "call": {} } } },
    });
    if switches.has(Fault::NoListening) {
        all["tools"]["listChanged"] = true.into();
    }
    if !switches.has(Fault::UndeclaredCapability) {
        all["prompts"] = json!({});
    }
    all
}

/// `None` if the shop does not have the method. The error is the reason why `params` is invalid.
pub fn answer(
    switches: &Switches,
    method: &str,
    params: &Value,
) -> Option<Result<Value, &'static str>> {
    let has = |fault| switches.has(fault);
    let is_level = LEVELS.iter().any(|level| params["level"] == *level);
    Some(Ok(match method {
        "ping" if !has(Fault::NoPing) => json!({}),
        "logging/setLevel" if has(Fault::NoLogging) => return None,
        "logging/setLevel" if is_level || has(Fault::InvalidLogLevel) => json!({}),
        "logging/setLevel" => return Some(Err("Unknown level")),
        "completion/complete" if has(Fault::BadCompletion) => json!({ "values": ["Ada"] }),
        "completion/complete" if !has(Fault::NoCompletion) => {
            json!({ "completion": { "values": [] } })
        }
        "resources/subscribe" | "resources/unsubscribe" if !has(Fault::NoSubscriptions) => {
            json!({})
        }
        _ => return None,
    }))
}
