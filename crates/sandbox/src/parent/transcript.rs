//! Interprets the frames that a worker has sent so far.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use toolvouch_core::json::{self, JsonError};
use toolvouch_core::limits::{NESTING, size};
use toolvouch_core::model::execution::{ConsoleEntry, GuestError};
use toolvouch_core::model::validation::{Remark, Validation};

use super::console::Console;
use super::error::{InternalError, too_large};
use super::test_results::Rows;
use crate::frame::{Envelope, Frame, MessageKind, Tag, Usage};
use crate::launch::Launch;
use crate::source::unplaced;
use crate::{FetchRequest, Limits, WorkerKind};

/// What `{"type":"returned","value":` and `}` add to a result.
const RESULT_WRAPPER_BYTES: usize = 28;

pub struct Transcript<'a> {
    pub limits: &'a Limits,
    pub kind: WorkerKind,
    pub console: Console<'a>,
    pub rows: Rows,
    row_bytes: usize,
    /// The source got through the parser and the compiler.
    pub has_started: bool,
    pub is_confined: bool,
    /// The first thing that the code needed and the sandbox lacks.
    pub unsupported: Option<String>,
    is_lingering: bool,
    /// What a tool returned and when, while the timers and requests that it left behind may still
    /// throw.
    pub returned: Option<(Value, Instant)>,
    pub elapsed: Duration,
    /// With the CPU time of the job alone.
    pub usage: Usage,
}

pub enum Ending {
    Returned(Value),
    /// After the result that is in [`Transcript::returned`], nothing threw.
    Idle,
    TestsDone,
    Validated(Validation),
    SchemaChecked(Vec<u8>),
    /// A tool as one JavaScript function.
    Prepared(String),
    Failed(GuestError),
}

/// What a frame asks of the session.
pub enum Step {
    Continue,
    /// With no request if it was too large to send.
    Fetch(u64, Option<FetchRequest>),
    AbortFetch(u64),
    End(Ending),
}

#[derive(Deserialize)]
struct Explanation {
    message: String,
}

impl<'a> Transcript<'a> {
    pub fn new(
        limits: &'a Limits,
        kind: WorkerKind,
        on_console: &'a (dyn Fn(&ConsoleEntry) + Sync),
    ) -> Self {
        Self {
            limits,
            kind,
            console: Console::new(limits, on_console),
            rows: Rows::default(),
            row_bytes: 0,
            has_started: false,
            is_confined: false,
            unsupported: None,
            is_lingering: false,
            returned: None,
            elapsed: Duration::ZERO,
            usage: Usage::default(),
        }
    }

