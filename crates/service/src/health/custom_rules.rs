//! Reads a workspace's own rules for errors.

use schemars::JsonSchema;
use serde::Serialize;
use toolvouch_core::analysis::classify::{Category, OperatorRule, Rules};
use toolvouch_core::json;
use toolvouch_store::health as rows;

/// Ten times what a record remembers.
pub(super) const REPLAYED: usize = 1_000;

#[derive(Serialize, JsonSchema)]
pub struct Rule {
    pub name: String,
    pub pattern: String,
    #[schemars(with = "Category")]
    pub category: String,
}

pub(crate) fn compile(stored: &[rows::Rule]) -> Rules {
    Rules::new(
        stored
            .iter()
            .filter_map(|rule| {
                OperatorRule::new(&rule.name, &rule.pattern, json::from_word(&rule.category)?).ok()
            })
            .collect(),
    )
}
