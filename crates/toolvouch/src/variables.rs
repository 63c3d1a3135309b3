//! Where `${NAME}` comes from on the command line: `--env`, then the environment, then a `.env` file.

use std::collections::HashMap;
use std::path::Path;

use toolvouch_core::suite::Variables;
use toolvouch_engine::files;
use toolvouch_engine::javascript::{JavaScript, Limits};

use crate::error::Error;

#[derive(Clone, Default)]
pub struct LocalVariables {
    pub given: Vec<(String, String)>,
    from_file: HashMap<String, String>,
}

impl LocalVariables {
    pub fn from_flags(flags: &[String]) -> Result<Self, Error> {
        Ok(Self { given: assignments(flags, "--env")?, ..Self::default() })
    }

    pub fn with_env_file_in(&self, folder: &Path) -> Result<Self, Error> {
        let path = folder.join(".env");
        // A folder of that name is somebody's Python environment.
        if !path.exists() || path.is_dir() {
            return Ok(self.clone());
        }
        Ok(Self {
            from_file: files::read_env(&path).map_err(|error| Error::unreadable(&path, &error))?,
            ..self.clone()
        })
    }
}

impl Variables for LocalVariables {
    fn get(&self, name: &str) -> Option<String> {
        let given = self.given.iter().rev().find(|(given, _)| given == name).map(|(_, value)| value.clone());
        let inherited = || std::env::var(name).ok().filter(|value| !value.is_empty());
        given.or_else(inherited).or_else(|| self.from_file.get(name).cloned())
    }
}

/// The values of a `K=V` flag. The error does not repeat one, since it may be a secret.
pub fn assignments(values: &[String], flag: &str) -> Result<Vec<(String, String)>, Error> {
    let pairs = values.iter().map(|assignment| match assignment.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err(Error::usage(
            format!("A value of `{flag}` has no name and `=` before it"),
            format!("Write it as `{flag} NAME=value`."),
        )),
    });
    pairs.collect()
}

/// The sandbox, with the limits that the environment sets.
pub fn javascript() -> Result<JavaScript, Error> {
    let limits = Limits::from_variables(|name| LocalVariables::default().get(name));
    limits
        .map(JavaScript::new)
        .map_err(|(name, fix)| Error::usage(format!("The variable `{name}` cannot be used"), fix))
}
