//! The two output streams, and files that replace others. Colour codes are stripped for a pipe, and
//! a closed pipe is no error.

use std::io::{self, Write};
use std::path::Path;

use anstream::AutoStream;
use toolvouch_core::words::escape_controls;

use crate::error::Error;

pub fn is_github_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

pub fn print(text: &str) -> Result<(), Error> {
    // Stripped into a buffer first, since the stream would make one system call for each line.
    let mut buffer = AutoStream::new(Vec::new(), AutoStream::choice(&io::stdout()));
    let mut stdout = io::stdout().lock();
    let written =
        buffer.write_all(text.as_bytes()).and_then(|()| stdout.write_all(&buffer.into_inner()));
    match written.and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::NotWritten { what: "Standard output".to_owned(), reason: error.to_string() })
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Error> {
    print_serialized(&serde_json::to_string_pretty(value).expect("reports have text keys only"))
}

pub fn print_json_line(value: &serde_json::Value) -> Result<(), Error> {
    print_serialized(&value.to_string())
}

fn print_serialized(json: &str) -> Result<(), Error> {
    // `##[` starts a command for GitHub's runner wherever it stands in a line.
    print(&(escape_controls(json).replace("##[", "#\\u0023[") + "\n"))
}

/// For text that holds a server's words.
pub fn print_untrusted(text: &str) -> Result<(), Error> {
    print(&inert(text))
}

/// Writes to standard error. There is nowhere left to report a failure of that.
pub fn note(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

pub fn note_untrusted(text: &str) {
    note(&inert(text));
}

/// Keeps GitHub's runner from taking any of the text for a workflow command.
fn inert(text: &str) -> String {
    if !is_github_actions() || !(text.contains("::") || text.contains("##[")) {
        return text.to_owned();
    }
    let token = uuid::Uuid::new_v4().simple();
    format!("::stop-commands::{token}\n{text}::{token}::\n")
}

/// A full disk must not leave half a suite. A link is followed, and the permissions are kept.
pub fn replace_file(path: &Path, text: &str) -> std::io::Result<()> {
    if !path.exists() {
        return std::fs::write(path, text);
    }
    let path = toolvouch_fs::canonicalize(path)?;
    let mut replacement = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    replacement.write_all(text.as_bytes())?;
    replacement.as_file().set_permissions(path.metadata()?.permissions())?;
    replacement.persist(&path)?;
    Ok(())
}
