//! Gives text the type that a tool's input schema wants for it.

use serde_json::Value;

use super::parameters::declared;
use crate::json;
use crate::model::catalog::types;

/// A place in a tool's arguments, with every schema that may apply there.
pub struct Slot<'a> {
    root: &'a Value,
    schemas: Vec<&'a Value>,
}

impl<'a> Slot<'a> {
    pub fn root(schema: &'a Value) -> Self {
        Self { root: schema, schemas: alternatives(schema, schema) }
    }

    pub fn field(&self, name: &str) -> Self {
        self.inner(|schema| {
            schema["properties"].get(name).unwrap_or(&schema["additionalProperties"])
        })
    }

    pub fn item(&self) -> Self {
        self.inner(|schema| &schema["items"])
    }

    fn inner(&self, step: impl Fn(&'a Value) -> &'a Value) -> Self {
        let schemas = self.schemas.iter().flat_map(|schema| alternatives(self.root, step(schema)));
        Self {
            root: self.root,
            schemas: schemas.filter(|schema| schema.is_object()).take(MAX_SCHEMAS).collect(),
        }
    }
}

const MAX_SCHEMAS: usize = 256;

/// For a `key=value` from the command line. The error names the types that the schema wants.
pub fn typed(input_schema: &Value, key: &str, text: &str) -> Result<Value, String> {
    typed_for(&Slot::root(input_schema).field(key), text, json::parse(text.as_bytes()).ok())
}

/// `parsed` is what else the text can mean.
pub fn typed_for(slot: &Slot<'_>, text: &str, parsed: Option<Value>) -> Result<Value, String> {
    let mut wanted = Vec::new();
    for schema in &slot.schemas {
        wanted.extend(types(&schema["type"]));
        let values = json::items(&schema["enum"]).iter().chain(schema.get("const"));
        wanted.extend(values.map(|value| type_of(value) as &str));
    }
    let takes = |kind: &str| wanted.contains(&kind);
    match parsed {
        Some(Value::String(_) | Value::Null) if takes("string") => Ok(text.into()),
        Some(value) if wanted.is_empty() || takes(type_of(&value)) => Ok(value),
        Some(Value::Number(number))
            if takes("integer") && number.as_f64().is_some_and(|float| float.fract() == 0.0) =>
        {
            Ok(Value::Number(number))
        }
        _ if wanted.is_empty() || takes("string") => Ok(text.into()),
        _ => {
            wanted.dedup();
            Err(wanted.join(" or "))
        }
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn alternatives<'a>(root: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    declared::alternatives(root, vec![schema]).unwrap_or_else(|| vec![schema])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_take_the_type_that_the_schema_wants() {
        let cases = [
            (json!({"type": "string"}), "123", Ok(json!("123"))),
            (json!({"type": "string"}), "\"a\"", Ok(json!("\"a\""))),
            (json!({"type": "integer"}), "123", Ok(json!(123))),
            (json!({"type": "integer"}), "1.5", Err("integer".to_owned())),
            (json!({"type": "boolean"}), "yes", Err("boolean".to_owned())),
            (json!({"type": "array"}), "[1]", Ok(json!([1]))),
            (json!({"anyOf": [{"type": "string"}, {"type": "null"}]}), "7", Ok(json!("7"))),
            (json!({"type": ["number", "null"]}), "null", Ok(json!(null))),
            (json!({"enum": ["1", "2"]}), "1", Ok(json!("1"))),
            (json!({"$ref": "#/$defs/id"}), "42", Ok(json!("42"))),
            (json!({"$ref": "#/properties/x"}), "42", Ok(json!(42))),
            (json!({}), "Oslo", Ok(json!("Oslo"))),
        ];
        for (property, text, expected) in cases {
            let schema =
                json!({"properties": {"x": property}, "$defs": {"id": {"type": "string"}}});
            assert_eq!(typed(&schema, "x", text), expected, "{property} with {text}");
        }
    }
}
