//! Errors that a tool returns as a success, with no `isError`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use super::catalog::Kind;
use super::finding::{Rule, Violation};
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
    let body = answer.body();
    // Some servers serialise their own content blocks into the text.
    let wrapped = match json::items(&body) {
        [block] if block.as_object().is_some_and(is_text_block) => block["text"].as_str(),
        _ => None,
    };
    let text = wrapped.or(texts.first().copied());
    text.is_some_and(|text| starts_like_an_error(text) || is_stock_error(text))
        || field_of(&body).is_some()
}

/// Whether a success may be an error. It takes in more than is plain, since to expect one would
/// make a green of a failure.
pub fn reads_like_an_error(answer: &Answer) -> bool {
    const MAX_ERROR_LENGTH: usize = 1_000;
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)\berror(:| -) |"error":\s*("[^"]|\{)|"(success|ok)":\s*false"#)
            .expect("it is valid")
    });
    let text = answer.text();
    is_in(answer)
        || sounds_like_a_refusal(answer)
        || !answer.is_refusal() && text.len() <= MAX_ERROR_LENGTH && ERROR.is_match(&text)
}

/// The finding for such an answer to this call.
pub fn violation(tool: &str, args: &Map<String, Value>, answer: &Answer) -> Option<Violation> {
    (is_in(answer) && !is_asked_for(args, answer)).then(|| {
        let message = format!("The tool `{tool}` returned an error without `isError`");
        Violation::new(Rule::ERROR_AS_SUCCESS, message).quoting(answer.text())
    })
}

/// A tool may be asked for an example of an error, or repeat one that it was given.
pub fn is_asked_for(args: &Map<String, Value>, answer: &Answer) -> bool {
    let text = answer.text();
    args.values().filter_map(Value::as_str).any(|given| {
        given.eq_ignore_ascii_case("error") || starts_like_an_error(given) && text.contains(given)
    })
}

/// Whether a success has the words of a refusal, such as "Missing parameter: id" or "Note 1 not
/// found". That is less plain than [`is_in`], and means most where the arguments were wrong.
pub fn sounds_like_a_refusal(answer: &Answer) -> bool {
    const MAX_BYTES: usize = 300;
    static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
        let start = r"missing|invalid|unknown|unsupported|cannot|can't|could not|couldn't|unable to|no such";
        let anywhere =
            r"not found|does not exist|doesn't exist|is required|must be|is invalid|is not valid";
        Regex::new(&format!(r"(?i)^\W*({start}) |\b({anywhere})\b")).expect("it is valid")
    });
    let body = answer.body();
    let only_field = body.as_object().filter(|fields| fields.len() == 1);
    let text = only_field.and_then(|fields| fields.values().next()).unwrap_or(&body).as_str();
    !answer.is_refusal()
        && text.is_some_and(|text| {
            text.len() <= MAX_BYTES && !text.trim().contains('\n') && REFUSAL.is_match(text)
        })
}

fn is_text_block(fields: &Map<String, Value>) -> bool {
    fields.keys().all(|key| key == "type" || key == "text")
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
                || **value == "error" && body["reason"].is_string() && fields.len() == 2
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
