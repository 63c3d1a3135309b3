//! An array in an input schema does not describe its items.

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::schemas::INPUT;
use crate::model::catalog::{types, visit_schemas};
use crate::model::finding::Rule;

pub(super) const RULE: LintRule =
    LintRule { rule: Rule::ARRAY_WITHOUT_ITEMS, check: Check::EachDefinition(check) };

fn check(review: &mut Review<'_>) {
    let tool = review.definition;
    visit_schemas(&tool["inputSchema"], INPUT, &mut |schema, place| {
        let is_array =
            schema.get("type").is_some_and(|kind| types(kind).any(|kind| kind == "array"));
        if is_array && !schema.contains_key("items") && !schema.contains_key("prefixItems") {
            review.report(place, &format!("has an array with no `items` at {place}"), None);
        }
    });
}
