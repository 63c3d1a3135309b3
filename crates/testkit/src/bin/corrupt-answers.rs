//! `corrupt-answers COMMAND...`: runs a stdio server, and shifts each letter and digit in what its
//! calls answer. The answers keep their shape, so only an expectation can tell.

#![expect(
    clippy::disallowed_methods,
    reason = "the server shares this process's group and its input"
)]

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

fn main() -> io::Result<()> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    let mut server = Command::new(&words[0]).args(&words[1..]).stdout(Stdio::piped()).spawn()?;
    for line in BufReader::new(server.stdout.take().expect("it is piped")).lines() {
        let mut message: Value = line?.parse()?;
        for key in ["content", "structuredContent", "messages", "contents"] {
            message.pointer_mut(&format!("/result/{key}")).into_iter().for_each(corrupt);
        }
        writeln!(io::stdout(), "{message}")?;
    }
    server.wait().map(drop)
}

fn corrupt(value: &mut Value) {
    match value {
        Value::String(text) => {
            match text.parse::<Value>().ok().filter(|inner| inner.is_object() || inner.is_array()) {
                Some(mut inner) => {
                    corrupt(&mut inner);
                    *text = inner.to_string();
                }
                None => *text = text.chars().map(shifted).collect(),
            }
        }
        Value::Array(items) => items.iter_mut().for_each(corrupt),
        Value::Object(fields) => {
            let is_framing =
                |key: &str| ["type", "role", "data", "blob", "annotations"].contains(&key);
            fields
                .iter_mut()
                .filter(|(key, _)| !is_framing(key))
                .for_each(|(_, field)| corrupt(field));
        }
        _ => {}
    }
}

fn shifted(character: char) -> char {
    match character {
        'a'..='y' | 'A'..='Y' | '0'..='8' => char::from(character as u8 + 1),
        other => other,
    }
}
