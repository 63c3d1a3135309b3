//! Variables and settings from flags and the environment.

use serde_json::{Map, Value};
use std::sync::Arc;
use toolvouch_core::credentials::{find_keys, is_credential_name};
use toolvouch_core::json;
use toolvouch_core::suite::{Variables, placeholders};
use toolvouch_engine::files::variables::LocalVariables;
use toolvouch_engine::javascript::{JavaScript, Limits};

use crate::error::Error;
use crate::output;

/// The values of a `K=V` flag. The error does not repeat one, since it may be a secret.
pub fn assignments(values: &[String], flag: &str) -> Result<Vec<(String, String)>, Error> {
    let pairs = values.iter().map(|assignment| match assignment.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.to_owned(), value.to_owned())),
        _ => Err(Error::usage(
            format!("A value of `{flag}` does not start with `NAME=`"),
            format!("Write it as `{flag} NAME=value`."),
        )),
    });
    pairs.collect()
}

/// The value of `--args`.
pub fn json_arguments(text: &str) -> Result<Map<String, Value>, Error> {
    let reason = match json::parse(text.as_bytes()) {
        Ok(Value::Object(arguments)) => return Ok(arguments),
        Ok(other) => format!("it is {}", json::describe(&other)),
        Err(error) => error.to_string(),
    };
    Err(Error::usage(
        format!("`--args` is not a JSON object: {reason}"),
        "Write it as `--args '{\"id\": 7}'`.",
    ))
}

/// A variable of the environment, unless it is empty.
pub fn get(name: &str) -> Option<String> {
    LocalVariables::default().get(name)
}

pub fn limits() -> Result<Limits, Error> {
    Limits::from_variables(get)
        .map_err(|(name, fix)| Error::usage(format!("The variable `{name}` cannot be used"), fix))
}

/// The sandbox, with the limits that the environment sets.
pub fn javascript() -> Result<Arc<JavaScript>, Error> {
    Ok(Arc::new(JavaScript::new(limits()?, |warning| {
        output::note(&format!("warning: {warning}\n"))
    })))
}

/// `--var`. Its values are shown in reports, so none may be a credential.
pub fn vars(given: &[String]) -> Result<Vec<(String, String)>, Error> {
    let vars = given.iter().map(|assignment| {
        let split = assignment.split_once('=');
        let (name, value) = split
            .filter(|(name, _)| placeholders::is_name(name) && !placeholders::BUILT_IN.contains(name))
            .ok_or_else(|| Error::usage("A `--var` cannot be read", "Write it as `--var NAME=VALUE`."))?;
        if is_credential_name(name) || !find_keys(value.as_bytes()).is_empty() {
            let fix = "A var ends up in reports. Give a credential with `--env`, and use it as `${NAME}` in the connector's settings.";
            return Err(Error::usage(format!("The `--var` `{name}` looks like a credential"), fix));
        }
        Ok((name.to_owned(), value.to_owned()))
    });
    vars.collect()
}
