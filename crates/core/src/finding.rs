//! Findings: what a server gets wrong, whatever its fixtures say.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::verdict::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// A breach of the protocol or of the tool's own schema. It fails its step.
    Error,
    /// Legal, but known to break real clients.
    Warning,
}

/// A kind of finding. Its id is public: suites name it in `allow_findings`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    pub fix: &'static str,
}

macro_rules! rules {
    ($($name:ident = $id:literal, $severity:ident, $fix:literal;)*) => {
        impl Rule {
            $(pub const $name: Self = Self { id: $id, severity: Severity::$severity, fix: $fix };)*
            pub const ALL: &[Self] = &[$(Self::$name),*];
            pub const IDS: &[&str] = &[$($id),*];
        }
    };
}

rules! {
    STDOUT_NOISE = "stdout-noise", Error,
        "Change the server to log to stderr. Its standard output may carry MCP messages only.";
    INVALID_MESSAGE = "invalid-message", Error,
        "Change the server to send valid JSON-RPC 2.0 messages for the revision that it speaks.";
    INVALID_RESULT = "invalid-result", Error,
        "Correct that field in the server. Clients that validate results drop the whole answer.";
    INVALID_HEADER_ANNOTATION = "invalid-header-annotation", Error,
        "Correct `x-mcp-header` in the tool's input schema. HTTP clients must hide this tool until then.";
    MISSING_STRUCTURED_CONTENT = "missing-structured-content", Error,
        "Change the tool to return `structuredContent`, or remove its `outputSchema`.";
    OUTPUT_SCHEMA_MISMATCH = "output-schema-mismatch", Error,
        "Change the tool's result or its `outputSchema` so that they agree.";
    UNUSABLE_OUTPUT_SCHEMA = "unusable-output-schema", Error,
        "Make the tool's `outputSchema` a valid JSON Schema that needs no other document.";
    OUTPUT_FORMAT_MISMATCH = "output-format-mismatch", Warning,
        "Correct the value or drop `format` from the `outputSchema`. Some clients enforce formats.";
    LARGE_RESULT = "large-result", Warning,
        "Have the tool page, filter or summarise. Clients cut or refuse results of this size.";
    EXITS_ON_DISCOVER = "exits-on-discover", Warning,
        "Change the server to answer an unknown method with error -32601. Updating its MCP SDK usually does it.";
    NO_RESOURCE_TEMPLATES = "no-resource-templates", Warning,
        "Change the server to answer `resources/templates/list`, with an empty list if it has none.";
    DUPLICATE_NAME = "duplicate-name", Warning,
        "Give each one its own name. Clients keep only one of them, or refuse the list.";
    ARRAY_WITHOUT_ITEMS = "array-without-items", Warning,
        "Add `items` to that schema. Some model APIs refuse a tool whose array has none.";
    UNUSED_RESPONSE = "unused-response", Warning,
        "Remove `respond` from the fixture, or find out why the server no longer asks.";
    HARD_CODED_KEY = "hard-coded-key", Warning,
        "Move the key into the connector's `secrets`, and read it from `config`.";
    LOGGED_SECRET = "logged-secret", Warning,
        "Remove the secret from what the tool logs.";
    UNDEFINED_NAME = "undefined-name", Warning,
        "Define that name or correct it. The sandbox has only the globals that the manual lists.";
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        let known = Self::ALL.iter().find(|rule| rule.id == id);
        known.copied().ok_or_else(|| serde::de::Error::unknown_variant(&id, Self::IDS))
    }
}

/// A finding where it is first noticed, before a run has given it a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub rule: Rule,
    pub message: String,
    /// The server's own words, whole: only the redactor may cut them.
    pub quote: Option<String>,
}

impl Observation {
    pub fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self { rule, message: message.into(), quote: None }
    }

    pub fn quoting(self, quote: impl Into<String>) -> Self {
        Self { quote: Some(quote.into()), ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    #[serde(rename = "id")]
    #[schemars(with = "String")]
    pub rule: Rule,
    pub severity: Severity,
    pub step: Step,
    pub message: String,
    pub fix: String,
}
