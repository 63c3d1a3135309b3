//! A schema is not valid in its own draft, or has a `$ref` that cannot be resolved.

use serde_json::{Value, json};

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::schemas::{roots, validate_in_older_draft};
use crate::model::catalog::visit_schemas;
use crate::model::finding::{Rule, Severity};
use crate::schema::parameters::resolve;

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "invalid-schema",
        severity: Severity::Error,
        fix: "Correct the schema at that place.",
    },
    check: Check::EachTool(check),
};

const MAX_REF_CHAIN: usize = 32;

fn check(review: &mut Review<'_>) {
    for (start, root) in roots(review.definition) {
        let validation = validate_in_older_draft(root)
            .unwrap_or_else(|| jsonschema::draft202012::meta::validate(root));
        if let Err(error) = validation {
            let place = format!("{start}{}", error.instance_path());
            review.report(&place, "has a schema that is not valid", Some(&error.to_string()));
        }
        visit_schemas(root, start, &mut |schema, place| {
            if let Some(reference) = schema.get("$ref").and_then(Value::as_str)
                && (reference == "#" || reference.starts_with("#/"))
                && let Some(problem) = problem_with(reference, root)
            {
                review.report(&format!("{place}/$ref"), problem, Some(reference));
            }
        });
    }
}

fn problem_with(reference: &str, root: &Value) -> Option<&'static str> {
    let Some(target) = resolve(root, &json!({ "$ref": reference })) else {
        return Some("has a `$ref` that points to a missing definition");
    };
    let mut chain = std::iter::successors(Some(target), |next| resolve(root, next));
    chain.nth(MAX_REF_CHAIN).map(|_| "has a `$ref` that refers only to itself")
}
