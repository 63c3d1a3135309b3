//! A connector has more tools than a model's API accepts.

use crate::analysis::lint::rule::{Check, LintRule};
use crate::model::catalog::Catalog;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "too-many-tools",
        severity: Severity::Warning,
        fix: "Offer fewer tools, or let the user choose groups of them.",
    },
    check: Check::ToolList(check),
};

const LIMITS: [(&str, usize); 2] = [("OpenAI's API", 128), ("Gemini's API", 512)];

fn check(catalog: &Catalog) -> Option<String> {
    let count = catalog.tools.items.len();
    let exceeded: Vec<_> = LIMITS
        .iter()
        .filter(|(_, limit)| count > *limit)
        .map(|(api, limit)| format!("{api} accepts at most {limit}"))
        .collect();
    (!exceeded.is_empty())
        .then(|| format!("There are {count} tools, and {}", exceeded.join(", and ")))
}
