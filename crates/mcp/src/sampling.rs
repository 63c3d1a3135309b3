//! Turns a declared text into the protocol's reply to a request for sampling.

use serde_json::{Value, json};

use crate::request_handler::RequestHandler;

pub const METHOD: &str = "sampling/createMessage";

pub async fn answer(request: &Value, handler: Option<&dyn RequestHandler>) -> Option<Value> {
    let text = handler?.sample(request).await?;
    Some(
        json!({ "role": "assistant", "content": { "type": "text", "text": text }, "model": "toolvouch", "stopReason": "endTurn" }),
    )
}
