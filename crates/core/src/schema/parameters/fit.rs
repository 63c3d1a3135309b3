//! Whether a candidate matches a schema, within the budget. A full validator cannot be interrupted,
//! and an untrusted schema can keep one busy for ever. Formats, and keywords not named here, are
//! assumed to match.

use serde_json::{Map, Value};

use super::budget::Budget;
use super::merge::{of_field, of_item, resolve};
use crate::json::{self, items};

const MAX_DEPTH: usize = 100;

pub fn fits(root: &Value, schema: &Value, value: &Value, budget: &Budget) -> bool {
    Matcher { root, budget, depth: 0 }.matches(schema, value)
}

#[derive(Clone, Copy)]
struct Matcher<'a> {
    root: &'a Value,
    budget: &'a Budget,
    depth: usize,
}

impl Matcher<'_> {
    fn matches(self, schema: &Value, value: &Value) -> bool {
        if self.depth > MAX_DEPTH || self.budget.spend(1).is_none() {
            return false;
        }
        if !schema.is_object() {
            return *schema != false;
        }
        let inner = Self { depth: self.depth + 1, ..self };
        let matches = |schema: &Value| inner.matches(schema, value);
        let equals =
            |other: &Value| self.budget.spend_on(other).is_some() && json::equal(other, value);
        let listed = |key: &str| schema[key].as_array().map(|list| self.affordable(list));
        let is_kind = |kind: &Value| is_of_kind(value, kind.as_str().unwrap_or_default());
        listed("type").map_or_else(|| is_kind(&schema["type"]), |mut kinds| kinds.any(is_kind))
            && schema.get("const").is_none_or(equals)
            && listed("enum").is_none_or(|mut values| values.any(equals))
            && resolve(self.root, schema).is_none_or(matches)
            && items(&schema["allOf"]).iter().all(matches)
            && listed("anyOf").is_none_or(|mut branches| branches.any(matches))
            && listed("oneOf")
                .is_none_or(|branches| branches.filter(|branch| matches(branch)).count() == 1)
            && !schema.get("not").is_some_and(matches)
            && schema
                .get("if")
                .is_none_or(|test| matches(&schema[if matches(test) { "then" } else { "else" }]))
            && match value {
                Value::Number(number) => {
                    number.as_f64().is_some_and(|number| number_matches(schema, number))
                }
                Value::String(text) => self.text_matches(schema, text),
                Value::Array(array) => inner.array_matches(schema, array),
                Value::Object(object) => inner.object_matches(schema, object),
                Value::Null | Value::Bool(_) => true,
            }
    }

    fn affordable(self, list: &[Value]) -> impl Iterator<Item = &Value> {
        list.iter().take_while(move |_| self.budget.spend(1).is_some())
    }

    fn text_matches(self, schema: &Value, text: &str) -> bool {
        self.budget.spend_on_text(text).is_some()
            && is_within(schema, "minLength", "maxLength", text.chars().count() as f64)
            && schema["pattern"]
                .as_str()
                .is_none_or(|pattern| self.budget.matches(pattern, text) != Some(false))
    }

    fn array_matches(self, schema: &Value, array: &[Value]) -> bool {
        let repeats = |(index, item): (usize, &Value)| {
            self.affordable(&array[..index]).any(|other| json::equal(item, other))
        };
        is_within(schema, "minItems", "maxItems", array.len() as f64)
            && self
                .affordable(array)
                .enumerate()
                .all(|(at, item)| of_item(schema, at).is_none_or(|one| self.matches(one, item)))
            && (schema["uniqueItems"] != true || !array.iter().enumerate().any(repeats))
    }

    fn object_matches(self, schema: &Value, object: &Map<String, Value>) -> bool {
        let has_all = |names: &Value| {
            self.affordable(items(names))
                .filter_map(Value::as_str)
                .all(|name| object.contains_key(name))
        };
        is_within(schema, "minProperties", "maxProperties", object.len() as f64)
            && has_all(&schema["required"])
            && object.iter().all(|(name, field)| {
                self.budget.spend_on_text(name).is_some()
                    && has_all(&schema["dependentRequired"][name])
                    && has_all(&schema["dependencies"][name])
                    && of_field(schema, name, self.budget)
                        .into_iter()
                        .all(|one| self.matches(one, field))
            })
    }
}

fn is_of_kind(value: &Value, kind: &str) -> bool {
    match kind {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.is_boolean(),
        "null" => value.is_null(),
        _ => true,
    }
}

fn is_within(schema: &Value, minimum: &str, maximum: &str, number: f64) -> bool {
    schema[minimum].as_f64().is_none_or(|minimum| number >= minimum)
        && schema[maximum].as_f64().is_none_or(|maximum| number <= maximum)
}

fn number_matches(schema: &Value, number: f64) -> bool {
    is_within(schema, "minimum", "maximum", number)
        && exclusive(schema, "exclusiveMinimum", "minimum").is_none_or(|bound| number > bound)
        && exclusive(schema, "exclusiveMaximum", "maximum").is_none_or(|bound| number < bound)
        && schema["multipleOf"]
            .as_f64()
            .is_none_or(|step| (number / step - (number / step).round()).abs() < 1e-9)
}

/// Draft 4 writes it as a flag beside the bound.
fn exclusive(schema: &Value, key: &str, beside: &str) -> Option<f64> {
    schema[if schema[key] == true { beside } else { key }].as_f64()
}
