//! The arguments that a schema declares, and those of a call that it does not.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::{Map, Value};

use crate::json::items;
use crate::model::catalog;
use crate::words;

/// An argument that the schema has no place for.
pub struct Undeclared {
    /// Such as `filter.custmer`.
    pub path: String,
    /// The names that are declared beside it.
    pub known: Vec<String>,
}

impl Undeclared {
    /// `owner` is the tool or the prompt.
    pub fn message(&self, owner: &str) -> String {
        format!("`{owner}` has no argument `{}`", self.path)
    }

    pub fn fix(&self) -> String {
        let name = self.path.rsplit('.').next().unwrap_or_default();
        let known = self.known.iter().map(String::as_str);
        // `invoice_id` for `id` is not a typo, but it is probably the intended name.
        let in_part = || {
            known.clone().find(|known| words::mentions(name, known) || words::mentions(known, name))
        };
        let advice = match words::nearest(name, known.clone()).or_else(in_part) {
            Some(nearest) => format!("Did you mean `{nearest}`?"),
            None if self.known.is_empty() => {
                "It declares no arguments there, so remove this one.".to_owned()
            }
            None => format!("Use one of {}.", words::names(known)),
        };
        format!("{advice} To send it anyway, add `unknown_args: true` to the fixture.")
    }
}

/// Every property's name, at any depth. None if the schema does not list its properties.
pub fn names(schema: &Value) -> Option<Vec<String>> {
    let mut names = None::<BTreeSet<String>>;
    catalog::visit_schemas(schema, "", &mut |keywords, _| {
        if let Some(properties) = keywords.get("properties").and_then(Value::as_object) {
            names.get_or_insert_default().extend(properties.keys().cloned());
        }
    });
    names.map(Vec::from_iter)
}

pub fn first_undeclared(schema: &Value, arguments: &Map<String, Value>) -> Option<Undeclared> {
    in_object(schema, &alternatives(schema, vec![schema])?, arguments, "")
}

fn in_value(root: &Value, schemas: Vec<&Value>, value: &Value, path: &str) -> Option<Undeclared> {
    match value {
        Value::Object(fields) => {
            in_object(root, &alternatives(root, schemas)?, fields, &format!("{path}."))
        }
        Value::Array(list) => {
            let schemas = alternatives(root, schemas)?;
            if schemas.iter().any(|schema| schema.get("prefixItems").is_some()) {
                return None;
            }
            let of_items: Vec<_> =
                schemas.iter().filter_map(|schema| schema.get("items")).collect();
            let mut each = list.iter().enumerate();
            each.find_map(|(at, item)| {
                in_value(root, of_items.clone(), item, &format!("{path}[{at}]"))
            })
        }
        _ => None,
    }
}

fn in_object(
    root: &Value,
    schemas: &[&Value],
    fields: &Map<String, Value>,
    prefix: &str,
) -> Option<Undeclared> {
    let listed: Vec<_> =
        schemas.iter().filter_map(|schema| schema["properties"].as_object()).collect();
    let required =
        || schemas.iter().flat_map(|schema| items(&schema["required"])).filter_map(Value::as_str);
    // With no `properties` at all, a schema stands for any object.
    let is_closed =
        !listed.is_empty() || schemas.iter().any(|schema| schema["additionalProperties"] == false);
    fields.iter().find_map(|(name, field)| {
        let own: Vec<_> = listed.iter().filter_map(|properties| properties.get(name)).collect();
        if !own.is_empty() {
            return in_value(root, own, field, &format!("{prefix}{name}"));
        }
        if !is_closed
            || required().any(|known| known == name)
            || schemas.iter().any(|schema| takes(schema, name))
        {
            return None;
        }
        let known: BTreeSet<_> =
            listed.iter().flat_map(|properties| properties.keys().cloned()).collect();
        Some(Undeclared { path: format!("{prefix}{name}"), known: known.into_iter().collect() })
    })
}

/// Whether the schema says that it takes a property of this name, beside those that it lists.
fn takes(schema: &Value, name: &str) -> bool {
    let is_open = |keyword: &&str| schema.get(*keyword).is_some_and(|others| *others != false);
    let is_any_object = |branch: &Value| {
        let says_more =
            ["properties", "$ref", "allOf", "anyOf", "oneOf", "additionalProperties", "required"];
        (*branch == true
            || branch["type"] == "object"
            || branch.as_object().is_some_and(Map::is_empty))
            && says_more.iter().all(|keyword| branch.get(keyword).is_none())
    };
    let mut patterns = schema["patternProperties"].as_object().into_iter().flat_map(Map::keys);
    ["additionalProperties", "unevaluatedProperties"].iter().any(is_open)
        || ["anyOf", "oneOf"].iter().flat_map(|keyword| items(&schema[keyword])).any(is_any_object)
        || patterns
            .any(|pattern| Regex::new(pattern).ok().is_none_or(|pattern| pattern.is_match(name)))
}

/// The schemas and all that they refer to or are composed of. None if that cannot be known: a
/// `$ref` leads elsewhere, or there are too many.
pub(crate) fn alternatives<'a>(
    root: &'a Value,
    mut found: Vec<&'a Value>,
) -> Option<Vec<&'a Value>> {
    const MAX_SCHEMAS: usize = 256;
    let mut at = 0;
    while let Some(schema) = found.get(at).copied() {
        let mut more: Vec<_> = ["anyOf", "oneOf", "allOf"]
            .iter()
            .flat_map(|keyword| items(&schema[keyword]))
            .collect();
        more.extend(["then", "else"].iter().filter_map(|keyword| schema.get(keyword)));
        more.extend(schema["dependentSchemas"].as_object().into_iter().flat_map(Map::values));
        if let Some(reference) = schema["$ref"].as_str() {
            more.push(root.pointer(reference.strip_prefix('#')?)?);
        }
        if found.len() + more.len() > MAX_SCHEMAS {
            return None;
        }
        more.retain(|new| found.iter().all(|old| !std::ptr::eq(*old, *new)));
        found.extend(more);
        at += 1;
    }
    Some(found)
}
