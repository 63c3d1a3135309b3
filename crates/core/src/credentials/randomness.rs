//! Distinguishes a generated value, such as a key, from one that a person would write, such as a
//! model's name.

const MIN_LENGTH: usize = 16;
/// How many characters must be outside of words and numbers.
const MIN_RANDOM_CHARACTERS: usize = 12;
/// These join words in names, paths and versions.
const JOINERS: &str = "-_./:,@";

pub fn looks_random(text: &str) -> bool {
    if text.len() < MIN_LENGTH || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return false;
    }
    let symbols =
        text.matches(|next: char| !next.is_ascii_alphanumeric() && !JOINERS.contains(next)).count();
    let segments = text.split(|next: char| !next.is_ascii_alphanumeric());
    let random: usize = segments.filter(|segment| !is_readable(segment)).map(str::len).sum();
    is_uuid(text) || random > 0 && random + symbols >= MIN_RANDOM_CHARACTERS
}

pub fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

/// Letters only, with what joins words.
pub fn is_plain_words(text: &str) -> bool {
    text.chars().all(|next| next.is_alphabetic() || next == ' ' || JOINERS.contains(next))
        && !looks_random(text)
}

/// A segment has letters and digits only. It is readable if it is short, a number, or words with
/// one number.
fn is_readable(segment: &str) -> bool {
    const MAX_ABBREVIATION: usize = 3;
    const MAX_NUMBER: usize = 20;
    let has = |class: fn(&u8) -> bool| segment.as_bytes().iter().any(class);
    if !has(u8::is_ascii_alphabetic) {
        return segment.len() <= MAX_NUMBER;
    }
    if segment.len() <= MAX_ABBREVIATION {
        return !(has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase));
    }
    if segment.len() >= MIN_LENGTH && !has(|byte| !byte.is_ascii_hexdigit()) {
        return false;
    }
    let mut numbers = 0;
    let mut letters = 0;
    let mut letters_in_words = 0;
    for piece in segment.as_bytes().chunk_by(|left, right| continues(*left, *right)) {
        if piece[0].is_ascii_digit() {
            numbers += 1;
        } else {
            letters += piece.len();
            let word = without_acronym(piece);
            letters_in_words += if is_word(word) { word.len() } else { 0 };
        }
    }
    numbers <= 1 && 4 * letters_in_words >= 3 * letters
}

/// Whether two neighbours are in the same number, or the same word of a name in any casing.
fn continues(left: u8, right: u8) -> bool {
    left.is_ascii_digit() == right.is_ascii_digit()
        && !(left.is_ascii_lowercase() && right.is_ascii_uppercase())
}

/// `Connection` for `SQLConnection`.
fn without_acronym(letters: &[u8]) -> &[u8] {
    let first_lowercase = letters.iter().position(u8::is_ascii_lowercase).unwrap_or(0);
    &letters[first_lowercase.saturating_sub(1)..]
}

/// Whether it can be pronounced.
fn is_word(letters: &[u8]) -> bool {
    const MAX_CONSONANTS: usize = 4;
    let is_vowel = |letter: &u8| b"aeiouy".contains(&letter.to_ascii_lowercase());
    let vowels = letters.iter().filter(|letter| is_vowel(letter)).count();
    let min_vowels = if letters.len() >= MIN_LENGTH { letters.len() * 3 / 10 } else { 1 };
    let rare =
        letters.iter().filter(|letter| b"jkqvwxz".contains(&letter.to_ascii_lowercase())).count();
    letters.len() >= 3
        && (letters.len() < MIN_LENGTH || 5 * rare < letters.len())
        && vowels >= min_vowels
        && letters.split(is_vowel).all(|consonants| consonants.len() <= MAX_CONSONANTS)
}
