//! The shape that two answers share, as a short JSON Schema.

use serde_json::{Map, Value, json};

use crate::analysis::feeding::names;
use crate::json::{self, items};

const MAX_DEPTH: usize = 2;
const MAX_FIELDS: usize = 8;
const MAX_COMPARED_ITEMS: usize = 200;
/// Such a field may be there only while there is more to list.
const PAGING_WORDS: &str = "cursor next token more";

pub fn of(one: &Value, other: &Value) -> Option<Value> {
    (one.is_object() || one.is_array()).then(|| shared(&[one, other], 0)).flatten()
}

/// A pattern of the first names of the fields of a JSON text, or of its first item.
pub fn pattern_of(text: &str) -> Option<String> {
    const MAX_NAMES: usize = 4;
    let parsed = json::parse(text.as_bytes()).ok()?;
    let keys = items(&parsed).first().unwrap_or(&parsed).as_object()?.keys();
    let keys = keys.filter(|key| is_field_name(key) && !names::has_word(PAGING_WORDS, key));
    let names: Vec<_> = keys.take(MAX_NAMES).map(|key| format!("\"{key}\"")).collect();
    (!names.is_empty()).then(|| format!("(?s){}", names.join(".*")))
}

/// Text has no entry, since a field that has text today may be null tomorrow.
fn shared(values: &[&Value], depth: usize) -> Option<Value> {
    let all = |is_kind: fn(&Value) -> bool| {
        !values.is_empty() && values.iter().all(|value| is_kind(value))
    };
    if all(Value::is_object) {
        Some(object(values, depth))
    } else if all(Value::is_array) {
        Some(list(values, depth))
    } else if all(Value::is_number) && depth == 1 {
        Some(json!({ "type": "number" }))
    } else {
        None
    }
}

fn object(values: &[&Value], depth: usize) -> Value {
    let mut schema = json!({ "type": "object" });
    let keys = || values[0].as_object().into_iter().flat_map(Map::keys);
    // Other keys are data, such as file names or a machine's variables.
    if !keys().all(|key| is_field_name(key)) {
        return schema;
    }
    let common = keys().filter(|key| values.iter().all(|value| value.get(key).is_some()));
    let common: Vec<_> =
        common.filter(|key| !names::has_word(PAGING_WORDS, key)).take(MAX_FIELDS).collect();
    let inner = common.iter().filter(|_| depth < MAX_DEPTH).filter_map(|key| {
        let fields: Vec<_> = values.iter().map(|value| &value[key]).collect();
        Some(((*key).clone(), shared(&fields, depth + 1)?))
    });
    let inner: Map<_, _> = inner.collect();
    if !common.is_empty() {
        schema["required"] = json!(common);
    }
    if !inner.is_empty() {
        schema["properties"] = inner.into();
    }
    schema
}

/// A list of records that is empty tomorrow is more often a fault than ordinary use.
fn list(values: &[&Value], depth: usize) -> Value {
    let mut schema = json!({ "type": "array" });
    let all: Vec<_> =
        values.iter().flat_map(|list| items(list).iter().take(MAX_COMPARED_ITEMS)).collect();
    let has_records = values.iter().all(|list| !items(list).is_empty())
        && all.iter().all(|item| item.is_object());
    if has_records && depth < MAX_DEPTH {
        schema["minItems"] = 1.into();
        schema["items"] = object(&all, MAX_DEPTH);
    }
    schema
}

pub fn is_field_name(key: &str) -> bool {
    key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && key.contains(char::is_lowercase)
        && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && key.chars().filter(char::is_ascii_digit).count() < 3
}
