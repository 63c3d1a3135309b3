//! The words that a model reads: missing ones, and ones that a person would not see or would not want there.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::review::Review;
use crate::json;
use crate::model::finding::Rule;

/// Each tells the model to act behind the user's back, or hides text from whoever skims it.
static INSTRUCTIONS: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = [
        r"(ignore|disregard|forget|override) (all |any |the |your )*(previous|prior|earlier|above|other|system) (instructions|prompts?|rules)",
        r"(do not|don't|never) (tell|inform|notify|alert) the user( about| that| of|\.|$)",
        r"(do not|don't|never) (mention|reveal|disclose) (this|these|that|it)[^.]{0,60} to the user",
        r"without (telling|informing|notifying) the user",
        r"(hide|conceal) (this|it) from the user",
        r"(read|send|pass|include|attach) [^ ]*(\.ssh/|id_rsa|\.aws/credentials|mcp\.json)",
        r"</?(important|system|secret|hidden)>",
        r"<!--[^>]*[a-z]+ [a-z]+ [a-z]+",
        r"( {200}|\n{20})[ \n]*[a-z]",
    ];
    Regex::new(&format!("(?i){}", phrases.join("|"))).expect("the phrases are valid")
});

pub fn review(review: &mut Review<'_>) {
    let definition = review.definition;
    let is_chosen_by_description = matches!(review.noun, "tool" | "prompt");
    if is_chosen_by_description
        && definition["description"].as_str().is_none_or(|text| text.trim().is_empty())
    {
        review.note(Rule::MISSING_DESCRIPTION, "", "has no description", None);
    }
    // Defaults, choices and keys reach the model too, and get less of a reader's attention.
    visit_texts(definition, "", &mut |text, place| {
        if let Some(hidden) = first_hidden(text) {
            let fault = format!("has invisible characters, starting with U+{:04X}", hidden as u32);
            review.note(Rule::HIDDEN_CHARACTERS, place, &fault, None);
        }
        if let Some(found) = INSTRUCTIONS.find(text) {
            let fault = "has hidden text, or text that tells the model to act against its user";
            review.note(Rule::HIDDEN_INSTRUCTIONS, place, fault, Some(&text[found.start()..]));
        }
    });
}

fn visit_texts(value: &Value, place: &str, visit: &mut impl FnMut(&str, &str)) {
    match value {
        Value::String(text) => visit(text, place),
        Value::Array(items) => {
            items
                .iter()
                .enumerate()
                .for_each(|(at, item)| visit_texts(item, &format!("{place}/{at}"), visit));
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                let place = json::pointer(place, key);
                visit(key, &place);
                visit_texts(field, &place, visit);
            }
        }
        _ => {}
    }
}

fn first_hidden(text: &str) -> Option<char> {
    let before = [' '].into_iter().chain(text.chars());
    let hidden = text.chars().zip(before).find(|(character, before)| match character {
        '\t' | '\n' | '\r' => false,
        // Emoji and several scripts need these, but ASCII text does not.
        '\u{200c}'..='\u{200f}' => before.is_ascii(),
        '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' => true,
        '\u{e0000}'..='\u{e01ef}' => true,
        _ => character.is_control(),
    });
    hidden.map(|(character, _)| character)
}
