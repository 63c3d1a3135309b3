//! The result of validating a tool's source without running it. The JSON of these types is public.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::execution::GuestError;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Validation {
    /// There are no errors. There may be warnings.
    pub valid: bool,
    pub errors: Vec<Remark>,
    pub warnings: Vec<Remark>,
    /// Each blocked feature that is used, and each module that is imported.
    pub blocked_features: Vec<String>,
    pub suggestions: Vec<String>,
}

/// An error or a warning. Lines and columns start at 1, and columns count characters.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Remark {
    /// For an error, one of the constants of [`GuestError`]; for a warning, one of those here.
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

impl Remark {
    pub const BLOCKED_FEATURE: &str = "BlockedFeature";
    pub const HARD_CODED_KEY: &str = "HardCodedKey";
    pub const LOGGED_SECRET: &str = "LoggedSecret";
    pub const UNDEFINED_NAME: &str = "UndefinedName";
}

impl From<Remark> for GuestError {
    fn from(Remark { kind, message, line, column }: Remark) -> Self {
        Self { kind, message, stack: None, line, column, is_from_sandbox: true }
    }
}

/// Source that is invalid for this one reason.
impl From<Remark> for Validation {
    fn from(error: Remark) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
}
