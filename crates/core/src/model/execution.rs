//! The result of running JavaScript. The JSON of these types is public.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::step::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Log,
    Info,
    Warn,
    Error,
    Debug,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Error => "error",
            Self::Debug => "debug",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ConsoleEntry {
    pub level: Level,
    pub message: String,
    pub timestamp: String,
}

/// Why the JavaScript did not finish. Positions are in the user's own source, and start at 1.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct GuestError {
    /// The thrown error's name, or one of the constants here.
    #[serde(rename = "type")]
    pub kind: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stack: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// The sandbox stopped or refused the code. The code did not throw this, whatever its name.
    #[serde(skip)]
    pub is_from_sandbox: bool,
}

impl GuestError {
    pub const SYNTAX: &str = "SyntaxError";
    pub const SECURITY: &str = "SecurityViolation";
    pub const STRUCTURE: &str = "StructureError";
    pub const TIMEOUT: &str = "Timeout";
    pub const MEMORY: &str = "MemoryLimit";
    pub const UNSUPPORTED: &str = "NotSupported";
    pub const UNSUPPORTED_FIX: &str = "This is a limit of toolvouch's sandbox, not a bug in the code. A tool that needs a locale or more of `Intl` can use `runtime: deno`. Otherwise, avoid that feature, or run the tool as an npm package or an MCP server.";

    /// The code needed something that Node has and the sandbox lacks. `thrown` is where it then
    /// stopped.
    pub fn unsupported(message: String, thrown: Option<Self>) -> Self {
        let thrown = thrown.as_ref();
        Self {
            kind: Self::UNSUPPORTED.to_owned(),
            message,
            stack: thrown.and_then(|thrown| thrown.stack.clone()),
            line: thrown.and_then(|thrown| thrown.line),
            column: thrown.and_then(|thrown| thrown.column),
            is_from_sandbox: true,
        }
    }

    pub fn is_unsupported(&self) -> bool {
        self.is_from_sandbox && self.kind == Self::UNSUPPORTED
    }

    /// ` at line 3`, or nothing if the place is unknown.
    pub fn place(&self) -> String {
        self.line.map(|line| format!(" at line {line}")).unwrap_or_default()
    }
}

/// One `test(name, fn)` of a script.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestRow {
    pub name: String,
    pub status: TestStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// `Some(Null)` is a value that was `null`; `None` is no value at all.
    #[serde(
        default,
        deserialize_with = "crate::json::present",
        skip_serializing_if = "Option::is_none"
    )]
    pub actual: Option<Value>,
    #[serde(
        default,
        deserialize_with = "crate::json::present",
        skip_serializing_if = "Option::is_none"
    )]
    pub expected: Option<Value>,
    pub duration_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestStatus {
    Passed,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScriptRun {
    /// There is at least one row, every row passed, and there is no error.
    pub passed: bool,
    pub tests: Vec<TestRow>,
    pub console_output: Vec<ConsoleEntry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<GuestError>,
}

impl From<TestStatus> for Status {
    fn from(status: TestStatus) -> Self {
        match status {
            TestStatus::Passed => Self::Passed,
            TestStatus::Failed => Self::Failed,
        }
    }
}
