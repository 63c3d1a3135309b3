//! Where `${NAME}` comes from in a local suite: what was given, then the environment, then a `.env`
//! file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use toolvouch_core::suite::Variables;

use super::text::{self, FileError};

pub const ENV_FILE: &str = ".env";

/// The variables that a text names as `${NAME}`.
pub fn named_in(text: &str) -> HashSet<String> {
    let names = text.split("${").skip(1).filter_map(|rest| rest.split(['}', ':']).next());
    names.map(str::to_owned).collect()
}

#[derive(Clone, Default)]
pub struct LocalVariables {
    pub given: Vec<(String, String)>,
    from_file: HashMap<String, String>,
}

impl LocalVariables {
    pub fn new(given: Vec<(String, String)>) -> Self {
        Self { given, ..Self::default() }
    }

    /// `used` are the names that will be looked up.
    pub fn with_env_file_in(
        &self,
        folder: &Path,
        used: &HashSet<String>,
    ) -> Result<Self, FileError> {
        let path = folder.join(ENV_FILE);
        // A folder of that name is somebody's Python environment.
        if !path.exists() || path.is_dir() {
            return Ok(self.clone());
        }
        let is_used = |name: &str| used.contains(name) && self.get(name).is_none();
        Ok(Self { from_file: text::read_env(&path, is_used)?, ..self.clone() })
    }
}

impl Variables for LocalVariables {
    fn get(&self, name: &str) -> Option<String> {
        let given = self
            .given
            .iter()
            .rev()
            .find(|(given, _)| given == name)
            .map(|(_, value)| value.clone());
        let inherited = || std::env::var(name).ok().filter(|value| !value.is_empty());
        given.or_else(inherited).or_else(|| self.from_file.get(name).cloned())
    }
}
