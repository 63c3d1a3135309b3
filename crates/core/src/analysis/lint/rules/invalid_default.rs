//! A `default` does not match the schema that it is in.

use crate::analysis::lint::own_values;
use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "invalid-default",
        severity: Severity::Warning,
        fix: "Change the default or the schema so that they agree. Models and forms send a default as it is.",
    },
    check: Check::EachTool(check),
};

fn check(review: &mut Review<'_>) {
    own_values::check(review, "a `default`", |schema| {
        schema.get("default").map(|value| ("default".to_owned(), value)).into_iter().collect()
    });
}
