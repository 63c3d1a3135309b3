//! Finds the secrets inside a value that has parts: a URL, JSON, a connection string or a list.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::names::is_secret_setting;
use super::randomness::{is_plain_words, looks_random};
use crate::json;

/// A part of a URL or of a structured secret that is this long may be a key, whatever it looks
/// like.
const LONG_PART: usize = 16;
/// The same, for one that mixes letters and digits.
const LONG_CODE: usize = 8;
const MAX_DEPTH: usize = 8;
#[rustfmt::skip]
const TOP_LEVEL_DOMAINS: &[&str] = &[
    "com", "net", "org", "dev", "app", "cloud", "internal", "local", "localhost", "example", "test",
];

/// The structure of a secret.
pub struct Layout {
    /// It holds a host, a path or field names, which ordinary text repeats.
    pub has_public_parts: bool,
    /// The parts that are secrets on their own.
    pub secrets: Vec<String>,
}

impl Layout {
    pub fn of(secret: &str) -> Self {
        let mut search = Search { is_in_secret: true, found: Vec::new() };
        let has_public_parts = search.structure(secret, 0) || is_location(secret);
        if !has_public_parts {
            search.found.extend(list_items(secret).map(str::to_owned));
        }
        Self { has_public_parts, secrets: search.found }
    }
}

/// What is named like a credential, or looks random, in a value that is not known to be a secret.
pub fn secrets_in(value: &str) -> Vec<String> {
    let mut search = Search { is_in_secret: false, found: Vec::new() };
    search.field("", value, 0);
    search.found
}

/// The parts of a URL that may be a key. A host's name is none, unless it was generated.
pub fn long_parts(url: &Url) -> Vec<String> {
    let path = url.path().split('/').chain([url.username()]).map(decode);
    let query =
        url.query_pairs().flat_map(|(name, value)| [value.is_empty().then_some(name), Some(value)]);
    let fragment =
        url.fragment().into_iter().flat_map(|fragment| fragment.split(['&', '='])).map(decode);
    let parts = path.chain(query.flatten()).chain(fragment).filter(|part| is_long(part));
    let labels = url
        .domain()
        .into_iter()
        .flat_map(|host| host.split('.'))
        .filter(|label| looks_random(label));
    parts.map(Cow::into_owned).chain(labels.map(str::to_owned)).collect()
}

/// Its password, and its credential-named parameters.
pub fn url_credentials(url: &Url) -> Vec<String> {
    // Over HTTP, a user name with no password is a token.
    let password = url.password().or(url.scheme().starts_with("http").then_some(url.username()));
    let parameters =
        url.query_pairs().filter(|(name, _)| is_secret_setting(name)).map(|(_, value)| value);
    password
        .filter(|password| !password.is_empty())
        .map(decode)
        .into_iter()
        .chain(parameters)
        .map(Cow::into_owned)
        .collect()
}

/// Each URL in a setting, which may also be `--url=URL` or a list.
pub fn urls_in(text: &str) -> impl Iterator<Item = Url> {
    text.split(|next: char| next.is_whitespace() || "\"'<>".contains(next)).filter_map(|word| {
        let before = &word[..word.find("://")?];
        let scheme_start =
            before.trim_end_matches(|next: char| next.is_ascii_alphanumeric() || next == '+').len();
        Url::parse(&word[scheme_start..]).ok()
    })
}

struct Search {
    /// The whole value is a secret, so any long part of it may be one.
    is_in_secret: bool,
    found: Vec<String>,
}

impl Search {
    fn field(&mut self, name: &str, value: &str, depth: usize) {
        let value = value.trim();
        if depth < MAX_DEPTH && self.structure(value, depth + 1) {
            return;
        }
        if is_secret_setting(name) || self.is_in_secret && is_long(value) && !is_location(value) {
            self.found.push(value.to_owned());
        } else if !is_path(value) {
            self.found.extend(random_words(value).into_iter().map(str::to_owned));
        }
    }

    /// Whether `value` has a structure. If so, its fields are searched.
    fn structure(&mut self, value: &str, depth: usize) -> bool {
        if value.starts_with(['{', '['])
            && let Ok(parsed) = json::parse(value.as_bytes())
        {
            self.json("", &parsed, depth);
        } else if let Some(pairs) = pairs(value) {
            pairs.into_iter().for_each(|(name, value)| self.field(name, value, depth));
        } else if let Some(url) = whole_url(value) {
            self.found.extend(url_credentials(&url));
            self.found.extend(
                long_parts(&url).into_iter().filter(|part| self.is_in_secret || looks_random(part)),
            );
        } else {
            return false;
        }
        true
    }

