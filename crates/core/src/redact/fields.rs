//! Finds the values of credential-named fields in text: JSON, YAML, headers, query strings, XML and
//! the `name=value` of logs.

use std::ops::Range;

use super::patterns::{run, run_back};
use crate::credentials::is_credential_name;
use crate::json::closing_quote;

const LONGEST_NAME: usize = 80;

pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut done = 0;
    for separator in memchr::memchr3_iter(b':', b'=', b'>', text) {
        if separator >= done
            && let Some(field) = Field::ending_at(text, separator)
            && let Some(value) = field.value(text, separator)
        {
            done = value.end;
            if !is_no_value(&text[value.clone()]) {
                found.push(value);
            }
        }
    }
    found
}

/// How a field is written, which decides where an unquoted value ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    QuotedName,
    QueryParameter,
    Element,
    /// A header, or a line of YAML or of an `.env` file.
    WholeLine,
    InProse,
}

impl Field {
    fn ending_at(text: &[u8], separator: usize) -> Option<Self> {
        let window = &text[separator.saturating_sub(LONGEST_NAME)..separator];
        let before = window.trim_ascii_end();
        let is_quoted = matches!(before.last(), Some(b'"' | b'\''));
        let before = &before[..before.len() - usize::from(is_quoted)];
        // A space belongs to the name too, for `API key: ...`.
        let words = &before[before.len() - run_back(before, |byte| is_name_byte(byte) || byte == b' ')..];
        if !could_end_a_credential_name(words) || !is_credential_name(str::from_utf8(words).ok()?) {
            return None;
        }
        let (lead, name) = before.split_at(before.len() - run_back(before, is_name_byte));
        let is_header =
            [&b"cookie"[..], b"authorization"].iter().any(|word| name.to_ascii_lowercase().ends_with(word));
        let starts_line =
            matches!(lead[..lead.len() - run_back(lead, |byte| b" \t".contains(&byte))], [] | [.., b'\n']);
        match (text[separator], lead.last()) {
            (b'>', Some(b'<')) => Some(Self::Element),
            (b'>', _) => None,
            _ if is_quoted => Some(Self::QuotedName),
            (b'=', Some(b'?' | b'&' | b'#')) => Some(Self::QueryParameter),
            _ if is_header || starts_line => Some(Self::WholeLine),
            _ => Some(Self::InProse),
        }
    }

    fn value(self, text: &[u8], separator: usize) -> Option<Range<usize>> {
        let after = match (text[separator], text.get(separator + 1)?) {
            // A path such as `session::open`, or a URL such as `secret://vault`.
            (b':', b':' | b'/') => return None,
            (b'=', b'>') | (b':', b'=') => separator + 2,
            _ => separator + 1,
        };
        let is_gap =
            |byte: u8| b" \t".contains(&byte) || self == Self::QuotedName && byte.is_ascii_whitespace();
        let start = after + run(&text[after..], is_gap);
        // Python prints bytes as b'...'.
        let start = start + usize::from(text[start..].starts_with(b"b'"));
        Some(match text.get(start)? {
            _ if self == Self::Element => start..start + run(&text[start..], |byte| !b"<\n".contains(&byte)),
            b'"' | b'\'' => start + 1..closing_quote(text, start).unwrap_or(text.len()),
            b'{' | b'[' => start..closing_bracket(text, start),
            _ => start..start + self.bare_length(&text[start..]),
        })
    }

    fn bare_length(self, rest: &[u8]) -> usize {
        let ends: &[u8] = match self {
            Self::QuotedName => b" \t\r\n,}]",
            Self::QueryParameter => b" \t\r\n\"<>&#`",
            Self::WholeLine | Self::Element => b"\r\n\"`",
            Self::InProse => b" \t\r\n\"`",
        };
        let value = &rest[..run(rest, |byte| !ends.contains(&byte))];
        // A placeholder's own brace is no punctuation of the text around it.
        let punctuation: &[u8] = if value.contains(&b'{') { b" ,;)'\\" } else { b" ,;)}'\\" };
        value.len() - run_back(value, |byte| punctuation.contains(&byte))
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// A cheap test that spares most fields of a large answer the splitting into words.
fn could_end_a_credential_name(name: &[u8]) -> bool {
    const LAST_LETTERS: &[&[u8; 3]] = &[
        b"ken", b"ord", b"swd", b"ase", b"ret", b"key", b"ion", b"kie", b"ial", b"als", b"jwt", b"rer",
        b"otp",
    ];
    let name = &name[..name.len() - run_back(name, |byte| !byte.is_ascii_alphabetic())];
    let ends_with = |letters: &[u8]| {
        name.len() >= letters.len() && name[name.len() - letters.len()..].eq_ignore_ascii_case(letters)
    };
    ends_with(b"id") || LAST_LETTERS.iter().any(|letters| ends_with(*letters))
}

/// Just past the bracket that closes the one at `opening`, or the end of the text.
fn closing_bracket(text: &[u8], opening: usize) -> usize {
    let mut depth = 0;
    let mut at = opening;
    while let Some(byte) = text.get(at) {
        match byte {
            b'"' | b'\'' => at = closing_quote(text, at).unwrap_or(text.len()),
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return at + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    text.len()
}

/// Whether this only says that there is a value, or where it comes from.
fn is_no_value(value: &[u8]) -> bool {
    let Ok(value) = str::from_utf8(value) else { return false };
    let value = value.strip_prefix("Bearer ").unwrap_or(value);
    let variable = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    matches!(value, "true" | "false" | "null" | "True" | "False" | "None" | "undefined")
        || variable.is_some_and(crate::placeholders::is_name)
        || crate::placeholders::exact(value).is_some()
}
