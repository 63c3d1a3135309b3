//! What can be wrong inside an answer that the protocol accepts.

mod content_mismatch;
mod garbled_text;
mod internals;
mod media_type;
mod unrendered_value;
mod unsafe_number;

use super::plan::{Case, Scenario};
use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;
use crate::model::unflagged_error;
use crate::model::unflagged_error::reads_like_an_error;
pub use internals::has_stack_trace;

/// Each message follows the tool's name. `known_paths` are those that the user gave the server.
pub fn review(case: &Case, answer: &Answer, known_paths: &[String]) -> Vec<Violation> {
    let is_error = answer.is_refusal() || reads_like_an_error(answer);
    let mut found = Vec::new();
    let is_invalid = case.scenario == Scenario::Validation;
    let is_plain =
        unflagged_error::is_in(answer) && !unflagged_error::is_asked_for(&case.args(), answer);
    if is_plain || is_invalid && unflagged_error::sounds_like_a_refusal(answer) {
        let seen = Violation::new(Rule::ERROR_AS_SUCCESS, "returns an error without `isError`");
        found.push(seen.quoting(answer.text()));
    }
    found.extend(garbled_text::find(answer));
    found.extend(internals::stack_trace(answer, is_error).or_else(|| {
        internals::internal_path(answer, &case.args(), known_paths).filter(|_| is_error)
    }));
    if !is_error {
        found.extend(unsafe_number::find(answer));
        found.extend(content_mismatch::find(answer));
        found.extend(media_type::find(answer));
        // An invalid argument may fairly be repeated as `undefined`.
        found.extend(
            unrendered_value::find(answer).filter(|_| case.scenario == Scenario::HappyPath),
        );
    }
    found
}
