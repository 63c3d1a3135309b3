//! Classifies an error. The operator's rules apply first, then known facts, then the error's text.

mod by_arguments;
mod category;
mod custom_rules;
mod facts;
mod failure;
mod fingerprint;
mod missing_dependency;
mod named_arguments;
mod schema_paths;
mod wording;

use crate::model::outcome::Outcome;
pub use category::Category;
pub(crate) use category::Classification;
pub use custom_rules::{InvalidRule, OperatorRule, Rules};
pub use failure::Failure;
pub use fingerprint::fingerprint;
pub use wording::rule_ids as wording_rule_ids;

/// `None` for a success.
pub fn outcome(outcome: &Outcome, rules: &Rules) -> Option<Classification> {
    Failure::of(outcome).map(|failed| failure(&failed, rules))
}

/// For an execution's error of which only the text is known.
pub fn message(message: &str, rules: &Rules) -> Classification {
    failure(&Failure::new(message), rules)
}

pub fn failure(failure: &Failure, rules: &Rules) -> Classification {
    rules.overrule(failure).unwrap_or_else(|| facts::decide(failure))
}
