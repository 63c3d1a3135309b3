//! `garbled-text`: the non-ASCII text of an edge case comes back with other characters.

use crate::json;
use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;
use crate::schema::parameters::NON_ASCII_TEXT;

/// Any answer is searched, since a tool may return what another has stored.
pub fn find(answer: &Answer) -> Option<Violation> {
    let text = json::to_text(&answer.body());
    let garbled = garbled_in(&text).or_else(|| garbled_in(&answer.text()))?;
    let message = format!("returns the text \"{NON_ASCII_TEXT}\" garbled");
    Some(Violation::new(Rule::GARBLED_TEXT, message).quoting(garbled))
}

fn garbled_in(text: &str) -> Option<String> {
    let ascii_start = NON_ASCII_TEXT.split(|letter: char| !letter.is_ascii()).next()?;
    let is_foreign = |letter: char| letter == '?' || !letter.is_ascii() && letter != '…';
    text.match_indices(ascii_start).find_map(|(start, _)| {
        let returned = &text[start..];
        let pairs = returned.chars().zip(NON_ASCII_TEXT.chars());
        let (position, (got, sent)) = pairs.enumerate().find(|(_, (got, sent))| got != sent)?;
        // One other letter alone is another name, such as "Zoé".
        let is_ours = position > ascii_start.len()
            || returned.chars().skip(position + 1).take(2).any(is_foreign);
        let run = returned
            .chars()
            .enumerate()
            .take_while(|(at, letter)| *at < position || is_foreign(*letter) || *letter == ' ');
        (is_ours && is_foreign(got) && !sent.is_ascii())
            .then(|| run.map(|(_, letter)| letter).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::garbled_in;

    #[test]
    fn only_a_changed_letter_counts() {
        for text in
            ["ZoÃ« æ\u{9d}±", "Zo? ?? ????", "Zoë ?? ????", "Zoë 東京 שלום ????", "Zo毛 鏉变含"]
        {
            assert!(garbled_in(text).is_some(), "{text}");
        }
        for text in
            ["Zoë 東京 שלום 🫖", "Zoe\u{308} 東京", "Zoë 東…", "Zoé Martin", "Zo%C3%AB", "Zoë"]
        {
            assert_eq!(garbled_in(text), None, "{text}");
        }
    }
}
