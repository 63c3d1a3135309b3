//! The little of JSONPath's syntax that its parser does not show: quotes and segments.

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

/// Each segment of a valid path, with all that stands before it: `("$", ".a")`, then `("$.a", "[*]")`.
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
