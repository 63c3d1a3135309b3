//! Why a request got no answer, and the words and the fix for each case.

use std::process::ExitStatus;
use std::time::Duration;

use serde_json::Value;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_core::model::revision::Revision;
use toolvouch_core::{limits, words};
use toolvouch_net::{Fault, NetError, StatusCode};

use crate::Capability;

#[derive(Clone, Debug)]
pub enum Error {
    Spawn {
        reason: String,
    },
    Exited(ExitStatus),
    /// The server's output or event stream ended, and with it the connection.
    Closed,
    /// The server turned a request away, since it no longer knows the session.
    SessionExpired,
    /// No answer to the first request of a process, which has written this many bytes.
    Silent {
        waited: Duration,
        bytes: usize,
    },
    TimedOut(Duration),
    /// The same, from a server that answers in event streams.
    StreamTimedOut(Duration),
    /// An event stream was asked for or opened, and its first event never came.
    NoEvents(Duration),
    /// `initialize` was answered, but the notification after it got no HTTP response.
    NotificationTimedOut(Duration),
    /// `server/discover` met an outage, which says nothing about the server's revision.
    ProbeFailed(Box<Error>),
    /// A great many lines, and no message among them.
    Flood,
    TooLarge,
    TooDeep,
    TooDense,
    Net(NetError),
    Unauthorized {
        status: StatusCode,
        challenge: Option<String>,
        body: String,
    },
    /// A test account got no token that the server accepts.
    SignIn {
        failure: CallFailure,
        /// The server had been reached by then.
        has_answered: bool,
    },
    Status {
        status: StatusCode,
        location: Option<String>,
        retry_after: Option<Duration>,
        body: String,
    },
    /// The server does not allow the host name that it was reached by.
    HostRejected {
        status: StatusCode,
        body: String,
    },
    /// A successful HTTP response that is not what MCP prescribes.
    NotMcp {
        what: String,
        body: String,
    },
    /// The stream of one request ended before its answer.
    Unanswered,
    /// A JSON-RPC error where the protocol itself needs a result.
    Rejected {
        method: &'static str,
        error: Value,
    },
    NoCommonRevision {
        offered: Vec<String>,
        pinned: Option<Revision>,
    },
    /// An answer that cannot be followed up, such as a task with no id.
    Breach(String),
    /// The server needs a capability that we do not offer.
    MissingCapability(Capability),
    /// The same for any other client feature, in the server's words.
    Lacking(String),
}

const BUFFERING_FIX: &str = "turn off its response buffering and compression for this path (nginx: `proxy_buffering off`), or make the server send `X-Accel-Buffering: no`.";

impl Error {
    /// Whether this shows that something speaks MCP at the other end.
    pub fn is_an_answer(&self) -> bool {
        matches!(
            self,
            Self::Unauthorized { .. }
                | Self::SignIn { has_answered: true, .. }
                | Self::Rejected { .. }
                | Self::NoCommonRevision { .. }
        )
    }
}

impl From<NetError> for Error {
    fn from(error: NetError) -> Self {
        Self::Net(error)
    }
}

