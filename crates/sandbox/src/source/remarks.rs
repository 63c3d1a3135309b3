//! Errors and warnings about a source.

use toolvouch_core::model::validation::Remark;

use super::lines::Lines;

/// The limit for each kind. More would not help an author, and each one costs a search for its
/// column.
pub(crate) const MAX_REMARKS: usize = 100;

/// A remark about the source as a whole.
pub fn unplaced(kind: &str, message: String) -> Remark {
    Remark { kind: kind.to_owned(), message, line: None, column: None }
}

pub(crate) fn remark(lines: &Lines, offset: u32, kind: &str, message: &str) -> Remark {
    let (line, column) = lines.position(offset as usize);
    Remark {
        kind: kind.to_owned(),
        message: shorten(message, 500),
        line: Some(line),
        column: Some(column),
    }
}

pub(crate) fn add_once(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|known| known == item) {
        list.push(item.to_owned());
    }
}

/// Names and messages come from the guest, and can be of any length.
pub(crate) fn shorten(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
