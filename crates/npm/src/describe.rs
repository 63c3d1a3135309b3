//! Imports a package and lists its tools.

use std::fs;

use serde_json::Value;
use toolvouch_core::model::execution::{ConsoleEntry, GuestError};
use toolvouch_net::Network;

use crate::run::{self, Described, Event, Session, Work};
use crate::{Failure, Fault, HealthCheck, Package, cache};

/// It has no `Debug`, since `env` holds secrets.
pub struct Listing<'a> {
    pub env: &'a [(String, String)],
    /// Only these tools, in place of those that the package names or that can be found.
    pub exports: Option<&'a [String]>,
    /// For the import, and for named factories. It is closed before any other export is called.
    pub network: &'a Network,
}

#[derive(Clone, Debug)]
pub struct Description {
    /// If the import failed, these are the tools that were named, which may be none.
    pub tools: Vec<Tool>,
    /// Every export, tool or not.
    pub exports: Vec<String>,
    /// Why the package could not be imported, or its listing not finished.
    pub import_error: Option<GuestError>,
    /// Empty when the description comes from the cache.
    pub console: Vec<ConsoleEntry>,
}

#[derive(Clone, Debug)]
pub struct Tool {
    /// `[subpath/]export[.member]`
    pub name: String,
    pub description: Option<String>,
    /// `None` if the tool could not be made at all, or its schema cannot be told as JSON Schema.
    pub input_schema: Option<Value>,
    pub health_check: HealthCheck,
    /// Why it could not be found or made with this `env`.
    pub failure: Option<Failure>,
}

impl Package {
    pub async fn describe(&self, listing: Listing<'_>) -> Result<Description, Fault> {
        let declared: Vec<_> = self.manifest().tools.iter().map(|tool| tool.name.clone()).collect();
        let names = listing.exports.or(Some(&declared[..]).filter(|names| !names.is_empty()));
        let key = cache::key([run::runner_key(), &self.deno.version, &format!("{names:?}")]);
        // A description may quote the env, so none is kept that had one.
        let note =
            listing.env.is_empty().then(|| self.installation.root.join("described").join(key));
        if let Some(known) =
            note.as_ref().and_then(|note| serde_json::from_slice(&fs::read(note).ok()?).ok())
        {
            return Ok(self.description(known, Vec::new()));
        }

        let time = self.shared.settings.limits.describe_time;
        let mut session =
            Session::start(self, Work::Describe { names }, listing.env, listing.network, time)
                .await?;
        let outcome = loop {
            match session.next().await? {
                Event::Described(described) => break Ok(described),
                Event::Failed(failure) => break Err(failure.error),
                Event::Attempt(_) | Event::Exhausted => {}
            }
        };
        let record = session.finish();
        match outcome {
            Ok(described) => {
                // What the network said, or refused, may be different next time.
                if let Some(note) = note.filter(|_| !record.has_used_network)
                    && let Ok(json) = serde_json::to_vec(&described)
                {
                    cache::write(&note, json)?;
                }
                Ok(self.description(described, record.console))
            }
            Err(error) => Ok(Description {
                tools: names
                    .unwrap_or_default()
                    .iter()
                    .map(|name| self.tool(name.clone(), None))
                    .collect(),
                exports: Vec::new(),
                import_error: Some(error),
                console: record.console,
            }),
        }
    }

    fn description(
        &self,
        Described { exports, tools }: Described,
        console: Vec<ConsoleEntry>,
    ) -> Description {
        let tools = tools.into_iter().map(|listed| Tool {
            input_schema: listed.input_schema.filter(Value::is_object),
            failure: listed.failure,
            ..self.tool(listed.name, listed.description)
        });
        Description { tools: tools.collect(), exports, import_error: None, console }
    }

    /// What the author says of a factory that makes several tools holds for each of them.
    fn tool(&self, name: String, description: Option<String>) -> Tool {
        let entry = |name: &str| self.manifest().tools.iter().find(|tool| tool.name == name);
        let entry = entry(&name).or_else(|| entry(name.split_once('.')?.0));
        Tool {
            description: description.or_else(|| entry?.description.clone()),
            input_schema: None,
            health_check: entry.map(|entry| entry.health_check.clone()).unwrap_or_default(),
            failure: None,
            name,
        }
    }
}
