//! Errors that a tool returns as a success, with no `isError`.

use serde_json::Value;

use super::catalog::Kind;
use super::outcome::Answer;
use crate::json;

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
    texts.first().is_some_and(|text| starts_like_an_error(text) || is_stock_error(text))
        || field_of(&answer.body()).is_some()
}

/// What HTTP clients and services say of a missing or wrong key.
fn is_stock_error(text: &str) -> bool {
    const STARTS: [&str; 10] = [
        "unauthorized",
        "401 unauthorized",
        "403 forbidden",
        "permission denied",
        "authentication failed",
        "bad credentials",
        "invalid api key",
        "invalid credentials",
        "missing api key",
        "request failed with status",
    ];
    let text = text.trim().trim_end_matches('.');
    let lowercase = text.to_lowercase();
    let has_start = |start: &str| {
        let rest = lowercase.strip_prefix(start);
        // "Unauthorized logins: 3" is an answer.
        rest.is_some_and(|rest| {
            start.contains(' ') || !rest.starts_with(' ') && !rest.starts_with(char::is_alphabetic)
        })
    };
    let is_variable = |word: &str| word.contains('_') && !word.contains(char::is_lowercase);
    let names_an_unset_variable = text.split(' ').next().is_some_and(is_variable)
        && (text.ends_with("is not set") || text.ends_with("is required"));
    !text.contains('\n') && (STARTS.into_iter().any(has_start) || names_an_unset_variable)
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
    let fields = body.as_object()?;
    let has_nothing_else = fields.values().filter(|value| !value.is_null()).count() == 1;
    let (name, _) = fields.iter().find(|(name, value)| match name.as_str() {
        "error" => {
            value.as_str().is_some_and(|text| !text.is_empty())
                || value.as_object().is_some_and(|fields| !fields.is_empty())
                || **value == true
        }
        "isError" => **value == true,
        "success" | "ok" => **value == false,
        "status" | "code" | "statusCode" => {
            let is_http_error =
                json::to_text(value).parse::<u16>().is_ok_and(|code| (400..600).contains(&code));
            body["message"].is_string() && (**value == "error" || is_http_error)
        }
        // GraphQL's and FastAPI's. Beside other fields, they may be what a validator has found.
        "errors" | "detail" => has_nothing_else && !json::items(value).is_empty(),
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
