//! Validates a value against an untrusted JSON Schema, which can run for as long as guest code can.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolvouch_core::json;
use toolvouch_core::schema::validator::{InputSchema, OutputSchema};

#[derive(Serialize, Deserialize)]
pub enum SchemaCheck<'a> {
    /// Finds an `Option<Observation>`, as [`OutputSchema::hold`] does.
    Result { tool: Cow<'a, str>, schema: Cow<'a, Value> },
    /// Finds an `Option<String>`, as [`InputSchema::breach`] does.
    Arguments { schema: Cow<'a, Value> },
}

/// The worker's side.
pub fn check_schema(check: &str, value: &str) -> Result<Value, Box<dyn std::error::Error>> {
    let value: Option<Value> = (!value.is_empty()).then(|| json::read_own(value)).transpose()?;
    Ok(match json::read_own(check)? {
        SchemaCheck::Result { tool, schema } => {
            serde_json::to_value(OutputSchema::compile(&tool, &schema).validate(value.as_ref()))?
        }
        SchemaCheck::Arguments { schema } => {
            InputSchema::compile(&schema)?.breach(&value.unwrap_or_default()).into()
        }
    })
}
