//! Applies the rules in `rules/` to the definitions that a connector lists.

mod naming;
mod own_values;
mod rule;
pub(crate) mod rules;
mod schemas;
mod strings;
mod tokens;

use crate::model::catalog::{self, Catalog, LISTS};
use crate::model::finding::Violation;
use rule::{Check, LintRule, Review};
use rules::{ESSENTIAL, LINT_ONLY};
pub use tokens::tokens_of_tools;

/// The problems that every run reports, because they break clients.
pub fn essentials(catalog: &Catalog) -> Vec<Violation> {
    apply(&ESSENTIAL.iter().collect::<Vec<_>>(), catalog)
}

/// All problems, grouped by rule.
pub fn everything(catalog: &Catalog) -> Vec<Violation> {
    let rules: Vec<_> = ESSENTIAL.iter().chain(LINT_ONLY).collect();
    let mut violations = apply(&rules, catalog);
    violations
        .sort_by_key(|violation| rules.iter().position(|lint| lint.rule.id == violation.rule.id));
    violations
}

fn apply(rules: &[&LintRule], catalog: &Catalog) -> Vec<Violation> {
    let mut all = Vec::new();
    for ((key, unique_field, _), (noun, list)) in LISTS.into_iter().zip(catalog.lists()) {
        for (index, definition) in list.items.iter().enumerate() {
            let pointer = format!("/{key}/{index}");
            let is_duplicate =
                unique_field == "name" && list.position(catalog::name(definition)) != Some(index);
            let mut violations = Vec::new();
            for lint in rules {
                let check = match lint.check {
                    Check::EachDefinition(check) => check,
                    Check::EachTool(check) if noun == "tool" => check,
                    Check::EachTool(_) | Check::ToolList(_) | Check::ToolPairs(_) => continue,
                };
                check(&mut Review {
                    rule: lint.rule,
                    noun,
                    definition,
                    pointer: &pointer,
                    is_duplicate,
                    violations: &mut violations,
                });
            }
            all.append(&mut violations);
        }
    }
    for lint in rules {
        match lint.check {
            Check::ToolList(check) => all.extend(
                check(catalog).map(|message| Violation::new(lint.rule, message).at("/tools")),
            ),
            Check::ToolPairs(check) => all.extend(check(catalog, lint.rule)),
            Check::EachDefinition(_) | Check::EachTool(_) => {}
        }
    }
    all
}
