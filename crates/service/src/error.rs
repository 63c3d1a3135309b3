//! Why an operation was refused: a code, a cause and a fix.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};
use toolvouch_core::document::diagnostic::Diagnostics;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_engine::javascript::{self, InternalError};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ErrorCode")]
pub enum Code {
    BadRequest,
    Unauthenticated,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    RequestTimeout,
    Conflict,
    ActivationRefused,
    CouldNotRun,
    SessionEnded,
    WrongNode,
    TooLarge,
    Invalid,
    ConnectorFailed,
    Overloaded,
    RateLimited,
    InternalError,
}

#[derive(Clone, Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
    /// For `invalid`, each problem with its `path`. For `activation_refused`, the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<Value>>,
}

impl Error {
    /// The message may repeat what the caller sent, so it is redacted and cut.
    pub fn new(code: Code, message: impl AsRef<str>) -> Self {
        Self {
            code,
            message: Redactor::default().excerpt(message.as_ref(), 1_000),
            fix: None,
            details: None,
        }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub(crate) fn details(self, details: Value) -> Self {
        Self { details: Some(Box::new(details)), ..self }
    }

    pub(crate) fn name_taken() -> Self {
        Self::new(Code::Conflict, "That name is taken").fix("Choose another name.")
    }

    pub(crate) fn not_found(noun: &str, name: impl std::fmt::Display) -> Self {
        Self::new(Code::NotFound, format!("There is no {noun} `{name}` in this workspace"))
    }

    /// The cause goes to the server's log, and not to the caller.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{}", Redactor::default().text(&cause.to_string()));
        Self::new(Code::InternalError, "Internal server error")
            .fix("This is an error in the server, not in the tool or the request. The server's log has the cause.")
    }

    pub(crate) fn disk_full() -> Self {
        const MESSAGE: &str = "The server's disk is full";
        tracing::error!("{MESSAGE}");
        Self::new(Code::InternalError, MESSAGE)
            .fix("Ask the server's operator to free some space for the database.")
    }
}

impl From<toolvouch_store::Error> for Error {
    fn from(error: toolvouch_store::Error) -> Self {
        if error.is_disk_full() {
            return Self::disk_full();
        }
        Self::internal(format_args!("The database cannot be used: {error}"))
    }
}

impl From<InternalError> for Error {
    fn from(error: InternalError) -> Self {
        let failure = javascript::internal_failure(&error);
        match error {
            InternalError::NotConfined | InternalError::DenoUnavailable { .. } => {
                Self::new(Code::CouldNotRun, failure.message).fix(failure.fix)
            }
            _ => Self::internal(failure.message),
        }
    }
}

/// For what we stored ourselves.
impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::internal(format_args!("A stored record cannot be read: {error}"))
    }
}

impl From<Redacted<Diagnostics>> for Error {
    fn from(diagnostics: Redacted<Diagnostics>) -> Self {
        let problems = diagnostics
            .shown
            .iter()
            .map(|one| json!({ "path": one.pointer, "message": one.message, "fix": one.fix }));
        let (message, fix) = diagnostics
            .shown
            .first()
            .map(|first| (first.message.as_str(), first.fix.as_str()))
            .unwrap_or_default();
        let more = match diagnostics.total {
            0 | 1 => String::new(),
            total => format!(" (and {} more)", total - 1),
        };
        Self::new(Code::Invalid, format!("{message}{more}")).fix(fix).details(problems.collect())
    }
}
