//! Two definitions in one list have the same name.

use crate::analysis::lint::rule::{Check, LintRule, Review};
use crate::model::finding::Rule;

pub(super) const RULE: LintRule =
    LintRule { rule: Rule::DUPLICATE_NAME, check: Check::EachDefinition(check) };

fn check(review: &mut Review<'_>) {
    if review.is_duplicate {
        review.report("/name", "has the same name as an earlier one", None);
    }
}