    fn json(&mut self, name: &str, value: &Value, depth: usize) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(name, field)| self.json(name, field, depth))
            }
            Value::Array(items) => items.iter().for_each(|item| self.json(name, item, depth)),
            scalar => self.field(name, &json::to_text(scalar), depth),
        }
    }
}

fn decode(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

fn whole_url(value: &str) -> Option<Url> {
    let is_one_url = value.matches("://").count() == 1 && !value.contains(char::is_whitespace);
    let value = value.strip_prefix("jdbc:").unwrap_or(value);
    is_one_url.then(|| Url::parse(value).ok()).flatten().filter(Url::has_host)
}

/// The fields of `Server=db;Password=x`, or of `host=db password=x`.
fn pairs(value: &str) -> Option<Vec<(&str, &str)>> {
    let separator =
        [';', '\n', '&'].into_iter().find(|separator| value.contains(*separator)).unwrap_or(' ');
    let is_name = |name: &str| {
        name.len() >= 3
            && name.chars().all(|next| next.is_ascii_alphabetic() || " _-".contains(next))
    };
    let fields = value.split(separator).filter(|field| !field.trim().is_empty()).map(|field| {
        let (name, value) = field.split_once('=')?;
        is_name(name).then(|| (name.trim(), value.trim().trim_matches(['"', '\''])))
    });
    fields.collect::<Option<Vec<_>>>().filter(|fields| fields.len() >= 2)
}

/// The keys in `user:KEY`, `Token KEY` and `a,KEY` that may be too short to be found as a run.
fn list_items(secret: &str) -> impl Iterator<Item = &str> {
    let password = secret.split_once(':').map(|(_, password)| password.trim());
    let items = secret.split(|next: char| next.is_whitespace() || ",;:|=".contains(next));
    let is_key = |item: &&str| item.len() >= LONG_CODE && !is_plain_words(item) || is_code(item);
    items.filter(is_key).chain(password).filter(move |item| *item != secret)
}

fn random_words(value: &str) -> Vec<&str> {
    // The split below would cut a Windows path at its drive.
    let after_drive = crate::words::starts_with_drive(value).then(|| value[2..].replace('\\', "/"));
    if after_drive.is_some_and(|path| is_path(&path) && random_words(&path).is_empty()) {
        return Vec::new();
    }
    let words =
        value.split(|next: char| next.is_whitespace() || ",;:=|&?@\"'()[]{}<>".contains(next));
    let random: Vec<_> = words.filter(|word| !is_path(word) && looks_random(word)).collect();
    // A generated password holds those separators too.
    if random.is_empty() && !value.contains('/') && looks_random(value) {
        vec![value]
    } else {
        random
    }
}

fn is_code(part: &str) -> bool {
    part.contains(|next: char| next.is_ascii_digit()) && part.contains(char::is_alphabetic)
}

fn is_long(part: &str) -> bool {
    part.len() >= LONG_PART || part.len() >= LONG_CODE && is_code(part)
}

fn is_location(value: &str) -> bool {
    (is_path(value) || is_host(value)) && !looks_random(value)
}

/// Base64 can start with a slash too, but hardly with a folder's name.
fn is_path(value: &str) -> bool {
    let is_folder = |name: &str| {
        name == "Users" || name.len() >= 3 && name.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    ["./", "../", "~/"].iter().any(|start| value.starts_with(start))
        || value.strip_prefix('/').and_then(|rest| rest.split('/').next()).is_some_and(is_folder)
}

fn is_host(value: &str) -> bool {
    let host = value
        .trim_end_matches(|next: char| next.is_ascii_digit())
        .strip_suffix(':')
        .unwrap_or(value);
    let is_top_level = |label: &str| {
        TOP_LEVEL_DOMAINS.contains(&label)
            || label.len() == 2 && label.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    host.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b".-".contains(&byte))
        && host.rsplit_once('.').is_some_and(|(_, last)| is_top_level(last))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_windows_path_is_no_secret_but_a_key_that_starts_like_one_is() {
        assert!(super::random_words(r"C:\Users\ada\Temp\toolvouch-aB3dE9xQ7z").is_empty());
        for value in [r"k:/9fKq2Zx7Lm4Vb8Rt1Yw", r"C:\Users\ada|9fKq2Zx7Lm4Vb8Rt1Yw"] {
            let found = super::random_words(value);
            assert!(found.iter().any(|word| word.contains("9fKq2Zx7")), "{value}");
        }
    }
}
