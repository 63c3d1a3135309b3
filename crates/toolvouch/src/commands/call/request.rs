//! Reads `TARGET TOOL key=value...`.

use serde_json::{Map, Value};
use toolvouch_core::model::catalog::{Catalog, Kind, Target};
use toolvouch_core::schema::typed_arguments;
use toolvouch_core::suite::CallRequest;

use crate::cli::Call;
use crate::error::Error;
use crate::variables;

pub struct Request<'a> {
    /// `None` when a command follows `--`.
    pub connector: Option<&'a str>,
    target: Target,
    base: Map<String, Value>,
    pairs: Vec<(&'a str, &'a str)>,
}

impl<'a> Request<'a> {
    pub fn parse(call: &'a Call) -> Result<Self, Error> {
        const FORM: &str = "Write `toolvouch call TARGET TOOL key=value`. `toolvouch list TARGET` shows the tools.";
        let mut words = call.words.iter().map(String::as_str);
        let connector = match call.connection.command.is_empty() {
            true => {
                Some(words.next().ok_or_else(|| Error::usage("There is no target to call", FORM))?)
            }
            false => None,
        };
        let (kind, name) = match (&call.prompt, &call.resource) {
            (Some(prompt), _) => (Kind::Prompt, prompt.as_str()),
            (_, Some(resource)) => (Kind::Resource, resource.as_str()),
            _ => (
                Kind::Tool,
                words
                    .next()
                    .filter(|name| !name.contains('='))
                    .ok_or_else(|| Error::usage("No tool is named", FORM))?,
            ),
        };
        let pairs = words
            .map(|word| word.split_once('=').filter(|(key, _)| !key.is_empty()))
            .collect::<Option<Vec<_>>>();
        let pairs = pairs.ok_or_else(|| {
            Error::usage("An argument is not `key=value`", "Put quotes around a value with spaces.")
        })?;
        if kind == Kind::Resource && !pairs.is_empty() {
            return Err(Error::usage(
                "A resource takes no arguments",
                "Put the values into its URI.",
            ));
        }
        let base =
            call.args.as_deref().map(variables::json_arguments).transpose()?.unwrap_or_default();
        Ok(Self { connector, target: Target { kind, name: name.to_owned() }, base, pairs })
    }

    /// The call, with each `key=value` typed by the tool's schema.
    pub fn typed(&self, catalog: &Catalog) -> Result<CallRequest, Error> {
        let schema =
            catalog.tools.get(&self.target.name).map_or(&Value::Null, |tool| &tool["inputSchema"]);
        let mut args = self.base.clone();
        for (key, text) in &self.pairs {
            let value = match self.target.kind {
                Kind::Tool => typed_arguments::typed(schema, key, text).map_err(|wanted| {
                    let fix =
                        "Write the value as JSON of that type, or send any value with `--args`.";
                    Error::usage(
                        format!("The tool's schema requires `{key}` to be of type {wanted}"),
                        fix,
                    )
                })?,
                _ => (*text).into(),
            };
            args.insert((*key).to_owned(), value);
        }
        Ok(CallRequest::new(self.target.clone(), args))
    }
}