    /// `The tool`, for messages.
    pub fn subject(&self) -> &'static str {
        match self.kind {
            _ if !self.has_started => "Reading the source",
            WorkerKind::Tool => "The tool",
            WorkerKind::Script => "The script",
        }
    }

    pub fn out_of_memory(&self) -> Ending {
        let limit = size(Launch::new(self.kind, self.limits).heap_bytes);
        let message = format!("{} needed more memory than the limit of {limit}", self.subject());
        stopped(GuestError::MEMORY, message)
    }

    pub fn read(&mut self, frame: Frame) -> Result<Step, InternalError> {
        let text = &frame.text;
        Ok(match frame.tag {
            Tag::Usage => Step::Continue,
            Tag::Started => {
                self.has_started = true;
                Step::Continue
            }
            Tag::Message => self.read_message(frame)?,
            Tag::Oversized => self.read_oversized(&serde_json::from_slice(text)?),
            Tag::Validated => Step::End(Ending::Validated(serde_json::from_slice(text)?)),
            // Once guest code has run, a worker can no longer speak for the sandbox.
            Tag::Refused if !self.has_started => {
                Step::End(Ending::Failed(serde_json::from_slice::<Remark>(text)?.into()))
            }
            Tag::SchemaChecked if !self.has_started => Step::End(Ending::SchemaChecked(frame.text)),
            Tag::Prepared if !self.has_started => {
                Step::End(Ending::Prepared(String::from_utf8_lossy(text).into_owned()))
            }
            Tag::Threw => Step::End(Ending::Failed(serde_json::from_slice(text)?)),
            Tag::Fault => {
                return Err(InternalError::Worker(String::from_utf8_lossy(text).into_owned()));
            }
            tag => {
                return Err(InternalError::Protocol(format!(
                    "it sent {tag:?} at an unexpected time"
                )));
            }
        })
    }

    fn read_message(&mut self, Frame { text, body, .. }: Frame) -> Result<Step, InternalError> {
        let envelope: Envelope = serde_json::from_slice(&text)?;
        match envelope.kind {
            MessageKind::Console => self.console.add(&text)?,
            MessageKind::TestStarted | MessageKind::Test => {
                self.row_bytes += text.len();
                if self.row_bytes > self.limits.result_bytes {
                    return Ok(self.read_oversized(&envelope));
                }
                if envelope.kind == MessageKind::Test {
                    self.rows.end(&text)?
                } else {
                    self.rows.start(&text)?
                }
            }
            MessageKind::Unsupported => {
                let Explanation { message } = serde_json::from_slice(&text)?;
                self.unsupported.get_or_insert(message);
            }
            MessageKind::Lingering => self.is_lingering = true,
            // A timer that ran early must not send a request that was meant for later.
            MessageKind::Idle | MessageKind::Fetch if self.returned.is_some() => {
                return Ok(Step::End(Ending::Idle));
            }
            MessageKind::Idle => {
                return Err(InternalError::Protocol("it is idle with no result".to_owned()));
            }
            MessageKind::Fetch => {
                return Ok(Step::Fetch(
                    envelope.id,
                    Some(FetchRequest { body, ..serde_json::from_slice(&text)? }),
                ));
            }
            MessageKind::AbortFetch => return Ok(Step::AbortFetch(envelope.id)),
            MessageKind::Returned
                if text.len().saturating_sub(RESULT_WRAPPER_BYTES) > self.limits.result_bytes =>
            {
                return Ok(self.read_oversized(&envelope));
            }
            MessageKind::Returned => match returned(&text)? {
                Ending::Returned(value) if self.is_lingering => {
                    self.returned = Some((value, Instant::now()))
                }
                ending => return Ok(Step::End(ending)),
            },
            MessageKind::TestsDone => return Ok(Step::End(Ending::TestsDone)),
            MessageKind::Malformed => {
                let Explanation { message } = serde_json::from_slice(&text)?;
                return Ok(Step::End(stopped(GuestError::STRUCTURE, message)));
            }
            MessageKind::NeverSettles => {
                let message =
                    format!("{} waits for a promise that nothing can settle", self.subject());
                return Ok(Step::End(stopped(GuestError::TIMEOUT, message)));
            }
            // The worker turns each well-formed one into a frame of its own.
            MessageKind::Threw => {
                return Err(InternalError::Protocol("a thrown error is malformed".to_owned()));
            }
        }
        Ok(Step::Continue)
    }

    fn read_oversized(&mut self, envelope: &Envelope) -> Step {
        let subject = match envelope.kind {
            MessageKind::Console => {
                self.console.cut_for_size();
                return Step::Continue;
            }
            MessageKind::Fetch => return Step::Fetch(envelope.id, None),
            MessageKind::TestStarted | MessageKind::Test => "The test results are",
            _ => "The result is",
        };
        Step::End(Ending::Failed(too_large(subject, self.limits.result_bytes).into()))
    }
}

fn returned(message: &[u8]) -> Result<Ending, InternalError> {
    match json::parse(message) {
        Ok(mut message) => {
            Ok(Ending::Returned(message.get_mut("value").map(Value::take).unwrap_or_default()))
        }
        Err(JsonError::TooDeep) => {
            // The message around the value is one level.
            let message =
                format!("The result is nested deeper than the limit of {} levels", NESTING - 1);
            Ok(stopped(GuestError::STRUCTURE, message))
        }
        Err(error @ JsonError::TooDense) => {
            Ok(stopped(GuestError::STRUCTURE, format!("The result cannot be read: {error}")))
        }
        Err(JsonError::Syntax(error)) => Err(error.into()),
    }
}

/// The sandbox, not the code, ends the run.
pub(crate) fn stopped(kind: &str, message: String) -> Ending {
    Ending::Failed(unplaced(kind, message).into())
}
