//! Whether the keywords about a single value let through all that another schema's do.

use std::collections::HashSet;

use serde_json::Value;

use super::difference::Level::{self, Breaking, Notable};
use crate::json::{self, items};
use crate::model::catalog::types;

/// Keywords that bound a number or a length: the lower or upper ones, and the type that they apply
/// to.
const BOUNDS: [(&[&str], bool, &str); 8] = [
    (&["minimum", "exclusiveMinimum"], true, "number"),
    (&["maximum", "exclusiveMaximum"], false, "number"),
    (&["minLength"], true, "string"),
    (&["maxLength"], false, "string"),
    (&["minItems"], true, "array"),
    (&["maxItems"], false, "array"),
    (&["minProperties"], true, "object"),
    (&["maxProperties"], false, "object"),
];
/// A value for one of these says nothing about what another value lets through.
const EXACT: [(&str, &str); 3] =
    [("pattern", "string"), ("format", "string"), ("multipleOf", "number")];
const ALL_TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

pub fn is_known(keyword: &str) -> bool {
    ["type", "enum", "const", "uniqueItems"].contains(&keyword)
        || BOUNDS.iter().any(|(keywords, ..)| keywords.contains(&keyword))
        || EXACT.iter().any(|(exact, _)| *exact == keyword)
}

/// The types that a value of this schema can have. Here `number` means a number that is not an
/// integer.
pub fn types_of(schema: &Value) -> Vec<&'static str> {
    let is_named = |kind: &str| {
        let named = schema.get("type").map(types);
        named.is_none_or(|mut named| {
            named.any(|name| name == kind || (name, kind) == ("number", "integer"))
        })
    };
    let is_chosen =
        |kind: &str| choices(schema).is_none_or(|all| all.iter().any(|one| type_of(one) == kind));
    ALL_TYPES.into_iter().filter(|kind| is_named(kind) && is_chosen(kind)).collect()
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() == 0.0) => {
            "integer"
        }
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn choices(schema: &Value) -> Option<&[Value]> {
    schema.get("const").map(std::slice::from_ref).or(schema.get("enum").map(items))
}

/// The keywords of `outer` that shut out a value of `inner`, or may.
pub fn obstacles(inner: &Value, outer: &Value) -> Vec<(Level, &'static str)> {
    let kinds = types_of(inner);
    let can_be =
        |kind: &str| kinds.contains(&kind) || kind == "number" && kinds.contains(&"integer");
    let mut found = Vec::new();
    let named = types_of(
        &outer.get("type").map(|kind| serde_json::json!({ "type": kind })).unwrap_or_default(),
    );
    if kinds.iter().any(|kind| !named.contains(kind)) {
        return vec![(Breaking, "type")];
    }
    for (keyword, allowed) in [
        ("enum", outer.get("enum").map(items)),
        ("const", outer.get("const").map(std::slice::from_ref)),
    ] {
        let Some(allowed) = allowed else { continue };
        let allowed: HashSet<_> = allowed.iter().map(spelling).collect();
        if choices(inner).is_none_or(|all| all.iter().any(|one| !allowed.contains(&spelling(one))))
        {
            found.push((Breaking, keyword));
        }
    }
    // Each of a few choices may well fit a bound that the schema itself does not have.
    let level = if choices(inner).is_some() { Notable } else { Breaking };
    for (keywords, is_lower, _) in BOUNDS.into_iter().filter(|(.., kind)| can_be(kind)) {
        found.extend(keywords.iter().filter_map(|keyword| {
            Some((
                excludes(inner, keywords, keyword, outer.get(keyword)?, is_lower)?.min(level),
                *keyword,
            ))
        }));
    }
    for (keyword, _) in EXACT.into_iter().filter(|(_, kind)| can_be(kind)) {
        match (inner.get(keyword), outer.get(keyword)) {
            (None, Some(_)) => found.push((level, keyword)),
            (Some(own), Some(other)) if !json::equal(own, other) => found.push((Notable, keyword)),
            _ => {}
        }
    }
    if can_be("array") && outer["uniqueItems"] == true && inner["uniqueItems"] != true {
        found.push((level, "uniqueItems"));
    }
    found
}

/// The same for `1` and `1.0`.
fn spelling(value: &Value) -> String {
    let text = value.to_string();
    text.strip_suffix(".0").filter(|_| value.is_number()).map_or(text.clone(), str::to_owned)
}

/// `family` holds the keywords that bound the same end as `keyword`.
fn excludes(
    inner: &Value,
    family: &[&str],
    keyword: &str,
    bound: &Value,
    is_lower: bool,
) -> Option<Level> {
    // Past this, two numbers can differ and be the same float.
    const EXACT_BELOW: f64 = 9e15;
    let is_exclusive = |keyword: &str| keyword.starts_with("exclusive");
    if inner.get(keyword).is_some_and(|own| json::equal(own, bound)) && bound.is_number() {
        return None;
    }
    let Some(bound) = bound.as_f64() else { return Some(Notable) };
    let is_count = !matches!(family[0], "minimum" | "maximum");
    let own = family.iter().filter_map(|own| Some((inner[own].as_f64()?, is_exclusive(own))));
    let mut own = own.chain((is_count && is_lower).then_some((0.0, false)));
    let is_inside = own.any(|(own, excludes_itself)| match own == bound {
        true => bound.abs() < EXACT_BELOW && (excludes_itself || !is_exclusive(keyword)),
        false => (own > bound) == is_lower,
    });
    (!is_inside).then_some(Breaking)
}
