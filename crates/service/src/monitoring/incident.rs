//! An incident. Its JSON is public.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolvouch_core::model::step::Step;
use toolvouch_store::monitoring as rows;

use crate::{Result, Time};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "IncidentKind")]
pub enum Kind {
    Failed,
    CouldNotRun,
    NothingChecked,
    Alternating,
    ToolBroken,
    /// What the connector offers differs from its accepted snapshot.
    Drift,
}

/// What was last seen to be wrong. It contains only redacted text.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IncidentCause {
    pub kind: Kind,
    /// The connector, or the tool and its package.
    pub subject: String,
    pub tool_id: Option<String>,
    pub run_id: Option<String>,
    pub step: Option<Step>,
    pub message: String,
    pub fix: String,
    pub link: String,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Incident {
    pub id: String,
    pub workspace: String,
    pub connector: Option<String>,
    pub opened_at: Time,
    /// Null while the incident is open.
    pub ended_at: Option<Time>,
    #[serde(flatten)]
    pub trouble: IncidentCause,
}

impl Incident {
    pub(crate) fn read(
        rows::Incident { id, workspace, connector, opened_at, ended_at, trouble, .. }: rows::Incident,
    ) -> Result<Self> {
        Ok(Self {
            id,
            workspace,
            connector,
            opened_at: Time(opened_at),
            ended_at: ended_at.map(Time),
            trouble: serde_json::from_str(&trouble)?,
        })
    }
}

pub(crate) fn subject_of(connector: &str) -> String {
    format!("connector/{connector}")
}

pub(crate) fn drift_of(connector: &str) -> String {
    format!("drift/{connector}")
}

/// For `lint` or `probe`.
pub(crate) fn task_of(task: &str, connector: &str) -> String {
    format!("{task}/{connector}")
}
