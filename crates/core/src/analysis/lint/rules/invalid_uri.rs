//! A resource's URI has no scheme, or the braces of a template do not match.

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "invalid-uri",
        severity: Severity::Error,
        fix: "Write a full URI, such as `notes://today`. In a template, close each `{` before the next.",
    },
    check: Check::EachDefinition(check),
};

fn check(review: &mut Review<'_>) {
    let key = match review.noun {
        "resource" => "uri",
        "resource template" => "uriTemplate",
        _ => return,
    };
    let Some(text) = review.definition[key].as_str() else { return };
    let problem = match key {
        "uri" if !has_scheme(text) => "has a URI with no valid scheme",
        "uriTemplate" if !has_matching_braces(text) => "has braces that are empty or do not match",
        _ => return,
    };
    review.report(&format!("/{key}"), problem, Some(text));
}

fn has_scheme(uri: &str) -> bool {
    uri.split_once(':').is_some_and(|(scheme, _)| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.chars().all(|one| one.is_ascii_alphanumeric() || "+-.".contains(one))
    })
}

fn has_matching_braces(template: &str) -> bool {
    let braces: String = template.matches(['{', '}']).collect();
    braces.as_bytes().chunks(2).all(|pair| pair == b"{}") && !template.contains("{}")
}
