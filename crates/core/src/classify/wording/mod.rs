//! Decides by an error's words, from the table in `rules.txt`.
//!
//! The table holds phrases, not regular expressions: it reads as the errors do, one phrase covers every
//! casing of a name, and there is next to nothing to compile.

mod phrase;
mod table;
mod words;

use std::sync::LazyLock;

pub(super) use words::without_frames;

use super::Classification;
use crate::limits::MIB;
use table::Table;

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::parse(include_str!("terms.txt"), include_str!("rules.txt")).expect("the built-in rules are valid")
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

/// A message whole, or the two ends of a huge one: that is where an error says what it is.
pub(super) fn ends(message: &str) -> Vec<&str> {
    if message.len() <= MIB {
        return vec![message];
    }
    let (head, tail) = (MIB / 2, message.len() - MIB / 2);
    vec![&message[..message.floor_char_boundary(head)], &message[message.ceil_char_boundary(tail)..]]
}
