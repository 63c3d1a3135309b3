//! A missing table or file is the caller's fault only if the caller named it.

use serde_json::{Map, Value};

/// The text before and after the name in the errors of PostgreSQL, SQLite and MySQL.
const OF_A_DATABASE: [(&str, &str); 8] = [
    ("relation \"", "\" does not exist"),
    ("column \"", "\" does not exist"),
    ("database \"", "\" does not exist"),
    ("no such table: ", "\n"),
    ("no such column: ", "\n"),
    ("table '", "' doesn't exist"),
    ("unknown column '", "'"),
    ("unknown database '", "'"),
];
/// What an argument that was left out turns into.
const NOTHING: [&str; 4] = ["undefined", "null", "none", "nil"];

pub fn is_lost(message: &str, arguments: &Map<String, Value>) -> bool {
    let message = format!("{}\n", message.to_lowercase());
    let given = Value::from_iter(arguments.values().cloned()).to_string().to_lowercase();
    let is_unasked = |name: &str| {
        let mut words =
            name.split(|mark: char| !mark.is_alphanumeric()).filter(|word| !word.is_empty());
        words.clone().next().is_some()
            && words.all(|word| !NOTHING.contains(&word) && !given.contains(word))
    };
    let mut names = OF_A_DATABASE
        .iter()
        .filter_map(|(before, after)| Some(message.split_once(before)?.1.split_once(after)?.0));
    // Any argument may have gone into a path, and in any form.
    let file = message.split_once("no such file or directory").filter(|_| arguments.is_empty());
    names.any(is_unasked) || file.is_some_and(|(_, path)| is_unasked(path))
}
