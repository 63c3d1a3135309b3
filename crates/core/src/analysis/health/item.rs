//! A tool with its health, as it is reported. The JSON is public, and is what TPMJS clients read.

use std::time::{Duration, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::observation::{Observation, ObservedError};
use super::record::Record;
use super::status::Health;

/// Where a tool comes from. For a connector that is not an npm package, the name is the
/// connector's.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Package {
    pub npm_package_name: String,
    pub npm_version: Option<String>,
    /// The package's topic. This is unrelated to the category of an error.
    pub category: Option<String>,
    /// The environment variables that the package says it needs.
    pub env: Vec<Value>,
    pub is_official: bool,
}

/// A tool as its connector lists it. It holds only redacted text.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub name: String,
    pub description: Option<String>,
    pub input_schema: Option<Value>,
    /// Why it could not be made.
    #[serde(skip)]
    pub failure: Option<Observation>,
}

impl Listed {
    /// Stands for the tools of something that could not be loaded, and that names none.
    pub const DEFAULT: &str = "default";
    /// In bytes. A larger one is not kept.
    pub const MAX_SCHEMA_BYTES: usize = 64 * 1024;

    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Tool")]
pub struct Item {
    pub id: String,
    pub name: String,
    pub export_name: String,
    /// Null for a tool that runs elsewhere.
    pub connector: Option<String>,
    pub description: Option<String>,
    pub input_schema: Option<Value>,
    pub import_health: Health,
    pub execution_health: Health,
    /// The import health and execution health as one phrase, such as `needs configuration`.
    pub status: &'static str,
    pub health_check_error: Option<String>,
    pub last_health_check: Option<String>,
    pub last_error: Option<ObservedError>,
    pub last_success_at: Option<String>,
    pub flaky: bool,
    pub confidence: f64,
    pub package: Package,
    /// Why a check did not call the tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_called: Option<String>,
}

impl Item {
    pub fn new(
        id: String,
        connector: Option<String>,
        tool: Listed,
        package: Package,
        record: &Record,
    ) -> Self {
        let time = |ms: u64| {
            humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(ms)).to_string()
        };
        Self {
            id,
            export_name: tool.name.clone(),
            name: tool.name,
            connector,
            description: tool.description,
            input_schema: tool.input_schema,
            import_health: record.import_health,
            execution_health: record.execution_health,
            status: record.shown(),
            health_check_error: record.health_check_error.clone(),
            last_health_check: record.last_health_check.map(time),
            last_error: record.last_error.clone(),
            last_success_at: record.last_success_at.map(time),
            flaky: record.flaky,
            confidence: record.confidence,
            package,
            not_called: None,
        }
    }

    /// It is not known to be broken, and has never been seen to work.
    pub fn is_unproven(&self) -> bool {
        !self.is_broken() && self.last_success_at.is_none()
    }

    pub fn is_broken(&self) -> bool {
        [self.import_health, self.execution_health].contains(&Health::Broken)
    }
}
