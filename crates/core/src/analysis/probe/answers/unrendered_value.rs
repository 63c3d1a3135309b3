//! `unrendered-value`: what a language prints for a value that was not serialised or awaited.

use std::sync::LazyLock;

use regex::Regex;

use crate::json;
use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;

/// A longer text is a document, which may fairly mention such a value.
const MAX_TEXT_BYTES: usize = 4_000;

pub fn find(answer: &Answer) -> Option<Violation> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        let forms = [
            r"\[object (Object|Promise)\]",
            r"<(coroutine |generator |[\w.]+ )object [^>\n]*at 0x[0-9a-fA-F]+>",
            r"%![a-z]\(",
            r"(?m:(^|: )(undefined|NaN|Invalid Date)$)",
        ];
        Regex::new(&forms.join("|")).expect("the forms are valid")
    });
    static NOT_A_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"-?\b(NaN|Infinity)\b").expect("it is valid"));
    let text = answer.text();
    let message = if text.len() <= MAX_TEXT_BYTES && PLACEHOLDER.is_match(&text) {
        "returns a placeholder of its language where a value should be"
    } else if !json::is_container(&text)
        && json::is_container(&NOT_A_NUMBER.replace_all(&text, "0"))
    {
        "returns JSON with `NaN` or `Infinity`, which a client cannot parse"
    } else {
        return None;
    };
    Some(Violation::new(Rule::UNRENDERED_VALUE, message).quoting(text))
}
