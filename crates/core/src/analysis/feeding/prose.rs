//! Takes values out of an answer that is text and no JSON.

use std::sync::LazyLock;

use regex::Regex;

use super::names;

const MAX_LINES: usize = 60;
const MAX_LINE_BYTES: usize = 2_000;
const MAX_ITEM_WORDS: usize = 4;
const QUOTES: [char; 5] = ['"', '\'', '`', '*', ' '];

/// Each value with its label. The items of a list have none.
pub fn values(text: &str, is_list: bool) -> Vec<(String, String)> {
    static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
        let label = r"[A-Za-z]\w*(?: (?i:id|name|number|path|key))?";
        let value = r#"'[^']+'|"[^"]+"|`[^`]+`|[^\s,;()\[\]{}]+"#;
        Regex::new(&format!(r#"(?:({label})['"*]*(?::\**\s|=)|\b((?i:id))\s)\s*#?({value})"#))
            .expect("it is valid")
    });
    let mut found = Vec::new();
    for line in text.lines().take(MAX_LINES) {
        let line = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
        for pair in LABELLED.captures_iter(line) {
            let label = pair.get(1).or(pair.get(2)).map_or("", |label| label.as_str());
            let value = pair[3].trim_end_matches('.').trim_matches(QUOTES);
            // "The id of a note" gives none.
            if pair.get(1).is_some() || value.contains(|letter: char| letter.is_ascii_digit()) {
                found.push((label.to_owned(), value.to_owned()));
            }
        }
        found.extend(item_in(line).filter(|_| is_list).map(|item| (String::new(), item)));
    }
    found
}

/// What a line of a list starts with, after its bullet, its number or a tag such as `[FILE]`.
fn item_in(line: &str) -> Option<String> {
    static MARKS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*([-*•|]\s+|\d+[.)]\s+|\[[A-Z ]+\]\s+)*").expect("it is valid")
    });
    let item = MARKS.replace(line, "");
    // With no mark before them, several words are a sentence.
    let max_words = if item.len() < line.trim_start().len() { MAX_ITEM_WORDS } else { 1 };
    let is_heading = item.trim_end().ends_with(':') || item.starts_with("# ");
    let ends = [" - ", ": ", " (", " |", "\t", ", ", " — "];
    let end = ends.iter().filter_map(|end| item.find(end)).min().unwrap_or(item.len());
    let item =
        item[..end].trim_matches(QUOTES).trim_start_matches(['#', '[']).trim_end_matches(']');
    let first = item.split(' ').next()?;
    let is_code = first.contains(|letter: char| letter.is_ascii_digit());
    let item = if is_code { first.trim_end_matches(']') } else { item };
    let is_label = names::is_id(item) && !is_code;
    let is_item = item.contains(char::is_alphanumeric) && item.split(' ').count() <= max_words;
    (is_item && !is_heading && !is_label).then(|| item.to_owned())
}
