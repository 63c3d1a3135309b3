//! Small helpers for writing messages.

use std::time::Duration;

use heck::ToSnakeCase;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// `1 tool`, `3 tools`.
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// `1 try`, `3 tries`.
pub fn tries(number: usize) -> String {
    format!("{number} {}", if number == 1 { "try" } else { "tries" })
}

/// `12 ms`, `1.5 s`, `30 s`.
pub fn duration(duration: Duration) -> String {
    match duration.as_millis() {
        millis @ 0..1000 => format!("{millis} ms"),
        _ => format!("{} s", (duration.as_secs_f64() * 10.0).round() / 10.0),
    }
}

pub fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

/// A rough count of a model's tokens in this much text.
pub fn tokens(bytes: usize) -> usize {
    bytes / 4
}

/// `a`, `a and b`, `a, b and c`.
pub fn and(parts: &[&str]) -> String {
    match parts {
        [maximum @ .., last] if !maximum.is_empty() => format!("{} and {last}", maximum.join(", ")),
        _ => parts.concat(),
    }
}

/// Names in backticks, cut off where the list stops being readable.
pub fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 24;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// The known name that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_COMPARED_LENGTH: usize = 128;
    let folded =
        |name: &str| name.chars().take(MAX_COMPARED_LENGTH).collect::<String>().to_lowercase();
    let typed = folded(typed);
    let likeness = |name: String| match strsim::osa_distance(&typed, &name) {
        // Two swapped letters leave a short name with almost no likeness by the other measure.
        1 => 0.99,
        _ => strsim::jaro_winkler(&typed, &name),
    };
    known
        .into_iter()
        .map(|name| (likeness(folded(name)), name))
        .filter(|(likeness, _)| *likeness > 0.75)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, name)| name)
}

/// Whether two names differ by one slip of the finger, or only in their casing.
pub fn is_typo(typed: &str, name: &str) -> bool {
    const COMPARED_BYTES: std::ops::RangeInclusive<usize> = 3..=128;
    let folded = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    typed != name
        && [typed, name].iter().all(|text| COMPARED_BYTES.contains(&text.len()))
        && strsim::osa_distance(&folded(typed), &folded(name)) <= 1
}

/// As a Windows path such as `C:\Users` does.
pub fn starts_with_drive(text: &str) -> bool {
    matches!(text.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

/// As one word of a command that the reader is told to type.
pub fn shell_word(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || r"\/:._-".contains(letter);
    match cfg!(windows) {
        true if word.chars().all(is_plain) => word.to_owned(),
        true => format!("\"{word}\""),
        false => shlex::try_quote(word).map_or(word.to_owned(), Into::into),
    }
}

/// A fix that offers the nearest known name, or else all of them.
pub fn suggest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match nearest(typed, known.clone()) {
        Some(name) => format!("Did you mean `{name}`?"),
        None => format!("Use one of {}.", names(known)),
    }
}

/// As whole words in any casing, so that `apiKey` is found in "API key is missing".
pub fn mentions(message: &str, name: &str) -> bool {
    const SEARCHED_BYTES: usize = 4_096;
    let in_words = |text: &str| text[..text.floor_char_boundary(SEARCHED_BYTES)].to_snake_case();
    let name = in_words(name);
    !name.is_empty() && format!("_{}_", in_words(message)).contains(&format!("_{name}_"))
}

/// Spells out the characters that could steer a terminal, reorder text or break XML. The spelling
/// is JSON's own, so serialized JSON stays valid.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\r' if characters.peek() == Some(&'\n') => {}
            '\n' | '\t' => escaped.push(character),
            '\0'..='\x1f'
            | '\x7f'..='\u{9f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}'
            | '\u{fffe}'
            | '\u{ffff}' => escaped.push_str(&format!("\\u{:04x}", character as u32)),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Text as it stands in a URL's path or query.
pub fn percent_encode(text: &str) -> String {
    const RESERVED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Whether all of `text` fits a pattern in which `*` stands for anything.
pub fn fits_pattern(text: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return text == pattern };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inside = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inside
        .and_then(|inside| {
            middle.split('*').try_fold(inside, |left, part| Some(left.split_once(part)?.1))
        })
        .is_some()
}
