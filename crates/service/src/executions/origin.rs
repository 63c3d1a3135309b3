//! Who made a call, and for what.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolvouch_engine::Job;

use crate::health::tool::Owner;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ExecutionSource")]
pub enum Source {
    Api,
    Console,
    /// The TPMJS executor protocol.
    Executor,
    /// `init`, `lint`, `probe` or `diff`.
    Explore,
    Gateway,
    /// A recheck of health.
    Recheck,
    Run,
    Test,
}

/// Where some calls come from.
#[derive(Clone)]
pub(crate) struct Origin {
    pub workspace: String,
    pub connector: Option<String>,
    /// Whose health they bear on.
    pub owner: Option<Owner>,
    pub version: Option<u32>,
    pub is_draft: bool,
    pub source: Source,
    pub run_id: Option<String>,
    /// They are part of a run that has incidents of its own.
    pub is_monitored: bool,
    /// The name to log the calls under, for code that runs without one.
    pub tool_name: Option<String>,
    /// The parameters as they were sent, where there is only one call.
    pub sent_params: Option<Arc<Value>>,
}

impl Origin {
    pub fn of(workspace: &str, job: &Job, is_draft: bool, source: Source) -> Self {
        let name = job.connector.name.clone();
        let owner = (!is_draft).then(|| Owner::Connector(name.clone()));
        Self {
            connector: Some(name),
            owner,
            version: job.version,
            is_draft,
            source,
            ..Self::of_a_test(workspace)
        }
    }

    pub fn of_a_test(workspace: &str) -> Self {
        Self {
            workspace: workspace.to_owned(),
            connector: None,
            owner: None,
            version: None,
            is_draft: false,
            source: Source::Test,
            run_id: None,
            is_monitored: false,
            tool_name: None,
            sent_params: None,
        }
    }
}
