//! Errors that a tool returns as a success, with no `isError`.

use serde_json::Value;

use super::catalog::Kind;
use super::outcome::Answer;

/// A longer text is a document or a log, whatever it starts with.
const MAX_ERROR_BYTES: usize = 4_000;

/// Whether a tool's success is plainly an error: `Error: ...`, `Database error: ...` or
/// `{"success": false}`.
pub fn is_in(answer: &Answer) -> bool {
    if answer.is_refusal() || !matches!(answer, Answer::Result { kind: Kind::Tool, .. }) {
        return false;
    }
    let texts = answer.texts();
    if texts.iter().map(|text| text.len()).sum::<usize>() > MAX_ERROR_BYTES {
        return false;
    }
    texts.first().is_some_and(|text| starts_like_an_error(text))
        || field_of(&answer.body()).is_some()
}

fn starts_like_an_error(text: &str) -> bool {
    const MAX_WORDS: usize = 8;
    let first_line =
        text.trim_start_matches(|first: char| !first.is_alphanumeric() && !"{[".contains(first));
    let first_line = first_line.lines().next().unwrap_or_default().to_lowercase();
    let Some((label, _)) =
        first_line.split_once(':').filter(|(label, _)| !label.contains(['{', '[', '"']))
    else {
        return first_line.starts_with("failed to ");
    };
    match label.split_whitespace().collect::<Vec<_>>().as_slice() {
        words if words.len() > MAX_WORDS => false,
        ["no" | "last", ..] => false,
        ["error", second, ..] => {
            second.ends_with("ing") || ["while", "in", "from", "during"].contains(second)
        }
        ["failed", "to", ..] | ["traceback", ..] | ["an", "error", "occurred", ..] => true,
        ["standard", "error"] => false,
        [last] | [_, last] | [_, _, last] => last.ends_with("error") || last.ends_with("exception"),
        _ => false,
    }
}

/// The field with which an object says that something failed.
pub fn field_of(body: &Value) -> Option<&str> {
    let (name, _) = body.as_object()?.iter().find(|(name, value)| match name.as_str() {
        "error" => {
            value.as_str().is_some_and(|text| !text.is_empty())
                || value.as_object().is_some_and(|fields| !fields.is_empty())
                || **value == true
        }
        "isError" => **value == true,
        "success" | "ok" => **value == false,
        _ => false,
    })?;
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::starts_like_an_error;

    #[test]
    fn only_the_start_of_the_text_counts() {
        for text in [
            "Error: no",
            "❌ Database error: no",
            "TypeError: x",
            "Error executing query: x",
            "Failed to read",
        ] {
            assert!(starts_like_an_error(text), "{text}");
        }
        for text in [
            "Errors: 0",
            "Error rate: 0.1",
            "Echo: Error: x",
            "No error: all fine",
            "ok\nError: x",
            "{\"a\": 1}",
        ] {
            assert!(!starts_like_an_error(text), "{text}");
        }
    }
}
