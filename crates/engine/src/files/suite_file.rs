//! A suite as a server takes it: each connector as JSON, with the text of its files in place of
//! their names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use toolvouch_core::document::SourceFile;
use toolvouch_core::document::diagnostic::Diagnostics;
use toolvouch_core::redact::Redacted;
use toolvouch_core::suite::{self, ConnectorConfig};

use super::disk::Disk;
use super::golden_file;
use super::text::{self, FileError};

#[derive(Debug, thiserror::Error)]
pub enum SuiteError {
    #[error("{0} cannot be read: {1}")]
    Unreadable(PathBuf, FileError),
    #[error("{}", first_of(.0))]
    Invalid(Redacted<Diagnostics>),
    #[error("{0} is not a valid snapshot: {1}")]
    NoSnapshot(PathBuf, String),
    #[error("{0} cannot be read: {1}")]
    NoGolden(PathBuf, String),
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
pub fn read(path: &Path, on_read: &dyn Fn(&Path)) -> Result<SuiteFile, SuiteError> {
    let text_of = |path: &Path| {
        on_read(path);
        text::read_text(path).map_err(|error| SuiteError::Unreadable(path.to_owned(), error))
    };
    let file = SourceFile::new(path.display().to_string(), text_of(path)?);
    let mut folder = std::path::absolute(path).unwrap_or(path.to_owned());
    folder.pop();
    let disk = Disk::reporting_to(on_read);
    let suite = suite::read_suite(&file, disk.inputs(&folder, &[])).map_err(SuiteError::Invalid)?;
    let accounts = suite.accounts();
    let definitions = suite.definitions();
    let mut connectors = Vec::new();
    for (connector, (_, mut definition)) in suite.connectors.into_iter().zip(definitions) {
        let text_of = |name: &str| text_of(&connector.folder.join(name));
        inline(&mut definition, "code", &text_of)?;
        for pointer in suite::step_pointers(&definition) {
            definition
                .pointer_mut(&pointer)
                .map(|step| inline(step, "test", &text_of))
                .transpose()?;
        }
        inline_golden(&connector, &mut definition, on_read)?;
        connectors.push((connector, definition));
    }
    Ok(SuiteFile { connectors, accounts, folder, variables: disk.variables_with(&file) })
}

/// A file that is missing is left out, and its fixture then cannot run.
fn inline_golden(
    connector: &ConnectorConfig,
    definition: &mut Value,
    on_read: &dyn Fn(&Path),
) -> Result<(), SuiteError> {
    for step in connector.fixtures.steps() {
        let Some(golden) = &step.fixture.golden else { continue };
        let name = step.golden_name();
        let path = golden.path(&name);
        on_read(&path);
        if let Some(body) =
            golden_file::read(&path).map_err(|cause| SuiteError::NoGolden(path, cause))?
        {
            definition["fixtures"]["golden"][name] = body;
        }
    }
    Ok(())
}

fn inline(
    holder: &mut Value,
    key: &str,
    text_of: &dyn Fn(&str) -> Result<String, SuiteError>,
) -> Result<(), SuiteError> {
    if let Some(Value::String(name)) =
        holder.as_object_mut().and_then(|keys| keys.shift_remove(&format!("{key}_file")))
    {
        // A checkout with other line endings is no new version.
        holder[key] = text_of(&name)?.replace("\r\n", "\n").into();
    }
    Ok(())
}
