//! Finds the values of credential-named fields in text: JSON, YAML, headers, query strings, XML and
//! the `name=value` of logs.

use std::ops::Range;

use super::patterns::{run, run_back};
use crate::credentials::{is_hidden_field, is_secret_setting};
use crate::json::closing_quote;

const MAX_NAME_LENGTH: usize = 80;

pub fn find(text: &[u8]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut done = 0;
    for separator in
        (0..text.len()).filter(|at| matches!(text[*at], b':' | b'=' | b'>' | b',' | b' '))
    {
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
        let window = &text[separator.saturating_sub(MAX_NAME_LENGTH)..separator];
        let before = window.trim_ascii_end();
        let is_quoted = matches!(before.last(), Some(b'"' | b'\''));
        let before = &before[..before.len() - usize::from(is_quoted)];
        let (lead, name) = before.split_at(before.len() - run_back(before, is_name_byte));
        let is_named = |name: &[u8], test: fn(&str) -> bool| {
            could_end_a_hidden_name(name) && str::from_utf8(name).is_ok_and(test)
        };
        // A space belongs to the name too, for `API key: ...`.
        let is_hidden = || {
            is_named(
                &before
                    [before.len() - run_back(before, |byte| is_name_byte(byte) || byte == b' ')..],
                is_hidden_field,
            )
        };
        let is_header = || {
            [&b"cookie"[..], b"authorization"]
                .iter()
                .any(|word| name.to_ascii_lowercase().ends_with(word))
        };
        let starts_line = || {
            matches!(
                lead[..lead.len() - run_back(lead, |byte| b" \t".contains(&byte))],
                [] | [.., b'\n']
            )
        };
        match (text[separator], lead) {
            (b' ', _) => (name.starts_with(b"--")
                && !text[separator..].starts_with(b" -")
                && is_named(name, is_hidden_field))
            .then_some(Self::InProse),
            // A pair, as Python prints headers.
            (b',', [.., b'(', _] | [.., b'(', b'b', _]) => {
                (is_quoted && is_hidden()).then_some(Self::QuotedName)
            }
            (b'>', [.., b'<']) => is_hidden().then_some(Self::Element),
            (b',' | b'>', _) => None,
            (b'=', [.., b'?' | b'&' | b'#']) => {
                is_named(name, is_secret_setting).then_some(Self::QueryParameter)
            }
            _ if name == b"value" => {
                is_named(label_before(lead), is_hidden_field).then_some(Self::QuotedName)
            }
            // That is how a parser names a character.
            _ if !is_hidden() || before.to_ascii_lowercase().ends_with(b"unexpected token") => None,
            _ if is_quoted => Some(Self::QuotedName),
            _ if is_header() || starts_line() => Some(Self::WholeLine),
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
        let is_gap = |byte: u8| {
            b" \t".contains(&byte) || self == Self::QuotedName && byte.is_ascii_whitespace()
        };
        let start = after + run(&text[after..], is_gap);
        // Python prints bytes as b'...'.
        let start = start + usize::from(text[start..].starts_with(b"b'"));
        Some(match text.get(start)? {
            b'<' if text[start..].starts_with(b"<![CDATA[") => {
                start
                    ..memchr::memmem::find(&text[start..], b"]]>")
                        .map_or(text.len(), |end| start + end + 3)
            }
            b'|' | b'>' if self == Self::WholeLine => start..start + block_length(&text[start..]),
            _ if self == Self::Element => {
                start..start + run(&text[start..], |byte| !b"<\n".contains(&byte))
            }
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
        // A placeholder's closing brace is not punctuation of the surrounding text.
        let punctuation: &[u8] = if value.contains(&b'{') { b" ,;)'\\" } else { b" ,;)}'\\" };
        value.len() - run_back(value, |byte| punctuation.contains(&byte))
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// A cheap test that spares most fields of a large answer the splitting into words.
fn could_end_a_hidden_name(name: &[u8]) -> bool {
    const ENDINGS: &str =
        "id ken ord swd pwd ase ret key ion kie ial jwt rer otp sig ure als ens rds ets ies eys";
    let name = &name[..name.len() - run_back(name, |byte| !byte.is_ascii_alphabetic())];
    let ends_with = |ending: &str| {
        name.len() >= ending.len()
            && name[name.len() - ending.len()..].eq_ignore_ascii_case(ending.as_bytes())
    };
    ENDINGS.split(' ').any(ends_with)
}

/// In `"name": "DB_PASSWORD", "value": ...`, with quotes or without, the word just before the
/// `value`.
fn label_before(lead: &[u8]) -> &[u8] {
    let label = &lead[..lead.len()
        - run_back(lead, |byte| byte.is_ascii_whitespace() || b"\"',".contains(&byte))];
    &label[label.len() - run_back(label, is_name_byte)..]
}

/// A YAML block: its first line, and the indented lines below that.
fn block_length(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text)
        .find(|end| !matches!(text.get(end + 1), Some(b' ' | b'\t')))
        .unwrap_or(text.len())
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
        || variable.is_some_and(crate::suite::placeholders::is_name)
        || crate::suite::placeholders::exact(value).is_some()
}
