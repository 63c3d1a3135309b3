//! Rewrites a connector's result for a client of an older revision, which would reject content that
//! it does not know.

use serde_json::{Map, Value, json};
use toolvouch_core::model::revision::Revision;

pub fn tool_result(result: &mut Map<String, Value>, revision: Revision) {
    let structured = result.get("structuredContent").cloned();
    // Before 2026 it had to be an object, and before 2025-06-18 clients did not look for it.
    let is_dropped =
        !revision.is_stateless() && structured.as_ref().is_some_and(|value| !value.is_object());
    if is_dropped {
        result.shift_remove("structuredContent");
    }
    let Some(blocks) = result.get_mut("content").and_then(Value::as_array_mut) else { return };
    if let Some(structured) = structured.filter(|_| is_dropped || revision < Revision::V2025_06_18)
        && !blocks.iter().any(|block| block["type"] == "text")
    {
        blocks.push(json!({ "type": "text", "text": structured.to_string() }));
    }
    for (position, block) in blocks.iter_mut().enumerate() {
        let mut replacement = match block["type"].as_str() {
            Some("resource_link") if revision < Revision::V2025_06_18 => link_as_text(block),
            Some("audio") if revision < Revision::V2025_03_26 => audio_as_resource(block, position),
            _ => continue,
        };
        if let Some(annotations) = block.get("annotations") {
            replacement["annotations"] = annotations.clone();
        }
        *block = replacement;
    }
}

/// The text is the link's JSON, so nothing of it is lost.
fn link_as_text(link: &Value) -> Value {
    json!({ "type": "text", "text": link.to_string() })
}

fn audio_as_resource(audio: &Value, position: usize) -> Value {
    let uri = format!("toolvouch://audio/{position}");
    json!({ "type": "resource", "resource": { "uri": uri, "mimeType": audio["mimeType"], "blob": audio["data"] } })
}
