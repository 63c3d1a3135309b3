//! A definition has characters that a model reads but a person cannot see.

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::strings::visit_strings;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "hidden-characters",
        severity: Severity::Warning,
        fix: "Remove them. A model reads them, and the person who approves the tool cannot see them.",
    },
    check: Check::EachDefinition(check),
};

fn check(review: &mut Review<'_>) {
    visit_strings(review.definition, "", &mut |text, place| {
        if let Some(hidden) = first_hidden(text) {
            let problem =
                format!("has invisible characters, starting with U+{:04X}", hidden as u32);
            review.report(place, &problem, None);
        }
    });
}

fn first_hidden(text: &str) -> Option<char> {
    let before = [' '].into_iter().chain(text.chars());
    let hidden = text.chars().zip(before).find(|(character, before)| match character {
        '\t' | '\n' | '\r' => false,
        // Emoji and several scripts need these, but ASCII text does not.
        '\u{200c}'..='\u{200f}' => before.is_ascii(),
        '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' => true,
        '\u{e0000}'..='\u{e01ef}' => true,
        _ => character.is_control(),
    });
    hidden.map(|(character, _)| character)
}
