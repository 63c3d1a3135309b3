//! The JSON Schema of a suite file, for editors.

use serde_json::{Map, Value, json};

use super::account_keys::ACCOUNT;
use super::keys::{CONNECTOR, FIXTURES, MOCK, SUITE};
use super::section::Shape;

pub fn json_schema() -> Value {
    let mut schema = Map::new();
    schema.insert("$schema".into(), "http://json-schema.org/draft-07/schema#".into());
    schema.insert("title".into(), "toolvouch suite".into());
    schema.extend(of(&Shape::Section(&SUITE)).as_object().cloned().unwrap_or_default());
    schema.into()
}

pub fn connector_schema() -> Value {
    of(&Shape::Section(&CONNECTOR))
}

pub fn account_schema() -> Value {
    of(&Shape::Section(&ACCOUNT))
}

pub fn fixtures_schema() -> Value {
    of(&Shape::Section(&FIXTURES))
}

pub fn mocks_schema() -> Value {
    json!({ "type": "array", "items": of(&Shape::Section(&MOCK)) })
}

fn of(shape: &Shape) -> Value {
    match shape {
        Shape::Any => json!({}),
        Shape::Boolean => json!({ "type": "boolean" }),
        // A bare number or boolean is read as the text that was written.
        Shape::Text => json!({ "type": ["string", "number", "boolean"] }),
        Shape::Duration => json!({ "type": "string", "pattern": "^([0-9.]+ ?[a-z]+ ?)+$" }),
        Shape::Number { minimum, maximum } => {
            json!({ "type": "integer", "minimum": minimum, "maximum": maximum })
        }
        Shape::OneOf(names) => json!({ "enum": names }),
        Shape::ListOf(item) => json!({ "type": "array", "items": of(item) }),
        Shape::MapOf(value) => json!({ "type": "object", "additionalProperties": of(value) }),
        Shape::OneOrListOf(item) => json!({ "anyOf": [of(item), of(&Shape::ListOf(item))] }),
        Shape::Either(first, second) => json!({ "anyOf": [of(first), of(second)] }),
        Shape::Section(section) => {
            let properties = section.keys.iter().map(|key| {
                let mut property = of(&key.shape);
                property["description"] = key.description.into();
                (key.name, property)
            });
            json!({ "type": "object", "properties": Value::from_iter(properties), "additionalProperties": false })
        }
    }
}
