//! Recognises a failure that is caused by a Node feature that the sandbox does not support.

use serde_json::Value;
use toolvouch_core::model::execution::{GuestError, ScriptRun};

/// They are left undefined, so that code which tests for one can do without it.
#[rustfmt::skip]
const NODE_GLOBALS: &[&str] = &[
    "global", "navigator", "Navigator", "BroadcastChannel", "MessageChannel", "MessageEvent", "MessagePort",
    "Crypto", "SubtleCrypto", "Performance", "PerformanceEntry", "PerformanceMark", "PerformanceMeasure",
    "PerformanceObserver", "PerformanceObserverEntryList", "PerformanceResourceTiming", "Atomics",
    "ByteLengthQueuingStrategy", "CountQueuingStrategy", "ReadableByteStreamController",
    "ReadableStreamBYOBReader", "ReadableStreamBYOBRequest", "ReadableStreamDefaultController",
    "ReadableStreamDefaultReader", "TransformStreamDefaultController", "WritableStreamDefaultController",
    "WritableStreamDefaultWriter",
];

/// From the text of a `ReferenceError`.
pub fn missing_global(message: &str) -> Option<String> {
    let mut names = message.match_indices(" is not defined").filter_map(|(at, _)| {
        message[..at].rsplit(|next: char| !next.is_alphanumeric() && next != '_').next()
    });
    let name = names.find(|name| NODE_GLOBALS.contains(name))?;
    Some(format!("The global `{name}` is not supported in the sandbox"))
}

/// A tool that catches the error repeats it in its result.
pub fn missing_global_in(result: &Value) -> Option<String> {
    match result {
        Value::String(text) => missing_global(text),
        Value::Array(items) => items.iter().find_map(missing_global_in),
        Value::Object(fields) => fields.values().find_map(missing_global_in),
        _ => None,
    }
}

/// Even a test that passed proves nothing if the error that it expected was ours.
pub fn blame_sandbox(run: ScriptRun, reported: Option<String>) -> ScriptRun {
    let rows = run.tests.iter().filter_map(|row| row.message.as_deref());
    let mut messages = rows.chain(run.error.iter().map(|error| error.message.as_str()));
    match reported.or_else(|| messages.find_map(missing_global)) {
        Some(gap) => {
            ScriptRun { passed: false, error: Some(GuestError::unsupported(gap, run.error)), ..run }
        }
        None => run,
    }
}
