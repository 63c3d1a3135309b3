//! Validates the values that a schema itself contains, such as its `default`.

use serde_json::{Map, Value};

use super::rule::Review;
use super::schemas::INPUT;
use crate::model::catalog::visit_schemas;
use crate::schema::parameters::resolve;
use crate::schema::validator::{breach_of, is_quick};

/// Each validation compiles a schema.
const MAX_VALUES_PER_TOOL: usize = 200;

/// The values of one schema, each after its pointer inside that schema.
pub(super) type Values = fn(&Map<String, Value>) -> Vec<(String, &Value)>;

/// `noun` is what the message calls such a value, such as "a `default`".
pub(super) fn check(review: &mut Review<'_>, noun: &str, values: Values) {
    let root = &review.definition["inputSchema"];
    let mut remaining = MAX_VALUES_PER_TOOL;
    visit_schemas(root, INPUT, &mut |keywords, place| {
        for (inner, value) in values(keywords).into_iter().take(remaining) {
            remaining -= 1;
            if let Some(breach) = breach(root, keywords, value) {
                let what = if value.is_null() { " of null" } else { "" };
                let problem = format!("has {noun}{what} that its own schema does not allow");
                review.report(&format!("{place}/{inner}"), &problem, Some(&breach));
            }
        }
    });
}

/// A schema that might take long to evaluate is left out.
fn breach(root: &Value, keywords: &Map<String, Value>, value: &Value) -> Option<String> {
    if value.is_null() && keywords.get("nullable") == Some(&Value::Bool(true)) {
        return None;
    }
    let mut schema = Value::Object(keywords.clone());
    if let Some(target) = resolve(root, &schema).filter(|target| target.is_object()) {
        schema = target.clone();
    }
    if let Some(draft) = root.get("$schema") {
        schema["$schema"] = draft.clone();
    }
    is_quick(&schema, Some(value)).then(|| breach_of(&schema, value))?
}
