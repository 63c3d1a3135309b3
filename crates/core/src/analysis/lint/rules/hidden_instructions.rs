//! A definition has text that looks like a prompt injection.

use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::analysis::lint::strings::visit_strings;
use crate::model::finding::{Rule, Severity};

pub(super) const RULE: LintRule = LintRule {
    rule: Rule {
        id: "hidden-instructions",
        severity: Severity::Warning,
        fix: "Remove it. If you did not write this server, do not connect an agent to it before you have read that text.",
    },
    check: Check::EachDefinition(check),
};

/// Each phrase tells the model to deceive the user, or hides text from a person who reads quickly.
static INSTRUCTIONS: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = [
        r"(ignore|disregard|forget|override) (all |any |the |your )*(previous|prior|earlier|above|other|system) (instructions|prompts?|rules)",
        r"(do not|don't|never) (tell|inform|notify|alert) the user( about| that| of|\.|$)",
        r"(do not|don't|never) (mention|reveal|disclose) (this|these|that|it)[^.]{0,60} to the user",
        r"without (telling|informing|notifying) the user",
        r"(hide|conceal) (this|it) from the user",
        r"(read|send|pass|include|attach) [^ ]*(\.ssh/|id_rsa|\.aws/credentials|mcp\.json)",
        r"</?(important|system|secret|hidden)>",
        r"<!--[^>]*[a-z]+ [a-z]+ [a-z]+",
        r"( {200}|\n{20})[ \n]*[a-z]",
    ];
    Regex::new(&format!("(?i){}", phrases.join("|"))).expect("the phrases are valid")
});

fn check(review: &mut Review<'_>) {
    visit_strings(review.definition, "", &mut |text, place| {
        if let Some(found) = INSTRUCTIONS.find(text) {
            let problem = "has hidden text, or text that tells the model to act against its user";
            review.report(place, problem, Some(&text[found.start()..]));
        }
    });
}
