//! The keywords of one schema disagree.

use serde_json::{Map, Value};

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::schemas::roots;
use crate::json;
use crate::model::catalog::{types, visit_schemas};
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "contradictory-schema",
        severity: Severity::Warning,
        fix: "Correct the `type` or the other keyword, so that both describe the same values.",
    },
    check: Check::EachTool(check),
};

/// Each keyword with the only type that it applies to.
const STRUCTURE: [(&str, &str); 3] =
    [("properties", "object"), ("required", "object"), ("items", "array")];
const RANGES: [(&str, &str); 3] =
    [("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems")];

fn check(review: &mut Review<'_>) {
    for (start, root) in roots(review.definition) {
        visit_schemas(root, start, &mut |schema, place| {
            if let Some((keyword, problem)) = contradiction(schema) {
                review.report(&format!("{place}/{keyword}"), &problem, None);
            }
        });
    }
}

fn contradiction(schema: &Map<String, Value>) -> Option<(&'static str, String)> {
    let number = |key| schema.get(key).and_then(Value::as_f64);
    for (low, high) in RANGES {
        if number(low).zip(number(high)).is_some_and(|(low, high)| low > high) {
            return Some((low, format!("has a `{low}` that is above its `{high}`")));
        }
    }
    let declared: Vec<_> = types(schema.get("type")?).collect();
    for (keyword, kind) in STRUCTURE {
        // A `required` that is not a list is reported as `invalid-schema`.
        let is_present = schema.get(keyword).is_some_and(|value| !value.is_boolean());
        if is_present && !declared.contains(&kind) {
            return Some((
                keyword,
                format!("has `{keyword}` in a schema whose `type` is not `{kind}`"),
            ));
        }
    }
    let is_nullable = schema.get("nullable") == Some(&Value::Bool(true));
    let fits = |choice: &Value| {
        declared.iter().any(|kind| has_type(choice, kind)) || is_nullable && choice.is_null()
    };
    let has_misfit = !json::items(schema.get("enum")?).iter().all(fits);
    has_misfit.then(|| ("enum", "has an `enum` with a choice that is not of its `type`".to_owned()))
}

fn has_type(value: &Value, kind: &str) -> bool {
    match kind {
        "null" => value.is_null(),
        "boolean" => value.is_boolean(),
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    }
}
