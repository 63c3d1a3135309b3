//! The little of JSONPath's syntax that its parser does not show: quotes and segments.

use serde_json::Value;

use super::placeholders::{self, UnusableCapture, Values, scalar_text};

/// Each character that stands outside quotes, with its offset. Quotes themselves are left out.
fn unquoted(path: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    let mut is_escaped = false;
    path.char_indices().filter(move |(_, character)| {
        let was_quoted = quote.is_some();
        match quote {
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if *character == '\\' => is_escaped = true,
            Some(opening) if opening == *character => quote = None,
            None if "'\"".contains(*character) => quote = Some(*character),
            _ => {}
        }
        !was_quoted && quote.is_none()
    })
}

pub fn ends_inside_quotes(start_of_path: &str) -> bool {
    unquoted(&format!("{start_of_path} ")).all(|(at, _)| at < start_of_path.len())
}

/// Each segment of a valid path, with all that stands before it: `("$", ".a")`, then `("$.a",
/// "[*]")`.
pub fn segments(path: &str) -> Vec<(&str, &str)> {
    let mut starts = Vec::new();
    let mut depth = 0;
    for (at, character) in unquoted(path) {
        if depth == 0 && ".[".contains(character) && !path[..at].ends_with('.') {
            starts.push(at);
        }
        depth += i32::from(character == '[') - i32::from(character == ']');
    }
    let ends = starts.iter().skip(1).copied().chain([path.len()]);
    starts
        .iter()
        .zip(ends)
        .map(|(start, end)| (path[..*start].trim_end(), path[*start..end].trim_end()))
        .collect()
}

/// Whether a segment asks for whatever a list or an object holds, and not for a name or an index.
pub fn takes_children(segment: &str) -> bool {
    unquoted(segment).any(|(_, character)| "*?:".contains(character))
}

/// Text that means the same between any quotes of JavaScript or JSONPath, and cannot end them.
pub(crate) fn quotable(name: &str, value: &Value, key: &str) -> Result<String, UnusableCapture> {
    let text = scalar_text(name, value, key)?;
    if !value.is_string() {
        return Ok(text);
    }
    let units = text.encode_utf16().map(|unit| match u8::try_from(unit).map(char::from) {
        Ok(plain) if plain.is_ascii_alphanumeric() || "_-".contains(plain) => plain.to_string(),
        _ => format!("\\u{unit:04X}"),
    });
    Ok(units.collect())
}

/// In a comparison a placeholder keeps its value's type, with quotes around it or not: `'7'` never
/// equals `7`.
pub(super) fn fill_path(path: &str, values: &Values) -> Result<String, UnusableCapture> {
    let mut path = path.to_owned();
    let placeholders: Vec<_> = placeholders::find(&path).map(|(range, _)| range).collect();
    for range in placeholders.into_iter().rev() {
        let quote = path[..range.start].chars().next_back().filter(|quote| "'\"".contains(*quote));
        if quote.is_some_and(|quote| path[range.end..].starts_with(quote))
            && (path[..range.start - 1].trim_end().ends_with(['=', '<', '>'])
                || path[range.end + 1..].trim_start().starts_with(['=', '!', '<', '>']))
        {
            path.remove(range.end);
            path.remove(range.start - 1);
        }
    }
    placeholders::fill_with(&path, values, |range, name, value| {
        let text = quotable(name, value, "select")?;
        let is_quoted = ends_inside_quotes(&path[..range.start]);
        Ok(if value.is_string() && !is_quoted { format!("'{text}'") } else { text })
    })
}
