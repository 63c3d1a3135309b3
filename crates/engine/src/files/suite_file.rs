//! A suite as a server takes it: each connector as JSON, with the text of its files in place of
//! their names.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;
use toolvouch_core::document::SourceFile;
use toolvouch_core::document::diagnostic::Diagnostics;
use toolvouch_core::redact::Redacted;
use toolvouch_core::suite::{self, ConnectorConfig};

use super::text::{self, FileError};
use super::variables;

#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    #[error("{0} cannot be read: {1}")]
    Unreadable(PathBuf, FileError),
    #[error("{}", first_of(.0))]
    Invalid(Redacted<Diagnostics>),
    #[error("{0} is not a valid snapshot: {1}")]
    NoSnapshot(PathBuf, String),
}

fn first_of(diagnostics: &Diagnostics) -> String {
    let first = diagnostics.shown.first();
    first
        .map(|first| format!("{} line {}: {}", first.place.file, first.place.line, first.message))
        .unwrap_or_default()
}

pub struct SuiteFile {
    /// Each as it was read, and as JSON.
    pub connectors: Vec<(ConnectorConfig, Value)>,
    pub accounts: Vec<(String, Value)>,
    pub folder: PathBuf,
    /// The names of those that it uses.
    pub variables: HashSet<String>,
}

/// `on_read` hears of each file before it is read.
pub fn read(path: &Path, on_read: &mut dyn FnMut(&Path)) -> Result<SuiteFile, SuiteError> {
    let mut text_of = |path: &Path| {
        on_read(path);
        text::read_text(path).map_err(|error| SuiteError::Unreadable(path.to_owned(), error))
    };
    let file = SourceFile::new(path.display().to_string(), text_of(path)?);
    let mut folder = std::path::absolute(path).unwrap_or(path.to_owned());
    folder.pop();
    let read = suite::read_suite(&file, &folder).map_err(SuiteError::Invalid)?;
    let mut connectors = Vec::new();
    for (mut connector, (_, mut definition)) in read.into_iter().zip(suite::definitions_in(&file)) {
        let mut text_of = |name: &str| text_of(&folder.join(name));
        inline(&mut definition, "code", &mut text_of)?;
        for call in definition
            .pointer_mut("/fixtures/calls")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            inline(call, "test", &mut text_of)?;
        }
        link_scripts(&mut connector).map_err(SuiteError::Invalid)?;
        connectors.push((connector, definition));
    }
    Ok(SuiteFile {
        connectors,
        accounts: suite::accounts_in(&file),
        folder,
        variables: variables::named_in(&file.text),
    })
}

/// Finds the captures that each `test_file` uses.
pub fn link_scripts(connector: &mut ConnectorConfig) -> suite::Read<()> {
    let mut scripts = HashMap::new();
    suite::link_scripts(&mut connector.fixtures, |path| {
        let read = || {
            let text = text::read_text(&connector.folder.join(path)).ok()?;
            Some(Rc::new(SourceFile::new(path.display().to_string(), text)))
        };
        scripts.entry(path.to_owned()).or_insert_with(read).clone()
    })
}

fn inline(
    holder: &mut Value,
    key: &str,
    text_of: &mut dyn FnMut(&str) -> Result<String, SuiteError>,
) -> Result<(), SuiteError> {
    if let Some(Value::String(name)) =
        holder.as_object_mut().and_then(|keys| keys.shift_remove(&format!("{key}_file")))
    {
        // A checkout with other line endings is no new version.
        holder[key] = text_of(&name)?.replace("\r\n", "\n").into();
    }
    Ok(())
}
