//! A parameter has a name that MCP allows, but that a model's API rejects.

use crate::analysis::lint::naming::{Naming, rejecting_apis};
use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::json;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "parameter-name",
        severity: Severity::Warning,
        fix: "Use up to 64 letters, digits and `_`, and start with a letter.",
    },
    check: Check::EachTool(check),
};

const NAMINGS: &[Naming] = &[
    Naming { api: "Anthropic", punctuation: "-.", max_length: 64, starts_with_a_letter: false },
    Naming { api: "Gemini", punctuation: "", max_length: 64, starts_with_a_letter: true },
];

fn check(review: &mut Review<'_>) {
    let Some(properties) = review.definition["inputSchema"]["properties"].as_object() else {
        return;
    };
    for name in properties.keys() {
        if let Some(apis) = rejecting_apis(NAMINGS, name) {
            let problem = format!("has a parameter whose name is not allowed in {apis}");
            review.report(&json::pointer("/inputSchema/properties", name), &problem, Some(name));
        }
    }
}
