//! What passes over a worker's standard input and output: a header of fixed size, a text, then a
//! body. js/src/deno/channel.ts has the same layout, and the same numbers for the tags.

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub const HEADER_BYTES: usize = 33;

/// The exit code of a worker whose heap reached its limit.
pub const OUT_OF_MEMORY: i32 = 86;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// To the worker: the text is a tool's source.
    Validate,
    /// To the worker: the text is the source, and the body is its input as JSON.
    Run,
    /// To the worker: as `Run`, but blocked features and a missing `execute` are not looked for.
    RunUnchecked,
    /// Either way: the text is an `Incoming` or an `Outgoing` of js/src/host.ts.
    Message,
    /// The worker waits for its job. The text says whether it is confined.
    Ready,
    /// The source has been parsed and compiled, and is about to run.
    Started,
    /// Only the header matters.
    Usage,
    /// A message was too large to send. The text is its [`Envelope`].
    Oversized,
    /// The text is a `Validation`.
    Validated,
    /// The source was not run. The text is a `Remark`.
    Refused,
    /// The text is a `GuestError`, with positions in the user's source.
    Threw,
    /// The text describes an internal error.
    Fault,
    /// To the worker: the text is a `SchemaCheck`, and the body is the value as JSON, or empty.
    CheckSchema,
    /// The text is what the check found.
    SchemaChecked,
    /// To the worker: the text is the source of a tool that will run on Deno.
    Prepare,
    /// The text is that tool as one JavaScript function.
    Prepared,
    /// To the worker: the text is that source, and the body is an error with V8's positions. It
    /// answers `Threw`.
    Locate,
}

impl Tag {
    const ALL: [Self; 17] = [
        Self::Validate,
        Self::Run,
        Self::RunUnchecked,
        Self::Message,
        Self::Ready,
        Self::Started,
        Self::Usage,
        Self::Oversized,
        Self::Validated,
        Self::Refused,
        Self::Threw,
        Self::Fault,
        Self::CheckSchema,
        Self::SchemaChecked,
        Self::Prepare,
        Self::Prepared,
        Self::Locate,
    ];
}

/// What a worker has used since its process started. Every frame carries it, as any may be the
/// last.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub peak_heap_bytes: u64,
    pub cpu_time: Duration,
}

pub struct Header {
    pub tag: Tag,
    pub text_bytes: usize,
    pub body_bytes: usize,
    pub usage: Usage,
}

impl Header {
    pub fn decode(bytes: &[u8; HEADER_BYTES]) -> Option<Self> {
        let ([text, body, heap, cpu], _) = bytes[1..].as_chunks() else { return None };
        Some(Self {
            tag: Tag::ALL.into_iter().find(|tag| *tag as u8 == bytes[0])?,
            text_bytes: u64::from_le_bytes(*text).try_into().ok()?,
            body_bytes: u64::from_le_bytes(*body).try_into().ok()?,
            usage: Usage {
                peak_heap_bytes: u64::from_le_bytes(*heap),
                cpu_time: Duration::from_micros(u64::from_le_bytes(*cpu)),
            },
        })
    }
}

pub struct Frame {
    pub tag: Tag,
    pub text: Vec<u8>,
    pub body: Vec<u8>,
}

pub fn encode(tag: Tag, text: &[u8], body: &[u8], usage: Usage) -> Vec<u8> {
    let cpu_micros = u64::try_from(usage.cpu_time.as_micros()).unwrap_or(u64::MAX);
    let mut bytes = Vec::with_capacity(HEADER_BYTES + text.len() + body.len());
    bytes.push(tag as u8);
    for number in [text.len() as u64, body.len() as u64, usage.peak_heap_bytes, cpu_micros] {
        bytes.extend(number.to_le_bytes());
    }
    bytes.extend_from_slice(text);
    bytes.extend_from_slice(body);
    bytes
}

/// What every `Outgoing` message has. It can be read however large or deep the rest is.
#[derive(Serialize, Deserialize)]
pub struct Envelope {
    #[serde(rename = "type")]
    pub kind: MessageKind,
    #[serde(default)]
    pub id: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum MessageKind {
    Console,
    Fetch,
    AbortFetch,
    TestStarted,
    Test,
    Unsupported,
    Lingering,
    Idle,
    Returned,
    TestsDone,
    Threw,
    Malformed,
    NeverSettles,
}
