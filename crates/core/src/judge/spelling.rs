//! Finds unwanted text however an answer spells it. An absence must not rest on spacing, quotes or
//! escapes.

use unicode_normalization::UnicodeNormalization;

use crate::redact::search_unescaped;

const PUNCTUATION: &str = ":,={}[]";

pub struct AnySpelling {
    plain: String,
    /// Text that has no quotes of its own also matches with some: `status: error` in
    /// `{"status":"error"}`.
    keeps_quotes: bool,
}

impl AnySpelling {
    pub fn of(text: &str) -> Self {
        let keeps_quotes = text.contains(['"', '\'']);
        Self { plain: normalise(text, keeps_quotes), keeps_quotes }
    }

    pub fn is_in(&self, text: &str) -> bool {
        let find = |view: &[u8]| {
            let is_found =
                normalise(&String::from_utf8_lossy(view), self.keeps_quotes).contains(&self.plain);
            is_found.then_some(0..0).into_iter().collect()
        };
        !self.plain.trim().is_empty() && !search_unescaped(text.as_bytes(), &find).is_empty()
    }
}

/// One space for any run of white space, and none beside JSON's punctuation. One kind of quote.
fn normalise(text: &str, keeps_quotes: bool) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut add = |character: char| match character {
        '"' | '\'' => plain.extend(keeps_quotes.then_some('"')),
        _ if character.is_whitespace() => {
            if !plain.ends_with(|last| last == ' ' || PUNCTUATION.contains(last)) {
                plain.push(' ');
            }
        }
        _ => {
            if PUNCTUATION.contains(character) && plain.ends_with(' ') {
                plain.pop();
            }
            plain.push(character);
        }
    };
    match text.is_ascii() {
        true => text.chars().for_each(&mut add),
        false => text.nfc().for_each(&mut add),
    }
    plain
}
