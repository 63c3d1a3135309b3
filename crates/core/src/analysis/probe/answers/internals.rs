//! `stack-trace` and `internal-path`: an answer shows the inside of the server.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::analysis::feeding::names;
use crate::model::finding::{Rule, Violation};
use crate::model::outcome::Answer;

/// A longer success is a document or a log, which may fairly contain a stack trace.
const MAX_SUCCESS_BYTES: usize = 4_000;

/// Whether the text has a frame of a stack trace. The text may be JSON, with its escapes.
pub fn has_stack_trace(text: &str) -> bool {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        let frames = [
            // Python
            r#"File \\*"[^"\n]+\.py\\*", line \d+, in "#,
            // JavaScript
            r"(\s\s|\\n\s*)at [^\n\\]*(\.[cm]?[jt]sx?|node:[\w/]+):\d+:\d+",
            // The JVM, printed and serialised
            r"at [\w.$<>/]+\(\w+\.(java|kt|scala):\d+\)",
            r#"stackTrace\\*"\s*:\s*\[\s*\{"#,
            // .NET, Go, Ruby, PHP and Rust
            r"\) in \S+\.cs:line \d+",
            r"goroutine \d+ \[running\]",
            r"\.rb:\d+:in [`']",
            r"#\d+ \S+\.php\(\d+\): ",
            r"panicked at \S+\.rs:\d+",
        ];
        Regex::new(&frames.join("|")).expect("the frames are valid")
    });
    FRAME.is_match(text)
}

pub fn stack_trace(answer: &Answer, is_error: bool) -> Option<Violation> {
    let texts = [Some(answer.text()), answer.structured().map(Value::to_string)];
    let mut texts = texts.into_iter().flatten();
    let text = texts
        .find(|text| (is_error || text.len() <= MAX_SUCCESS_BYTES) && has_stack_trace(text))?;
    Some(Violation::new(Rule::STACK_TRACE, "returns a stack trace").quoting(text))
}

/// A tool that takes a path works on the user's files, and may fairly say where it looked.
pub fn internal_path(
    answer: &Answer,
    arguments: &Map<String, Value>,
    known_paths: &[String],
) -> Option<Violation> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| {
        let roots = "home|Users|root|opt|srv|var|usr|app|etc|tmp|mnt|data";
        Regex::new(&format!(r#"(?:^|[\s'"`(=])((?:/(?:{roots})/|[A-Z]:\\)[\w.@~/\\-]+)"#))
            .expect("it is valid")
    });
    if arguments.keys().any(|name| names::is_path(name)) {
        return None;
    }
    let text = answer.text();
    let sent = Value::from(arguments.clone()).to_string();
    let paths = PATH.captures_iter(&text).filter_map(|found| Some(found.get(1)?.as_str()));
    { paths }.find(|path| {
        !sent.contains(path) && !known_paths.iter().any(|known| path.starts_with(known))
    })?;
    let message = "names a path of the server's own in its error";
    Some(Violation::new(Rule::INTERNAL_PATH, message).quoting(&text))
}
