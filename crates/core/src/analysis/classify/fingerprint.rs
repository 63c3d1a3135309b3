//! Groups errors that differ only in their particulars.

use super::wording::without_frames;

const MAX_LENGTH: usize = 300;
const MAX_QUOTED_LENGTH: usize = 500;

/// The start of a message, with a placeholder for each id, number, quoted value, address and path.
pub fn fingerprint(message: &str) -> String {
    let mut print = String::new();
    for line in without_frames(message) {
        let mut rest = line.trim_start();
        while !rest.is_empty() && print.len() < MAX_LENGTH {
            let (written, length) = next_piece(rest, &print);
            if written != " " || !print.ends_with(' ') {
                print.push_str(written);
            }
            rest = &rest[length..];
        }
        if print.len() >= MAX_LENGTH {
            break;
        }
        if !print.is_empty() && !print.ends_with(' ') {
            print.push(' ');
        }
    }
    print[..print.floor_char_boundary(MAX_LENGTH)].trim_end().to_owned()
}

/// What to write for the start of `rest`, and how many bytes that stands for.
fn next_piece<'a>(rest: &'a str, before: &str) -> (&'a str, usize) {
    let first = rest.chars().next().unwrap_or(' ');
    if first.is_whitespace() {
        return (" ", first.len_utf8());
    }
    if let Some(length) =
        quoted_length(rest, first).filter(|_| !before.ends_with(char::is_alphanumeric))
    {
        // In JSON the keys and the prose are the error itself, not its particulars.
        let is_key = rest[length..].starts_with(':') && before.trim_end().ends_with(['{', ',']);
        let is_prose = before.trim_end().ends_with("\":") && rest[..length].contains(' ');
        return match () {
            () if is_key => (&rest[..length], length),
            () if is_prose => (&rest[..1], 1),
            () => ("<value>", length),
        };
    }
    let ends_word =
        |character: char| character.is_whitespace() || "\"'`()[]{}<>,;=".contains(character);
    let run = &rest[..rest.find(ends_word).unwrap_or(rest.len())];
    if run.contains("://") {
        let ends_url = |character: char| character.is_whitespace() || "\"'`)>".contains(character);
        let url = &rest[..rest.find(ends_url).unwrap_or(rest.len())];
        return ("<url>", url.trim_end_matches(['.', ':', ',']).len());
    }
    let word = run.trim_end_matches(['.', ':', '!', '?']);
    match word {
        "" if run.is_empty() => (&rest[..first.len_utf8()], first.len_utf8()),
        "" => (run, run.len()),
        _ if word.contains(['/', '\\']) => ("<path>", word.len()),
        _ if word.contains(|character: char| character.is_ascii_digit() || character == '@') => {
            ("<id>", word.len())
        }
        _ => (word, word.len()),
    }
}

fn quoted_length(rest: &str, mark: char) -> Option<usize> {
    let closing = match mark {
        '"' | '\'' | '`' => mark,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    let (at, _) =
        rest.char_indices().skip(1).take(MAX_QUOTED_LENGTH).find(|(_, found)| *found == closing)?;
    Some(at + closing.len_utf8())
}
