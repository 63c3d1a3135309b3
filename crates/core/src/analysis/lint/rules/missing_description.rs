//! A tool or a prompt has no description for a model to choose it by.

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "missing-description",
        severity: Severity::Warning,
        fix: "Say what it does and when to use it. A model chooses by the description.",
    },
    check: Check::EachDefinition(check),
};

fn check(review: &mut Review<'_>) {
    let description = review.definition["description"].as_str().unwrap_or_default();
    if matches!(review.noun, "tool" | "prompt") && description.trim().is_empty() {
        review.report("", "has no description", None);
    }
}
