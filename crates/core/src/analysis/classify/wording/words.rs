//! Cuts text into the plain words that rules are written in. Rules and messages are read alike.

/// Errors put these in or leave them out at will.
const FILLERS: [&str; 9] = ["a", "an", "the", "is", "are", "was", "were", "been", "your"];
/// How the names of environment variables end, and the names of error codes do not.
const SETTING_ENDS: &str = "ACCOUNT APIKEY BASE BUCKET CONFIG CREDENTIALS DATABASE DIR DOMAIN DSN EMAIL ENDPOINT \
    HOME HOST ID KEY MODEL NAME PASS PASSWORD PAT PATH PORT PROJECT REGION ROOT SECRET SID STRING TOKEN URI URL \
    USER USERNAME VERSION WORKSPACE";
const CODE_WORDS: &str =
    "BAD DUPLICATE ERR ERROR EXPIRED INVALID MISSING NO NOT UNKNOWN UNSUPPORTED WRONG";
const CODE_FOLDERS: &str =
    "node_modules site-packages /dist/ \\dist\\ /build/ \\build\\ _npx /bin/ /lib/ .venv";
const SETTING_FILES: &str = "credential token secret oauth config. .env .pem";

/// The words that stand for a kind of name.
pub const PLACEHOLDERS: [&str; 7] =
    ["$url", "$path", "$code", "$config", "$variable", "$flag", "$tool"];

/// Where a word stands in its clause.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edges {
    pub opens: bool,
    pub closes: bool,
}

/// The lines that are not part of a stack trace, whose names and source lines would mislead.
pub fn without_frames(message: &str) -> impl Iterator<Item = &str> {
    let mut frame_indent = None;
    message.lines().filter(move |line| {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if frame_indent.is_some_and(|frame| indent > frame) {
            return false;
        }
        frame_indent = (indent > 0 && text.starts_with("File \"")).then_some(indent);
        frame_indent.is_none() && !(indent > 0 && text.starts_with("at "))
    })
}

pub fn read(line: &str, take: &mut impl FnMut(&str, Edges)) {
    let mut reader = Reader { held: String::new(), held_opens: true, opens: true, take };
    let mut rest = line;
    let mut follows_word = false;
    while let Some(first) = rest.chars().next() {
        let length = if let Some((name, length)) = address(rest).filter(|_| !follows_word) {
            reader.push(name);
            length
        } else if let Some((name, length)) = label(rest, &reader.held).filter(|_| !follows_word) {
            reader.push(name);
            length
        } else if is_ideograph(first) {
            reader.push(&rest[..first.len_utf8()]);
            first.len_utf8()
        } else if first.is_alphanumeric() {
            let ends_name =
                |next: char| !next.is_alphanumeric() && next != '_' || is_ideograph(next);
            let name = &rest[..rest.find(ends_name).unwrap_or(rest.len())];
            name.len() + reader.push_name(name, &rest[name.len()..])
        } else if rest.starts_with("\\n") {
            reader.end_clause();
            2
        } else {
            let is_joined =
                follows_word && rest[first.len_utf8()..].starts_with(char::is_alphanumeric);
            if ".:;,!()[]{}".contains(first) && !is_joined {
                reader.end_clause();
            }
            first.len_utf8()
        };
        follows_word = rest[..length].ends_with(char::is_alphanumeric);
        rest = &rest[length..];
    }
    reader.end_clause();
}

/// Chinese is written without spaces, so each character is a word.
fn is_ideograph(character: char) -> bool {
    ('\u{4e00}'..='\u{9fff}').contains(&character)
}

