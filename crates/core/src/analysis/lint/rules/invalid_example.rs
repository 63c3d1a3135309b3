//! An example does not match the schema that it is in.

use crate::analysis::lint::own_values;
use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::json::items;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "invalid-example",
        severity: Severity::Warning,
        fix: "Change the example or the schema so that they agree. Models copy examples.",
    },
    check: Check::EachTool(check),
};

fn check(review: &mut Review<'_>) {
    own_values::check(review, "an example", |schema| {
        let listed = schema.get("examples").map_or(&[][..], items).iter().enumerate();
        let listed = listed.map(|(at, value)| (format!("examples/{at}"), value));
        // OpenAPI 3.0 has this form.
        listed.chain(schema.get("example").map(|value| ("example".to_owned(), value))).collect()
    });
}
