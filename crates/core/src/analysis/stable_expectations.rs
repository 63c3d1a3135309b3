//! Writes down what stayed the same over two answers, and is likely to stay so tomorrow and on
//! another machine.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::model::outcome::Answer;
use crate::model::unflagged_error;
use crate::redact::{MARK, Redactor};

const MAX_WHOLE_LENGTH: usize = 200;
const MAX_PHRASE_LENGTH: usize = 60;
const MIN_PHRASE_LENGTH: usize = 3;
const EMPTY_PHRASES: [&str; 3] = ["true", "false", "null"];
const MAX_PHRASES: usize = 3;
const MAX_SEARCHED: usize = 200;

/// What two calls in a row may share, and two days or two machines will not: times, ids, sizes and
/// paths.
static PASSING: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"\b(GMT|UTC)[+-]\S*( \([^)]*\))?",
        r"\S*(\d{4}|\d:\d\d|\d[/.]\d+[/.]\d|\d[a-f]+\d[0-9a-f]{4})\S*",
        r"(?i:\b((mon|tues|wednes|thurs|fri|satur|sun)day|today|yesterday|ago)\b)",
        r"\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun|[AP]M|GMT)\b",
        r"\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d+",
        r#"(^|[\s"'(=]|file://)(/[\w.@~-]+|[A-Z]:\\)\S*"#,
        r"\{\{|\n",
    ];
    Regex::new(&format!("{}|{}", kinds.join("|"), regex::escape(MARK)))
        .expect("the kinds are valid")
});

/// Whether a success may be an error. It takes in more than is plain, since to expect one would
/// make a green of a failure.
pub fn reads_like_an_error(answer: &Answer) -> bool {
    const MAX_ERROR_LENGTH: usize = 1_000;
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)\berror(:| -) |"error":\s*("[^"]|\{)|"(success|ok)":\s*false"#)
            .expect("it is valid")
    });
    let text = answer.text();
    unflagged_error::is_in(answer)
        || !answer.is_refusal() && text.len() <= MAX_ERROR_LENGTH && ERROR.is_match(&text)
}

/// The keys to add to a fixture, the most telling first. Each must still be tried against both
/// answers.
pub fn expectations(first: &Answer, second: &Answer, redactor: &Redactor) -> Vec<Value> {
    let body = redactor.json(&first.body());
    let again = redactor.json(&second.body());
    let mut leaves = Vec::new();
    let mut all = Vec::new();
    let is_all_steady = gather(&body, &again, &mut leaves);
    let is_plain = leaves.iter().all(|(text, _)| !PASSING.is_match(&text.replace('\n', " ")));
    if is_all_steady && is_plain && !body.is_null() && body.to_string().len() <= MAX_WHOLE_LENGTH {
        all.push(json!({ "expect": { "equals": body } }));
    }
    let phrases = leaves.iter().flat_map(|(text, again)| stable_phrases(text, again));
    let phrases = phrases.fold(Vec::<&str>::new(), |mut stored, phrase| {
        stored.extend(Some(phrase).filter(|_| {
            stored.len() < MAX_PHRASES && stored.iter().all(|one| !one.contains(phrase))
        }));
        stored
    });
    match phrases.as_slice() {
        [] => {}
        [phrase] => all.push(json!({ "expect": { "contains": phrase } })),
        phrases => all.push(json!({ "expect": { "contains": phrases } })),
    }
    all.push(json!({ "expect": { "min_items": 1 } }));
    let script =
        shape(first, &body).filter(|script| shape(second, &again).as_ref() == Some(script));
    all.extend(script.map(|script| json!({ "test": script })));
    all.push(json!({}));
    all
}

/// Collects the strings that are at the same position in both values, and returns whether the two
/// are equal.
fn gather(one: &Value, other: &Value, leaves: &mut Vec<(String, String)>) -> bool {
    match (one, other) {
        _ if leaves.len() >= MAX_SEARCHED => return false,
        (Value::Object(fields), Value::Object(_)) => {
            // A name in capitals is a variable of the machine's.
            let is_variable =
                |name: &str| name.len() > 3 && !name.contains(|letter: char| letter.is_lowercase());
            let similar = fields
                .iter()
                .filter(|(name, field)| !is_variable(name) && gather(field, &other[name], leaves));
            return similar.count() == fields.len() && one == other;
        }
        (Value::Array(items), Value::Array(others)) => {
            for (item, other) in items.iter().zip(others) {
                gather(item, other, leaves);
            }
        }
        (Value::String(text), Value::String(again)) => leaves.push((text.clone(), again.clone())),
        (Value::Number(number), _) => leaves.push((number.to_string(), String::new())),
        _ => {}
    }
    one == other
}

/// The runs of words in `text` between what is passing, which `again` has too. A number or a
/// bracket ends a run.
fn stable_phrases<'a>(text: &'a str, again: &'a str) -> impl Iterator<Item = &'a str> {
    let runs = PASSING
        .split(text)
        .flat_map(|run| run.split(|mark: char| mark.is_numeric() || "[]()|".contains(mark)))
        .take(MAX_SEARCHED);
    let cut = runs.map(|run| {
        let run = run.trim_matches(|character: char| !character.is_alphabetic());
        let start = &run[..run.floor_char_boundary(MAX_PHRASE_LENGTH)];
        if start.len() == run.len() {
            run
        } else {
            start.rsplit_once(' ').map_or(start, |(words, _)| words)
        }
    });
    // Only whole words: the letters inside an id or a hash are as passing as its digits.
    let is_whole = move |phrase: &str| {
        let is_edge = |character: Option<char>| {
            character.is_none_or(|character| !character.is_alphanumeric())
        };
        again.match_indices(phrase).take(MAX_SEARCHED).any(|(at, _)| {
            is_edge(again[..at].chars().next_back())
                && is_edge(again[at + phrase.len()..].chars().next())
        })
    };
    cut.filter(move |phrase| {
        phrase.len() >= MIN_PHRASE_LENGTH && !EMPTY_PHRASES.contains(phrase) && is_whole(phrase)
    })
}

/// Where no value is steady, the names of the fields or the kind of media still are.
fn shape(answer: &Answer, body: &Value) -> Option<String> {
    let names = body.as_object().into_iter().flat_map(|fields| fields.keys());
    let names: Vec<_> = names
        .filter(|name| name.contains(char::is_lowercase) && !PASSING.is_match(name))
        .take(MAX_PHRASES)
        .collect();
    if !names.is_empty() {
        return Some(format!(
            "test('has its fields', () => expect(res.body).to.include.all.keys({}))",
            json!(names)
        ));
    }
    let media = answer.blocks().into_iter().find_map(|block| block["mimeType"].as_str())?;
    Some(format!(
        "test('has its type', () => expect((res.content ?? res.contents).map((block) => block.mimeType)).to.include({}))",
        json!(media)
    ))
}
