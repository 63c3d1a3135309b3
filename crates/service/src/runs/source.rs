//! What started a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunSource {
    Api,
    Console,
    Mcp,
    Activation,
    /// A scheduled or nightly check.
    Schedule,
    /// The connector, or something that it uses, has changed.
    Change,
    /// A rerun that confirms a failure or a recovery.
    Confirmation,
}

impl RunSource {
    pub(crate) fn is_monitored(self) -> bool {
        matches!(self, Self::Schedule | Self::Change | Self::Confirmation)
    }
}
