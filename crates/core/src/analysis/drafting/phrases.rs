//! The words of an answer that are likely to be the same tomorrow, and on another machine.

use std::sync::LazyLock;

use regex::Regex;

use crate::redact::MARK;

const MAX_PHRASE_LENGTH: usize = 60;
const MIN_PHRASE_LENGTH: usize = 3;
const EMPTY_PHRASES: [&str; 3] = ["true", "false", "null"];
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

pub fn is_lasting(text: &str) -> bool {
    !PASSING.is_match(&text.replace('\n', " "))
}

/// The title that a text starts with, or the first of its labels, as in "Commit history:". What
/// follows a label is data.
pub fn heading<'a>(text: &'a str, again: &str) -> Option<&'a str> {
    const MAX_LINES: usize = 4;
    let is_kept = |words: &&str| {
        (MIN_PHRASE_LENGTH..=MAX_PHRASE_LENGTH).contains(&words.len())
            && is_lasting(words)
            && again.contains(words)
    };
    let label = |line: &'a str| {
        let (label, _) = line.split_once(':')?;
        let is_words = label.chars().all(|letter| letter.is_alphabetic() || letter == ' ');
        Some(label.trim()).filter(|label| is_words && !label.starts_with("No ")).filter(is_kept)
    };
    let first = text.trim_start().lines().next()?;
    let title =
        first.strip_prefix('#').map(|title| title.trim_start_matches('#').trim()).filter(is_kept);
    let labels: Vec<_> = text.trim_start().lines().take(MAX_LINES).filter_map(label).collect();
    // One label further down may be part of the data.
    title.or(label(first)).or(labels.first().copied().filter(|_| labels.len() > 1))
}

/// The time of day in a date and time. It lasts if the tool worked it out from a time that it was given.
pub fn time_of_day(text: &str) -> Option<&str> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(Z|[+-]\d\d:\d\d)?)").expect("it is valid")
    });
    Some(TIME.captures(text)?.get(1)?.as_str())
}

/// The runs of words in `text` between what is passing, which `again` has too. A number or a
/// bracket ends a run.
pub fn stable_phrases<'a>(text: &'a str, again: &'a str) -> impl Iterator<Item = &'a str> {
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
