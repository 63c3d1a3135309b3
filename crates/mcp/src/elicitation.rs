//! Turns a declared answer into the protocol's reply to a request for input.

use serde_json::{Map, Value, json};

use crate::request_handler::RequestHandler;

pub const METHOD: &str = "elicitation/create";

/// An answer is a form's fields, or the protocol's own `{action, content}`. With none, the request
/// is declined.
pub async fn answer(request: &Value, handler: Option<&dyn RequestHandler>) -> Value {
    let declared = match handler {
        Some(handler) => handler.elicit(request).await,
        None => None,
    };
    let Some(Value::Object(declared)) = declared else {
        return json!({ "action": "decline" });
    };
    let fields = request["requestedSchema"]["properties"].as_object();
    let (action, mut content) = split(declared);
    if action != "accept" || request["mode"] == "url" {
        return json!({ "action": action });
    }
    for (name, field) in fields.into_iter().flatten() {
        if let Some(default) = field.get("default") {
            content.entry(name).or_insert_with(|| default.clone());
        }
    }
    json!({ "action": action, "content": content })
}

fn split(declared: Map<String, Value>) -> (String, Map<String, Value>) {
    let action = declared
        .get("action")
        .and_then(Value::as_str)
        .filter(|action| ["accept", "decline", "cancel"].contains(action));
    match action {
        Some(action)
            if declared
                .iter()
                .all(|(key, value)| key == "action" || key == "content" && value.is_object()) =>
        {
            (
                action.to_owned(),
                declared.get("content").and_then(Value::as_object).cloned().unwrap_or_default(),
            )
        }
        _ => ("accept".to_owned(), declared),
    }
}
