//! What a connector offers, in an order that does not depend on the server, and the lock file that
//! keeps it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::document::SourceFile;
use crate::json;
use crate::model::catalog::{Catalog, LISTS};
use crate::redact::Redactor;

pub const LOCK_FILE: &str = "toolvouch.lock.json";
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// None for JavaScript.
    pub protocol_version: Option<String>,
    pub client_capabilities: Option<Value>,
    pub tools: Map<String, Value>,
    pub prompts: Map<String, Value>,
    pub resources: Map<String, Value>,
    pub resource_templates: Map<String, Value>,
}

impl Snapshot {
    /// A schema keeps its fields, whatever they are named, and loses only the secrets in use.
    pub fn of(catalog: &Catalog, agreed: Option<(String, Value)>, redactor: &Redactor) -> Self {
        let mut lists = LISTS.into_iter().zip(catalog.lists()).map(|((_, key, _), (_, list))| {
            let definitions = list.items.iter().rev().map(|item| redactor.reply(item).into_inner());
            let mut named: Map<_, _> =
                definitions.map(|item| (json::to_text(&item[key]), item)).collect();
            named.values_mut().for_each(Value::sort_all_objects);
            named.sort_keys();
            named
        });
        let mut next = || lists.next().unwrap_or_default();
        let (protocol_version, client_capabilities) = agreed.unzip();
        Self {
            protocol_version,
            client_capabilities,
            tools: next(),
            prompts: next(),
            resources: next(),
            resource_templates: next(),
        }
    }

    /// In the order of [`LISTS`].
    pub fn lists(&self) -> [&Map<String, Value>; 4] {
        [&self.tools, &self.prompts, &self.resources, &self.resource_templates]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lock {
    format_version: u32,
    pub connectors: BTreeMap<String, Snapshot>,
}

impl Default for Lock {
    fn default() -> Self {
        Self { format_version: FORMAT_VERSION, connectors: BTreeMap::new() }
    }
}

impl Lock {
    /// Tells a snapshot from a suite, which may be JSON too.
    pub fn is_one(file: &SourceFile) -> bool {
        file.parse(&mut Vec::new()).is_some_and(|root| root.get("formatVersion").is_some())
    }

    /// The error says what is wrong with the text.
    pub fn read(text: &str) -> Result<Self, String> {
        let value: Value =
            json::read_own(text).map_err(|error| match text.contains("\n<<<<<<< ") {
                true => "it contains a merge conflict".to_owned(),
                false => error.to_string(),
            })?;
        if value["formatVersion"].as_u64().is_some_and(|version| version > FORMAT_VERSION.into()) {
            return Err("a later version of toolvouch wrote it".to_owned());
        }
        json::read_own(text).map_err(|error| error.to_string())
    }

    pub fn to_text(&self) -> String {
        format!("{:#}\n", serde_json::json!(self))
    }
}
