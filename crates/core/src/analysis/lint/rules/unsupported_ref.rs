//! A `$ref` points to a part of the schema that is not a definition.

use serde_json::{Value, json};

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::schemas::INPUT;
use crate::model::catalog::visit_schemas;
use crate::model::finding::{Rule, Severity};
use crate::schema::parameters::resolve;

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "unsupported-ref",
        severity: Severity::Warning,
        fix: "Write the schema out at that place, or move it into `$defs` and refer to it there.",
    },
    check: Check::EachTool(check),
};

fn check(review: &mut Review<'_>) {
    let root = &review.definition["inputSchema"];
    visit_schemas(root, INPUT, &mut |schema, place| {
        // One that leads nowhere, or only to another, is reported as `invalid-schema`.
        if let Some(reference) = schema.get("$ref").and_then(Value::as_str)
            && reference.starts_with("#/")
            && !["#/$defs/", "#/definitions/"].iter().any(|start| reference.starts_with(start))
            && resolve(root, &json!({ "$ref": reference }))
                .is_some_and(|to| to.get("$ref").is_none())
        {
            let problem =
                "has a `$ref` that does not point into `$defs`, which some model APIs refuse";
            review.report(&format!("{place}/$ref"), problem, Some(reference));
        }
    });
}
