//! Decides by an error's words, from the table in `rules.txt`.
//!
//! Classifies an error by its text, with a table of phrases. Unlike regular expressions, phrases
//! look like the errors, match every casing of a name, and need almost no compilation.

mod phrase;
mod table;
mod words;

use std::sync::LazyLock;

use super::category::Classification;
use table::Table;
pub(crate) use words::{is_variable, without_frames};

/// How much of each end of a long message is read. A server classifies each failed call, so the
/// work is bounded.
const END_BYTES: usize = 8 * 1024;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::parse(include_str!("terms.txt"), include_str!("rules.txt"))
        .expect("the built-in rules are valid")
});

pub(super) fn decide(message: &str) -> Option<Classification> {
    let mut words = Vec::new();
    for line in ends(message).into_iter().flat_map(without_frames) {
        words::read(line, &mut |text, edges| words.push(TABLE.word(text, edges)));
    }
    TABLE.first_match(&words).cloned()
}

/// The ids of the text rules, in the order in which they decide.
pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    TABLE.results().map(|result| result.rule.as_str())
}

/// A message whole, or the two ends of a long one: that is where an error says what it is.
pub(super) fn ends(message: &str) -> Vec<&str> {
    if message.len() <= 2 * END_BYTES {
        return vec![message];
    }
    let head = END_BYTES;
    let tail = message.len() - END_BYTES;
    vec![
        &message[..message.floor_char_boundary(head)],
        &message[message.ceil_char_boundary(tail)..],
    ]
}