/// A URL or a path is one word, so that what it happens to contain says nothing.
fn address(text: &str) -> Option<(&'static str, usize)> {
    let is_url =
        ["http://", "https://", "ws://", "wss://"].iter().any(|scheme| text.starts_with(scheme));
    let is_path = ["/", "./", "../", "~/", "file://"].iter().any(|start| text.starts_with(start))
        || text.starts_with(|drive: char| drive.is_ascii_alphabetic())
            && text.get(1..3) == Some(":\\");
    if !is_url && !is_path {
        return None;
    }
    let end = text
        .find(|next: char| next.is_whitespace() || "\"'`<>()".contains(next))
        .unwrap_or(text.len());
    let whole = text[..end].trim_end_matches(['.', ':', ',']);
    let has = |text: &str, list: &str| list.split(' ').any(|part| text.contains(part));
    let name = match is_url {
        true => "$url",
        false if has(whole.rsplit(['/', '\\']).next().unwrap_or(whole), SETTING_FILES) => "$config",
        false if has(whole, CODE_FOLDERS) => "$code",
        false => "$path",
    };
    Some((name, whole.len()))
}

/// The dashes of a command-line flag, or a tool's name, whose words would mislead: `tool
/// get_rate_limit`.
fn label(text: &str, word_before: &str) -> Option<(&'static str, usize)> {
    if text.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_lowercase)) {
        return Some(("$flag", 2));
    }
    if word_before != "tool" || !text.starts_with(char::is_lowercase) {
        return None;
    }
    let end = text
        .find(|next: char| !next.is_alphanumeric() && !"_-".contains(next))
        .unwrap_or(text.len());
    text[..end].contains(['_', '-']).then_some(("$tool", end))
}

pub fn is_variable(name: &str) -> bool {
    let is_in = |list: &str, part: &str| list.split(' ').any(|known| known == part);
    !name.contains(char::is_lowercase)
        && name.rsplit_once('_').is_some_and(|(_, end)| is_in(SETTING_ENDS, end))
        && !name.split('_').any(|part| is_in(CODE_WORDS, part))
}

/// Holds each word back until it is known whether the clause ends after it.
struct Reader<'a, Take> {
    held: String,
    held_opens: bool,
    opens: bool,
    take: &'a mut Take,
}

impl<Take: FnMut(&str, Edges)> Reader<'_, Take> {
    /// Returns how many bytes of `after` a contraction took.
    fn push_name(&mut self, name: &str, after: &str) -> usize {
        let contraction = ["'t", "’t"].into_iter().find(|ending| after.starts_with(ending));
        match (name.strip_suffix('n'), contraction) {
            (Some("ca" | "Ca"), Some(_)) => self.push("cannot"),
            (Some(verb), Some(_)) => [verb, "not"].into_iter().for_each(|word| self.push(word)),
            _ if is_variable(name) => self.push("$variable"),
            _ => name.split('_').for_each(|part| self.push_humps(part)),
        }
        contraction.filter(|_| name.ends_with('n')).map_or(0, str::len)
    }

    /// `HTTPError429` is `http error 429`.
    fn push_humps(&mut self, name: &str) {
        let bytes = name.as_bytes();
        let mut start = 0;
        for at in (1..bytes.len()).filter(|at| bytes[*at].is_ascii()) {
            let before = bytes[at - 1];
            let here = bytes[at];
            let starts_hump = here.is_ascii_uppercase()
                && (before.is_ascii_lowercase()
                    || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
            if starts_hump || before.is_ascii_digit() != here.is_ascii_digit() {
                self.push(&name[start..at]);
                start = at;
            }
        }
        self.push(&name[start..]);
    }

    fn push(&mut self, word: &str) {
        if word.is_empty() || FILLERS.iter().any(|filler| filler.eq_ignore_ascii_case(word)) {
            return;
        }
        self.release(false);
        self.held.push_str(word);
        self.held.make_ascii_lowercase();
        // One form stands for the singular and the plural.
        if self.held.len() > 3 && self.held.ends_with('s') && !self.held.ends_with("ss") {
            self.held.pop();
        }
        self.held_opens = std::mem::take(&mut self.opens);
    }

    fn end_clause(&mut self) {
        self.release(true);
        self.opens = true;
    }

    fn release(&mut self, closes: bool) {
        if !self.held.is_empty() {
            (self.take)(&self.held, Edges { opens: self.held_opens, closes });
            self.held.clear();
        }
    }
}
