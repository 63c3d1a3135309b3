//! A template is listed as a resource, or a resource as a template.

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "misplaced-resource",
        severity: Severity::Warning,
        fix: "List a URI with `{variables}` in `resources/templates/list`, and any other in `resources/list`.",
    },
    check: Check::EachDefinition(check),
};

fn check(review: &mut Review<'_>) {
    let definition = review.definition;
    match (review.noun, definition["uri"].as_str(), definition["uriTemplate"].as_str()) {
        ("resource", Some(uri), _) if has_variable(uri) => {
            review.report("/uri", "has a template as its URI, so it cannot be read", Some(uri));
        }
        ("resource template", _, Some(template)) if !template.contains(['{', '}']) => {
            let problem = "has no variable, and many hosts show only resources";
            review.report("/uriTemplate", problem, Some(template));
        }
        _ => {}
    }
}

/// The Python SDK escapes the braces.
fn has_variable(uri: &str) -> bool {
    let uri = uri.replace("%7B", "{").replace("%7D", "}");
    let is_name = |name: &str| {
        !name.is_empty()
            && name.chars().all(|one| one.is_alphanumeric() || "_-.,*+?/#&".contains(one))
    };
    let mut after_braces = uri.split('{').skip(1);
    after_braces.any(|rest| rest.split_once('}').is_some_and(|(name, _)| is_name(name)))
}
