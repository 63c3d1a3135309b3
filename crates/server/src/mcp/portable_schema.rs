//! Rewrites a tool's schema into an equivalent one that more model APIs accept.

use serde_json::{Map, Value, json};

/// They describe the whole value, whatever its type.
const ANNOTATIONS: [&str; 4] = ["title", "description", "default", "examples"];

/// Each list of types becomes an `anyOf`.
pub fn portable(schema: &Value) -> Value {
    match schema {
        Value::Array(items) => items.iter().map(portable).collect(),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| (key.clone(), portable(value)));
            split_types(fields.collect()).into()
        }
        other => other.clone(),
    }
}

fn split_types(schema: Map<String, Value>) -> Map<String, Value> {
    let Some(types) = schema.get("type").and_then(Value::as_array).cloned() else { return schema };
    let (mut outer, rules): (Map<_, _>, Map<_, _>) =
        schema.into_iter().partition(|(key, _)| ANNOTATIONS.contains(&key.as_str()));
    let branch = |kind: Value| {
        let mut branch = if kind == "null" { json!({}) } else { rules.clone().into() };
        if let Some(Value::Array(choices)) = branch.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        branch["type"] = kind;
        branch
    };
    outer.insert("anyOf".to_owned(), types.into_iter().map(branch).collect());
    outer
}