impl From<Error> for CallFailure {
    fn from(error: Error) -> Self {
        use Cause::{Checker, Disconnected, TimedOut, Transient, Unauthorized, Unusable};
        const SERVER_FIX: &str =
            "This is a bug in the server. Run with `--trace FILE` to see the whole exchange.";
        match error {
            Error::Spawn { reason } => Self::new(
                Checker,
                format!("The program could not be started: {reason}"),
                "Check that it is executable, and that the interpreter on its `#!` line exists.",
            ),
            Error::Exited(status) => Self::new(
                Disconnected,
                format!("The server {} before it answered", describe_exit(status)),
                "The server exited. Look for the cause in its stderr, or run its command yourself.",
            ),
            Error::SessionExpired => Self::new(
                Disconnected,
                "The server no longer knows this session",
                "It may have been restarted. Open a new session.",
            ),
            Error::Closed => Self::new(
                Disconnected,
                "The server closed the connection before it answered",
                SERVER_FIX,
            ),
            Error::Silent { waited, bytes: 0 } => Self::new(
                TimedOut,
                format!("The process is alive, but wrote no bytes in {}", words::duration(waited)),
                "Check that the command starts a stdio server (not an HTTP one) that flushes its output. \
                 If it is only slow to start, raise `connect_timeout`.",
            ),
            Error::Silent { waited, bytes } => Self::new(
                TimedOut,
                format!(
                    "The process wrote {} in {}, but no answer",
                    words::count(bytes, "byte"),
                    words::duration(waited)
                ),
                "Check that the command starts a stdio server that writes each message as one line of JSON.",
            ),
            Error::TimedOut(waited) => Self::new(
                TimedOut,
                format!("No answer in {}", words::duration(waited)),
                "Find out what the server is waiting for. If it is only slow, raise `timeout` (`connect_timeout` for the first answer).",
            ),
            Error::StreamTimedOut(waited) => {
                let mut timed_out = Self::from(Error::TimedOut(waited));
                timed_out.fix += &format!(" If a proxy is buffering its events, {BUFFERING_FIX}");
                timed_out
            }
            Error::NoEvents(waited) => Self::new(
                TimedOut,
                format!("The server's event stream gave no answer in {}", words::duration(waited)),
                format!("A buffering proxy is the likely cause: {BUFFERING_FIX} If the server is only slow, raise `connect_timeout`."),
            ),
            Error::ProbeFailed(error) => {
                let mut failure = Self::from(*error);
                failure.fix += " If only `server/discover` fails, make the server answer an unknown method with error -32601, or set `protocol: 2025-11-25`.";
                failure
            }
            Error::Flood => Self::new(
                Disconnected,
                "The process writes too many lines that are not MCP messages to its standard output",
                "Check that the command starts an MCP server, and that it logs to stderr.",
            ),
            Error::TooLarge => Self::new(
                Unusable,
                format!(
                    "The server sent a message longer than the limit of {} MiB",
                    limits::MESSAGE_BYTES / limits::MIB
                ),
                "Make the server send smaller messages, and end each message (with a newline, on stdio).",
            ),
            Error::TooDeep => Self::new(
                Unusable,
                format!("The server sent a message nested deeper than the limit of {} levels", limits::NESTING),
                "Make the server return less deeply nested data.",
            ),
            Error::TooDense => Self::new(
                Cause::Checker,
                format!(
                    "The server's message cannot be read: {}",
                    toolvouch_core::json::JsonError::TooDense
                ),
                "Ask the server for less data in one request.",
            ),
            Error::Net(error) => explain_net(error),
            Error::Unauthorized { status, body, .. } => {
                let fix = "Check the credentials in the connector's `headers`, and what they allow.";
                let failure = Self::new(Unauthorized, format!("The server answered HTTP {status}"), fix);
                Self { http_status: Some(status.as_u16()), ..failure.quoting(body) }
            }
            Error::SignIn { failure, .. } => failure,
            Error::Status { status, location, retry_after, body } => {
                let mut failure = explain_status(status, location).quoting(body);
                if let Some(wait) = retry_after {
                    failure.message += &format!(", and asks to wait {}", words::duration(wait));
                }
                Self { http_status: Some(status.as_u16()), retry_after, ..failure }
            }
            Error::HostRejected { status, body } => {
                let fix = "The server does not allow the host name in `url`, or the one that a proxy passes on. Add it \
                    to the server's allowed hosts (`allowed_hosts` in the Python SDK, `allowedHosts` in the TypeScript SDK).";
                let failure =
                    Self::new(Unusable, format!("The endpoint answered HTTP {status}"), fix);
                Self { http_status: Some(status.as_u16()), ..failure.quoting(body) }
            }
            Error::NotMcp { what, body } => Self::new(
                Unusable,
                format!("The endpoint answered with {what}, which is not an MCP response"),
                "Check that `url` is the MCP endpoint itself, and that no sign-in page or proxy is in front of it.",
            )
            .quoting(body),
            Error::Unanswered => Self::new(
                Transient,
                "The server ended its response with no answer to the request",
                SERVER_FIX,
            ),
            Error::Rejected { method, error } => {
                let message =
                    format!("The server answered `{method}` with JSON-RPC error {}", error["code"]);
                Self::new(Unusable, message, SERVER_FIX)
                    .quoting(error["message"].as_str().unwrap_or_default())
            }
            Error::NoCommonRevision { offered, pinned } => {
                let (wanted, fix) = match pinned {
                    Some(pinned) => (
                        format!("the pinned revision {pinned}"),
                        "Change or remove `protocol`, or update the server.",
                    ),
                    None => (
                        "a revision that toolvouch knows".to_owned(),
                        "Make the server offer a published revision, or update toolvouch.",
                    ),
                };
                let offered = if offered.is_empty() {
                    "none".to_owned()
                } else {
                    words::names(offered.iter().map(String::as_str))
                };
                Self::new(
                    Unusable,
                    format!("The server does not support {wanted}; it offers {offered}"),
                    fix,
                )
            }
            Error::NotificationTimedOut(waited) => Self::new(
                TimedOut,
                format!(
                    "The server answered `initialize`, but `notifications/initialized` got no HTTP response in {}",
                    words::duration(waited)
                ),
                "Change the server to answer a message that has no `id` with HTTP 202 at once.",
            ),
            Error::Breach(message) => Self::new(Unusable, message, SERVER_FIX),
            Error::MissingCapability(capability) => Self::new(
                Checker,
                format!("The call needs an answer to a request for {}, and has none", capability.name()),
                capability.fix(),
            ),
            Error::Lacking(feature) => Self::new(
                Checker,
                "The call needs a client feature that toolvouch does not offer",
                "toolvouch answers elicitation only. Give the tool a way to work without that feature, or leave it out.",
            )
            .quoting(feature),
        }
    }
}

