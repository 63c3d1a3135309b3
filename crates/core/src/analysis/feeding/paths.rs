//! How well a file or a folder suits a parameter that takes a path.

use super::names::{self, has_word, is_among};
use super::pool::{Known, Source};
use crate::words;

/// The words that say which kind of file a tool reads, and the extensions of that kind.
const KINDS: &[(&str, &str)] = &[
    ("excel workbook spreadsheet sheet worksheet", "xlsx xlsm xls"),
    ("word document", "docx"),
    ("powerpoint presentation slide", "pptx"),
    ("image picture photo media", "png jpg jpeg gif webp"),
    ("note markdown vault", "md"),
    ("database sqlite", "db sqlite sqlite3 duckdb"),
    ("notebook", "ipynb"),
    ("text file", "md txt"),
];
/// The server may run on another system than this one.
const SEPARATORS: [char; 2] = ['/', '\\'];
const FOLDER_WORDS: &str = "directory dir folder repo repository root cwd workspace project tree";

pub struct Wanted {
    is_folder: bool,
    is_absolute: bool,
    /// The words of the tool, of the parameter, and of the errors so far.
    words: Vec<String>,
}

impl Wanted {
    /// `said` is what the tool's description and its errors say.
    pub fn new(tool: &str, parameter: &str, description: &str, said: &str) -> Self {
        let start = description.split(['.', ',', '(']).next().unwrap_or_default();
        let is_folder = [parameter, start, tool].into_iter().find_map(|text| {
            let says_file = has_word("file filename filepath note", text);
            let says_folder = has_word(FOLDER_WORDS, text) || text == tool && names::lists(tool);
            (says_file || says_folder).then_some(says_folder && (text == tool || !says_file))
        });
        let words: Vec<_> =
            [tool, parameter, description, said].into_iter().flat_map(names::words).collect();
        Self {
            is_folder: is_folder.unwrap_or(false),
            is_absolute: [description, said]
                .iter()
                .any(|text| has_word("absolute", text) && !has_word("relative", text)),
            words,
        }
    }

    /// None if the value is no path, or is a file that nothing suggests reading.
    pub fn score(&self, known: &Known) -> Option<i32> {
        let path = known.value.as_str().filter(|path| !path.contains("://"))?;
        let extension = extension(path);
        let is_path = names::is_path(&known.name)
            || is_absolute(path)
            || extension.is_some() && !path.contains(' ');
        // A hidden file may hold credentials.
        let is_hidden = path
            .rsplit(SEPARATORS)
            .next()
            .is_some_and(|last| last.starts_with('.') && last.len() > 1);
        if !is_path || is_hidden {
            return None;
        }
        let suits = extension.as_deref().map_or(0, |extension| self.suits(extension));
        let source = match known.source {
            Source::Accepted | Source::Fixture => 12,
            Source::Answer | Source::Resource | Source::Completion | Source::Created => 8,
            Source::Settings => 6,
            Source::WorkingFolder if extension.is_some() && suits == 0 => return None,
            Source::WorkingFolder => 0,
        };
        let kind = if self.is_folder == extension.is_none() { 25 } else { 0 };
        // A relative path also works in another checkout.
        let form = if self.is_absolute == is_absolute(path) { 7 } else { 0 };
        let is_root = names::words(&known.name).last().is_some_and(|word| word == "root");
        let fit = if self.is_folder { 9 * i32::from(is_root) } else { suits };
        Some(30 + source + kind + form + fit)
    }

    fn suits(&self, extension: &str) -> i32 {
        let has = |list: &str| self.words.iter().any(|word| is_among(list, word));
        let kind = KINDS.iter().position(|(words, all)| is_among(all, extension) && has(words));
        match kind {
            _ if has(extension) => 25,
            Some(position) if position + 1 == KINDS.len() => 8,
            Some(_) => 18,
            None => 0,
        }
    }
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || words::starts_with_drive(path)
}

pub fn extension(path: &str) -> Option<String> {
    let (stem, extension) = path.rsplit(SEPARATORS).next()?.rsplit_once('.')?;
    let is_plausible = !stem.is_empty()
        && extension.len() <= 7
        && extension.starts_with(|first: char| first.is_ascii_alphabetic())
        && extension.chars().all(|letter| letter.is_ascii_alphanumeric());
    is_plausible.then(|| extension.to_lowercase())
}
