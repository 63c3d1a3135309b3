//! The outcome of one call. Every kind of connector produces this, and every check reads it.

use std::borrow::Cow;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::catalog::Kind;
use super::execution::{ConsoleEntry, GuestError};
use super::finding::Violation;
use super::step::Status;
use crate::json::{self, JsonError};
use crate::redact::Redactor;

#[derive(Clone, Debug)]
pub struct Outcome {
    pub duration: Duration,
    pub answer: Result<Answer, CallFailure>,
    /// What is wrong with this very answer, such as a breach of its schema.
    pub observations: Vec<Violation>,
    pub console: Vec<ConsoleEntry>,
    /// Present if JavaScript ran.
    pub guest: Option<Guest>,
    /// Why the sandbox turned down a request of the tool's: its guard, a limit, or no matching
    /// mock.
    pub blocked_request: Option<String>,
    /// A feature that a JavaScript tool tried to use and that the sandbox does not support.
    pub unsupported: Option<String>,
    pub stage: Stage,
    /// The name of the error that the tool threw.
    pub error_class: Option<String>,
    /// The HTTP statuses of the tool's own requests, in order. `None` is a request with no
    /// response.
    pub request_statuses: Vec<Option<u16>>,
    /// The last request of an npm tool's found no host or no connection, which may be this
    /// machine's lack.
    pub is_cut_off: bool,
    pub arguments: Arguments,
    /// The arguments of a tool that refused them.
    pub given: Option<Map<String, Value>>,
    /// That tool's parameters, if it lists them.
    pub parameters: Option<Vec<String>>,
}

impl Outcome {
    pub fn new(duration: Duration, answer: Result<Answer, CallFailure>) -> Self {
        Self {
            duration,
            answer,
            observations: Vec::new(),
            console: Vec::new(),
            guest: None,
            blocked_request: None,
            unsupported: None,
            stage: Stage::Execute,
            error_class: None,
            request_statuses: Vec::new(),
            is_cut_off: false,
            arguments: Arguments::Unchecked,
            given: None,
            parameters: None,
        }
    }

    pub fn has_made_a_request(&self) -> bool {
        !self.request_statuses.is_empty() || self.blocked_request.is_some()
    }

    pub fn shows_a_secret_of(&self, secrets: &Redactor) -> bool {
        secrets.finds_secret_in(&serde_json::json!([
            self.answer.as_ref().ok().map(Answer::raw),
            self.console
        ]))
    }
}

/// What a JavaScript tool returned or threw, before it was made to look like an MCP tool's answer.
#[derive(Clone, Debug)]
pub struct Guest {
    pub result: Result<Value, GuestError>,
    pub memory_used: Option<u64>,
    pub cpu_time: Option<Duration>,
}

/// How far a tool got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Importing, compiling or listing it, or calling its factory.
    Load,
    #[default]
    Execute,
}

/// What is known of a call's arguments against the tool's schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Arguments {
    #[default]
    Unchecked,
    Fit,
    /// A fixture or the tool's author says that they work.
    KnownGood,
    /// There are none, and the schema needs none.
    NoneNeeded,
    /// They break the schema, and the tool was given them anyway.
    Unfit,
    /// They break the schema, so the tool never ran.
    Rejected,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// A result as the server sent it, unknown fields included.
    Result { kind: Kind, raw: Value },
    /// A JSON-RPC error object.
    Error(Value),
}

impl Answer {
    /// As if a tool had answered with this text.
    pub fn of_text(text: &str) -> Self {
        Self::Result {
            kind: Kind::Tool,
            raw: serde_json::json!({ "content": [{ "type": "text", "text": text }] }),
        }
    }

    /// As if a tool had answered with this body, and no text.
    pub fn of_body(body: Value) -> Self {
        let mut raw = serde_json::json!({ "content": [] });
        raw["structuredContent"] = body;
        Self::Result { kind: Kind::Tool, raw }
    }

    pub fn raw(&self) -> &Value {
        match self {
            Self::Result { raw, .. } | Self::Error(raw) => raw,
        }
    }

    pub fn is_refusal(&self) -> bool {
        match self {
            Self::Result { kind, raw } => *kind == Kind::Tool && raw["isError"] == true,
            Self::Error(_) => true,
        }
    }