pub(crate) fn describe_exit(status: ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("exited with code {code}"),
        None => format!("was terminated by {}", status.to_string().replace("signal: ", "signal ")),
    }
}

fn explain_net(error: NetError) -> CallFailure {
    let (cause, what, fix) = match error.fault {
        Fault::UnknownHost => (
            Cause::Transient,
            "The host name was not found",
            "Check the host in `url`, and this machine's DNS.",
        ),
        Fault::NoConnection => (
            Cause::Transient,
            "Could not connect",
            "Start the server, or check the host and the port in `url`.",
        ),
        Fault::Certificate => (
            Cause::Unusable,
            "The server's certificate is not trusted",
            "Renew or correct the certificate. For a private certificate authority, set `ca_file`.",
        ),
        Fault::Handshake => (
            Cause::Unusable,
            "The TLS handshake failed",
            "Check whether `url` should start with `http://`.",
        ),
        Fault::Broken => (
            Cause::Transient,
            "The connection was lost",
            "Look in the server's log for a crash or a restart. Set `retries` to try again after a transient error.",
        ),
    };
    CallFailure::new(cause, format!("{what} ({error})"), fix)
}

fn explain_status(status: StatusCode, location: Option<String>) -> CallFailure {
    let answered = format!("The endpoint answered HTTP {status}");
    let (cause, fix) = match (status.as_u16(), location) {
        (300..400, Some(location)) => {
            let fix = "Put that address in `url` if it is the right one. Only a 307 or 308 within one origin is followed.";
            return CallFailure::new(
                Cause::Unusable,
                format!("{answered}, pointing to {location}"),
                fix,
            );
        }
        (404 | 405, _) => (
            Cause::Unusable,
            "Check the path in `url`: MCP servers usually answer at `/mcp` or `/sse`.",
        ),
        (408 | 429, _) => (
            Cause::Transient,
            "The server is limiting requests. Lower `concurrency`, or set `retries`.",
        ),
        (502..=504, _) => (
            Cause::Transient,
            "The server is down or restarting behind its gateway. Look in its log.",
        ),
        (500.., _) => (Cause::Unusable, "This is an error in the server. Look in its log."),
        _ => (
            Cause::Unusable,
            "Check `url`, `transport` and `headers`. Run with `--trace FILE` to see the whole exchange.",
        ),
    };
    CallFailure::new(cause, answered, fix)
}
