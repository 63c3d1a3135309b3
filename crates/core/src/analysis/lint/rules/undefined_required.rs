//! A schema requires a property that it does not define.

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::schemas::INPUT;
use crate::json::items;
use crate::model::catalog::visit_schemas;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "undefined-required",
        severity: Severity::Warning,
        fix: "Add that name to `properties`, or take it out of `required`.",
    },
    check: Check::EachTool(check),
};

fn check(review: &mut Review<'_>) {
    let tool = review.definition;
    visit_schemas(&tool["inputSchema"], INPUT, &mut |schema, place| {
        // A branch may require what its parent defines, and a parent what its branches do.
        let is_self_contained = schema.get("type").is_some_and(|kind| kind == "object")
            && ["$ref", "allOf", "anyOf", "oneOf", "patternProperties"]
                .iter()
                .all(|key| !schema.contains_key(*key));
        let Some(properties) = schema.get("properties").filter(|_| is_self_contained) else {
            return;
        };
        let required = schema.get("required").map_or(&[][..], items);
        for (index, name) in required.iter().enumerate() {
            if let Some(name) = name.as_str().filter(|name| properties.get(name).is_none()) {
                let problem = "requires a property that it does not define";
                review.report(&format!("{place}/required/{index}"), problem, Some(name));
            }
        }
    });
}
