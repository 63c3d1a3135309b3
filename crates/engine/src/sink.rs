//! What a session reports to whoever keeps logs and health.

use std::sync::Arc;

use serde_json::Value;
use toolvouch_core::analysis::drift::Snapshot;
use toolvouch_core::analysis::health::{Listed, Observation, Package};
use toolvouch_core::model::call_log::CallLog;
use toolvouch_core::model::catalog::{self, List};
use toolvouch_core::redact::{Redacted, Redactor};

/// It must not wait for anything.
pub type Sink = Arc<dyn Fn(Report) + Send + Sync>;

pub enum Report {
    /// With what it says about the tool's health, if anything.
    Call(Box<Redacted<CallLog>>, Option<Observation>),
    Opened(Box<Opening>),
}

/// What opening a connector showed of its tools.
#[derive(Clone, Default)]
pub struct Opening {
    pub package: Package,
    /// Email addresses, which are not redacted.
    pub maintainers: Vec<String>,
    /// If it failed, these are the tools that it is known to have, which may be none.
    pub tools: Vec<Listed>,
    /// It has no tools but these.
    pub is_complete: bool,
    pub failure: Option<Observation>,
    pub snapshot: Option<Arc<Snapshot>>,
}

impl Opening {
    pub(crate) fn named(name: &str) -> Self {
        let package = Package { npm_package_name: name.to_owned(), ..Package::default() };
        Self { package, is_complete: true, ..Self::default() }
    }

    pub(crate) fn of_list(name: &str, list: &List, redactor: &Redactor) -> Self {
        let tools = list.items.iter().map(|tool| {
            listed(
                catalog::name(tool),
                tool["description"].as_str(),
                tool.get("inputSchema"),
                redactor,
            )
        });
        Self { tools: tools.collect(), ..Self::named(name) }
    }
}

/// A schema keeps its fields, whatever they are named, and loses only the secrets in use.
pub(crate) fn listed(
    name: &str,
    description: Option<&str>,
    schema: Option<&Value>,
    redactor: &Redactor,
) -> Listed {
    Listed {
        name: CallLog::tool_name(name, redactor),
        description: description.map(|text| redactor.excerpt(text, 2_000)),
        input_schema: schema
            .filter(|schema| schema.to_string().len() <= Listed::MAX_SCHEMA_BYTES)
            .map(|schema| redactor.reply(schema).into_inner()),
        failure: None,
    }
}
