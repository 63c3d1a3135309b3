//! A tool has a name that MCP allows, but that a model's API rejects.

use crate::analysis::lint::naming::{Naming, rejecting_apis};
use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::model::catalog;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule { rule: Rule::TOOL_NAME, check: Check::EachTool(check) };

impl Rule {
    /// Public, because the tools of an npm package are exempt.
    pub const TOOL_NAME: Self = Self {
        id: "tool-name",
        severity: Severity::Warning,
        fix: "Use up to 64 letters, digits, `_` and `-`, and start with a letter.",
    };
}

const NAMINGS: &[Naming] = &[
    Naming { api: "OpenAI", punctuation: "-", max_length: 64, starts_with_a_letter: false },
    Naming { api: "Anthropic", punctuation: "-", max_length: 128, starts_with_a_letter: false },
    Naming { api: "Gemini", punctuation: "-.:", max_length: 128, starts_with_a_letter: true },
];

fn check(review: &mut Review<'_>) {
    if let Some(apis) = rejecting_apis(NAMINGS, catalog::name(review.definition)) {
        review.report("/name", &format!("has a name that is not allowed in {apis}"), None);
    }
}
