//! The definition under review, and its findings.

use serde_json::Value;

use crate::model::catalog;
use crate::model::finding::{Rule, Violation};

/// One definition can repeat a fault without end.
const MAX_FINDINGS_PER_DEFINITION: usize = 100;

/// One item of a list, and what has been found in it.
pub(crate) struct Review<'a> {
    pub(crate) noun: &'static str,
    pub(crate) definition: &'a Value,
    pub(crate) pointer: String,
    pub(crate) found: Vec<Violation>,
}

impl Review<'_> {
    /// `place` is a pointer inside the definition, and `fault` follows the definition's name in the message.
    pub(crate) fn note(&mut self, rule: Rule, place: &str, fault: &str, quote: Option<&str>) {
        if self.found.len() < MAX_FINDINGS_PER_DEFINITION {
            let message = format!("The {} `{}` {fault}", self.noun, catalog::name(self.definition));
            let seen = Violation::new(rule, message).at(format!("{}{place}", self.pointer));
            self.found.push(Violation { quote: quote.map(str::to_owned), ..seen });
        }
    }

    pub(crate) fn is_tool(&self) -> bool {
        self.noun == "tool"
    }
}