    /// A tool's content blocks, each prompt message's block, or a resource's entries.
    pub fn blocks(&self) -> Vec<&Value> {
        match self {
            Self::Result { kind: Kind::Tool, raw } => json::items(&raw["content"]).iter().collect(),
            Self::Result { kind: Kind::Prompt, raw } => {
                json::items(&raw["messages"]).iter().map(|message| &message["content"]).collect()
            }
            Self::Result { kind: Kind::Resource, raw } => {
                json::items(&raw["contents"]).iter().collect()
            }
            Self::Error(_) => Vec::new(),
        }
    }

    pub fn texts(&self) -> Vec<&str> {
        let is_text = |block: &&Value| match self {
            Self::Result { kind: Kind::Resource, .. } => true,
            _ => block["type"] == "text",
        };
        match self {
            Self::Error(error) => error["message"].as_str().into_iter().collect(),
            _ => self
                .blocks()
                .into_iter()
                .filter(is_text)
                .filter_map(|block| block["text"].as_str())
                .collect(),
        }
    }

    pub fn text(&self) -> String {
        self.texts().join("\n")
    }

    /// A tool's `structuredContent`, or a JSON-RPC error's `code`, `message` and `data`.
    pub fn structured(&self) -> Option<&Value> {
        match self {
            Self::Result { kind: Kind::Tool, raw } => raw.get("structuredContent"),
            Self::Result { .. } => None,
            Self::Error(error) => Some(error),
        }
    }

    /// Whether the text says all that the structured content does.
    pub fn text_repeats_structured(&self) -> bool {
        let Some(structured) = self.structured() else { return true };
        let text = self.text();
        let wraps_text = structured
            .as_object()
            .is_some_and(|fields| fields.len() == 1 && fields.values().any(|field| *field == text));
        wraps_text
            || json::parse(text.as_bytes()).is_ok_and(|parsed| json::equal(&parsed, structured))
    }

    /// The structured content if present, else the text parsed as JSON, else the text, else null.
    pub fn body(&self) -> Cow<'_, Value> {
        self.try_body().unwrap_or_else(|_| Cow::Owned(self.text().into()))
    }

    /// The same, but text that is JSON past a limit is an error.
    pub fn try_body(&self) -> Result<Cow<'_, Value>, JsonError> {
        if let Some(structured) = self.structured() {
            return Ok(Cow::Borrowed(structured));
        }
        let text = match self.texts().as_slice() {
            [] => return Ok(Cow::Owned(Value::Null)),
            [only] => Cow::Borrowed(*only),
            several => Cow::Owned(several.join("\n")),
        };
        match json::parse(text.as_bytes()) {
            Ok(body) => Ok(Cow::Owned(body)),
            Err(error) if json::is_container(&text) => Err(error),
            Err(_) => Ok(Cow::Owned(text.into())),
        }
    }
}

/// Why a request got no answer that can be judged. None of these is a refusal.
#[derive(Clone, Debug)]
pub struct CallFailure {
    pub cause: Cause,
    pub message: String,
    /// The server's own words, whole: only the redactor may cut them.
    pub quote: Option<String>,
    pub fix: String,
    /// The status with which an endpoint turned the request away.
    pub http_status: Option<u16>,
    /// How long that endpoint asked us to wait.
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    TimedOut,
    /// There is a sign that it will pass: a reset, a rate limit, a gateway error.
    Transient,
    /// The connection is gone for good.
    Disconnected,
    Unauthorized,
    /// The response is not a usable answer.
    Unusable,
    /// The checker's side: it lacks something that the call needs.
    Checker,
}

impl Cause {
    /// The `type` of the error in a log.
    pub fn error_type(self) -> &'static str {
        match self {
            Self::TimedOut => GuestError::TIMEOUT,
            Self::Transient | Self::Disconnected => "ConnectionError",
            Self::Unauthorized => "Unauthorized",
            Self::Unusable => "InvalidResponse",
            Self::Checker => "CouldNotRun",
        }
    }
}

impl CallFailure {
    pub fn new(cause: Cause, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            cause,
            message: message.into(),
            quote: None,
            fix: fix.into(),
            http_status: None,
            retry_after: None,
        }
    }

    pub fn quoting(self, quote: impl Into<String>) -> Self {
        Self { quote: Some(quote.into()).filter(|quote| !quote.trim().is_empty()), ..self }
    }

    pub fn is_worth_retrying(&self) -> bool {
        matches!(self.cause, Cause::TimedOut | Cause::Transient)
    }

    pub fn status(&self) -> Status {
        match self.cause {
            Cause::Checker => Status::CouldNotRun,
            _ => Status::Failed,
        }
    }
}
