//! What `exec`, `validate` and `call --test` print.

use serde_json::Value;
use toolvouch_core::json::items;
use toolvouch_core::model::validation::{Remark, Validation};
use toolvouch_core::redact::Reply;
use toolvouch_core::words::{self, escape_controls};

use crate::script::text;
use crate::style::{Tone, duration};
use crate::terminal::{DIM, Page, paint, style};

/// One console entry, or a list of them.
pub fn console(entries: &Reply) -> String {
    let mut page = Page::default();
    page.console(
        0,
        entries.as_array().map_or(std::slice::from_ref(entries), Vec::as_slice),
        usize::MAX,
    );
    page.0
}

/// The returned value alone, so that it can be piped on.
pub fn result(reply: &Reply) -> String {
    match reply.get("result") {
        Some(Value::String(text)) => escape_controls(text) + "\n",
        Some(value) => escape_controls(&format!("{value:#}\n")),
        None => String::new(),
    }
}

/// The requests, the error at its line, and the measurements.
pub fn summary(reply: &Reply, file: &str) -> String {
    let mut page = Page::default();
    let millis = |value: &Value| duration(value.as_u64().unwrap_or_default());
    for request in items(&reply["requests"]) {
        let ending = match (request["status"].as_u64(), request.get("refused")) {
            (Some(status), _) => status.to_string(),
            (None, Some(reason)) => format!("not sent: {}", text(reason)),
            (None, None) => "no response".to_owned(),
        };
        page.field(
            0,
            "fetch",
            &format!(
                "{} {} → {ending} ({})",
                text(&request["method"]),
                text(&request["url"]),
                millis(&request["durationMs"])
            ),
        );
    }
    match (reply.get("error"), reply.get("result")) {
        (Some(_), Some(_)) => page
            .line(0, &paint(style(Tone::Bad), "✗ The tool refused: its result reports an error")),
        (Some(error), None) => page.guest_error(error, file),
        (None, _) => {}
    }
    let time = millis(&reply["executionTime"]);
    let cpu = millis(&reply["cpuTime"]);
    let kilobytes = reply["memoryUsed"].as_u64().unwrap_or_default() / 1000;
    page.line(
        0,
        &paint(
            DIM,
            &format!(
                "{time}, {cpu} of CPU, {kilobytes} kB of memory, isolation: {}",
                text(&reply["isolation"])
            ),
        ),
    );
    page.0
}

pub fn script_run(run: &Reply, file: &str) -> String {
    let mut page = Page::default();
    page.console(0, items(&run["consoleOutput"]), usize::MAX);
    page.tests(0, &run["tests"]);
    if let Some(error) = run.get("error") {
        page.guest_error(error, file);
    }
    page.0
}

pub fn validation(validation: &Validation, file: &str) -> String {
    let mut page = Page::default();
    // A blocked feature is an error too, and is shown once.
    let warnings: Vec<_> = validation
        .warnings
        .iter()
        .filter(|warning| warning.kind != Remark::BLOCKED_FEATURE)
        .collect();
    let errors = validation.errors.iter().map(|error| (Tone::Bad, "error", error));
    for (tone, severity, remark) in
        errors.chain(warnings.iter().map(|warning| (Tone::Blocked, "warning", *warning)))
    {
        let place = position(file, remark.line.map(u64::from), remark.column.map(u64::from));
        let title = paint(style(tone), &format!("{severity} {}:", remark.kind));
        page.line(
            0,
            &format!(
                "{place}: {title} {}",
                paint(anstyle::Style::new(), &escape_controls(&remark.message))
            ),
        );
    }
    validation
        .suggestions
        .iter()
        .for_each(|suggestion| page.field(2, "fix", &escape_controls(suggestion)));
    let (tone, verdict) = match (validation.errors.len(), warnings.len()) {
        (0, 0) => (Tone::Good, format!("✓ {file} is valid")),
        (0, warnings) => (
            Tone::Blocked,
            format!("✓ {file} is valid, with {}", words::count(warnings, "warning")),
        ),
        (errors, _) => (Tone::Bad, format!("✗ {file} has {}", words::count(errors, "error"))),
    };
    page.line(0, &paint(style(tone), &escape_controls(&verdict)));
    page.0
}

fn position(file: &str, line: Option<u64>, column: Option<u64>) -> String {
    [line, column]
        .into_iter()
        .flatten()
        .fold(escape_controls(file), |place, number| format!("{place}:{number}"))
}

impl Page {
    fn guest_error(&mut self, error: &Value, file: &str) {
        self.line(
            0,
            &paint(
                style(Tone::Bad),
                &format!("✗ {}: {}", text(&error["type"]), text(&error["message"])),
            ),
        );
        if error.get("line").is_some() {
            self.field(2, "at", &position(file, error["line"].as_u64(), error["column"].as_u64()));
        }
        // One frame says no more than the position does.
        let stack = text(&error["stack"]);
        let frames: Vec<_> =
            stack.lines().map(str::trim).filter(|line| line.starts_with("at ")).collect();
        if frames.len() > 1 {
            self.quotation(2, "stack", &frames.join("\n"), |_| DIM);
        }
    }
}
