//! A `pattern` has syntax that JavaScript's regular expressions lack.

use serde_json::Value;

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::schemas::roots;
use crate::model::catalog::visit_schemas;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "unportable-pattern",
        severity: Severity::Warning,
        fix: "Write the pattern as JavaScript does: `^` and `$`, `(?<name>...)`, and no flags inside it.",
    },
    check: Check::EachTool(check),
};

fn check(review: &mut Review<'_>) {
    for (start, root) in roots(review.definition) {
        visit_schemas(root, start, &mut |schema, place| {
            if let Some(pattern) = schema.get("pattern").and_then(Value::as_str)
                && let Some(syntax) = foreign_syntax(pattern)
            {
                let problem =
                    format!("has a `pattern` with `{syntax}`, which JavaScript does not have");
                review.report(&format!("{place}/pattern"), &problem, Some(pattern));
            }
        });
    }
}

fn foreign_syntax(pattern: &str) -> Option<&'static str> {
    const FOREIGN: [&str; 10] =
        [r"\A", r"\Z", r"\z", "(?P<", "(?>", "(?#", "(?i)", "(?m)", "(?s)", "(?x)"];
    let mut characters = pattern.char_indices();
    let mut is_in_class = false;
    while let Some((at, character)) = characters.next() {
        if let Some(found) = FOREIGN.into_iter().find(|syntax| pattern[at..].starts_with(syntax))
            && !is_in_class
        {
            return Some(found);
        }
        match character {
            '\\' => drop(characters.next()),
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            _ => {}
        }
    }
    None
}
