//! Flattens `$ref`, `allOf` and one branch of each choice into the keywords that a value must meet.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::budget::Budget;
use crate::json::items;

const MAX_MERGED: usize = 200;

pub struct Keywords<'a> {
    schemas: Vec<&'a Value>,
    /// Another attempt would pick other branches.
    pub has_choices: bool,
}

/// Only references into the schema itself are followed.
pub fn resolve<'a>(root: &'a Value, schema: &Value) -> Option<&'a Value> {
    let pointer =
        schema["$ref"].as_str().filter(|reference| reference.len() < 1_000)?.strip_prefix('#')?;
    root.pointer(&percent_decode_str(pointer).decode_utf8_lossy())
}

/// The schemas that one object schema has for a field.
pub fn of_field<'a>(schema: &'a Value, name: &str, budget: &Budget) -> Vec<&'a Value> {
    let patterned = schema["patternProperties"].as_object().into_iter().flatten();
    let patterned = patterned.take_while(|_| budget.spend(1).is_some());
    let mut found: Vec<_> = schema["properties"].get(name).into_iter().collect();
    found.extend(
        patterned
            .filter(|(pattern, _)| budget.matches(pattern, name) == Some(true))
            .map(|(_, one)| one),
    );
    if found.is_empty() {
        found.extend(schema.get("additionalProperties"));
    }
    found
}

/// The schema that one array schema has for an item, in the words of any draft.
pub fn of_item(schema: &Value, index: usize) -> Option<&Value> {
    match &schema["items"] {
        Value::Array(tuple) => tuple.get(index).or(schema.get("additionalItems")),
        _ => schema["prefixItems"].get(index).or(schema.get("items")),
    }
}

impl<'a> Keywords<'a> {
    /// `attempt` picks the branches. `None` where they allow no value.
    pub fn merge(
        root: &'a Value,
        start: &[&'a Value],
        attempt: usize,
        budget: &Budget,
    ) -> Option<Self> {
        let mut merged = Self { schemas: Vec::new(), has_choices: false };
        let mut waiting: Vec<_> = start.iter().rev().copied().collect();
        let mut choice = attempt;
        while let Some(schema) = waiting.pop() {
            budget.spend(1 + items(&schema["allOf"]).len()).filter(|()| *schema != false)?;
            if merged.len() == MAX_MERGED
                || merged.schemas.iter().any(|seen| std::ptr::eq(*seen, schema))
            {
                continue;
            }
            merged.schemas.push(schema);
            for key in ["anyOf", "oneOf"] {
                // Null fits, but exercises nothing.
                let mut branches: Vec<_> = items(&schema[key]).iter().take(MAX_MERGED).collect();
                branches.sort_by_key(|branch| branch["type"] == "null");
                if !branches.is_empty() {
                    waiting.push(branches[choice % branches.len()]);
                    choice /= branches.len();
                    merged.has_choices = true;
                }
            }
            if let Some(condition) = schema.get("if") {
                match choice % 3 {
                    0 => {}
                    1 => waiting.extend([condition].into_iter().chain(schema.get("then"))),
                    _ => waiting.extend(schema.get("else")),
                }
                merged.has_choices = true;
            }
            waiting.extend(items(&schema["allOf"]).iter().rev().chain(resolve(root, schema)));
        }
        Some(merged)
    }

    pub fn len(&self) -> usize {
        self.schemas.len()
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &'a Value> {
        self.schemas.iter().filter_map(move |schema| schema.get(key))
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.all(key).find_map(Value::as_str)
    }

    pub fn most(&self, key: &str) -> Option<f64> {
        self.all(key).filter_map(Value::as_f64).reduce(f64::max)
    }

    pub fn least(&self, key: &str) -> Option<f64> {
        self.all(key).filter_map(Value::as_f64).reduce(f64::min)
    }

    /// The values that the schema names itself, best first.
    pub fn suggestions(&self) -> impl Iterator<Item = &'a Value> {
        let examples = self.all("examples").flat_map(items).chain(self.all("example"));
        let is_telling = |value: &&Value| !value.is_null() && **value != "";
        let given = examples.chain(self.all("default")).filter(is_telling);
        let listed = || self.all("enum").flat_map(items);
        let all = self.all("const").chain(given).chain(listed().filter(is_telling));
        all.chain(listed().filter(move |value| !is_telling(value))).take(MAX_MERGED)
    }

    /// The first type that every schema allows, or else the one that the other keywords imply.
    pub fn kind(&self, is_root: bool) -> &'a str {
        let names = |types: &'a Value| {
            types.as_str().into_iter().chain(items(types).iter().take(8).filter_map(Value::as_str))
        };
        let allows = |types, kind: &str| {
            names(types).any(|name| name == kind || (name, kind) == ("number", "integer"))
        };
        let allowed = self
            .all("type")
            .flat_map(names)
            .filter(|kind| self.all("type").all(|types| allows(types, kind)));
        let has = |keys: &[&str]| keys.iter().any(|key| self.all(key).next().is_some());
        match allowed.min_by_key(|kind| *kind == "null") {
            Some(kind) => kind,
            None if is_root || has(&["properties", "required"]) => "object",
            None if has(&["items", "prefixItems", "minItems"]) => "array",
            None if has(&[
                "minimum",
                "maximum",
                "exclusiveMinimum",
                "exclusiveMaximum",
                "multipleOf",
            ]) =>
            {
                "number"
            }
            None => "string",
        }
    }

    pub fn field_names(&self) -> impl Iterator<Item = &'a str> {
        self.all("properties")
            .filter_map(Value::as_object)
            .flat_map(|fields| fields.keys().map(String::as_str))
    }

    pub fn of_field(&self, name: &str, budget: &Budget) -> Vec<&'a Value> {
        self.schemas.iter().flat_map(|schema| of_field(schema, name, budget)).collect()
    }

    /// The fields that must come with this one.
    pub fn needed_with(&self, name: &str) -> Vec<&'a str> {
        let lists = self.all("dependentRequired").chain(self.all("dependencies"));
        lists.flat_map(|lists| items(&lists[name])).filter_map(Value::as_str).collect()
    }

    pub fn of_item(&self, index: usize) -> Vec<&'a Value> {
        self.schemas.iter().filter_map(|schema| of_item(schema, index)).collect()
    }

    pub fn tuple_length(&self) -> usize {
        self.all("prefixItems")
            .chain(self.all("items"))
            .map(|tuple| items(tuple).len())
            .max()
            .unwrap_or(0)
    }
}
