//! Reads the JavaScript files that a suite names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toolvouch_core::suite::{Code, ConnectorConfig};

use crate::files;
use crate::setup_error::SetupError;

pub fn read_scripts(connector: &ConnectorConfig) -> Result<HashMap<PathBuf, String>, SetupError> {
    let mut scripts = HashMap::new();
    for fixture in connector.fixtures.active() {
        if let Some(Code::File(path)) = &fixture.test
            && !scripts.contains_key(path)
        {
            scripts.insert(path.clone(), read(&connector.folder, path, "test_file")?);
        }
    }
    Ok(scripts)
}

pub fn read(folder: &Path, path: &Path, key: &str) -> Result<String, SetupError> {
    files::read_text(&folder.join(path)).map_err(|error| {
        let fix =
            format!("Correct the file or `{key}`. Relative paths start at the suite's folder.");
        SetupError::new(format!("{} cannot be read: {error}", path.display()), fix)
    })
}
