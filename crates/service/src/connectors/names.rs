//! The inputs that name a connector.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConnectorName {
    pub name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichVersion {
    pub name: String,
    /// Use the draft, if there is one, instead of the active version.
    #[serde(default)]
    pub draft: bool,
}
