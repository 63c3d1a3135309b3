//! A line of a file.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A line of a suite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub file: String,
    pub line: usize,
}
