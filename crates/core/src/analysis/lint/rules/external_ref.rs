//! A schema refers to another document.

use serde_json::Value;

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::schemas::roots;
use crate::model::catalog::visit_schemas;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "external-ref",
        severity: Severity::Warning,
        fix: "Move that schema into the tool's own `$defs`. MCP clients do not fetch a `$ref`.",
    },
    check: Check::EachTool(check),
};

fn check(review: &mut Review<'_>) {
    for (start, root) in roots(review.definition) {
        visit_schemas(root, start, &mut |schema, place| {
            // An `$id` or an `$anchor` may give that name to a part of the same schema.
            if let Some(reference) = schema.get("$ref").and_then(Value::as_str)
                && !reference.starts_with('#')
                && root.get("$id").is_none()
                && !has_embedded(root, reference)
            {
                review.report(
                    &format!("{place}/$ref"),
                    "has a `$ref` to another document",
                    Some(reference),
                );
            }
        });
    }
}

fn has_embedded(root: &Value, reference: &str) -> bool {
    const MAX_SEARCHED: usize = 200;
    let document = reference.split('#').next().unwrap_or_default();
    let mut defined = ["$defs", "definitions"].into_iter().filter_map(|key| root[key].as_object());
    defined.any(|named| named.values().take(MAX_SEARCHED).any(|schema| schema["$id"] == document))
}
