//! An error in a file that a person wrote: a location, a cause and a fix.

use super::node::Node;
use super::place::Place;
use super::problem::{Problem, Span};
use super::source_file::SourceFile;
use crate::redact::{Redacted, Redactor};

const MAX_SHOWN: usize = 200;
const MAX_LINE_SHOWN_LENGTH: usize = 400;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub place: Place,
    pub column: usize,
    /// The same place as a JSON pointer, for a document that has no lines of its own.
    pub pointer: String,
    pub message: String,
    pub fix: String,
    /// The source line and the span to highlight, unless the line may contain a secret.
    pub snippet: Option<(String, Span)>,
}

#[derive(Clone, Debug)]
pub struct Diagnostics {
    pub shown: Vec<Diagnostic>,
    pub total: usize,
}

impl Diagnostics {
    /// Lines that touch a span in `secrets` are never quoted.
    pub(crate) fn new(
        file: &SourceFile,
        root: Option<&Node>,
        mut problems: Vec<Problem>,
        secrets: &[Span],
    ) -> Redacted<Self> {
        problems.sort_by(|a, b| (a.span.start, &a.message).cmp(&(b.span.start, &b.message)));
        // An anchor's problem is met again at each of its aliases.
        problems.dedup_by(|a, b| a.span == b.span && a.message == b.message);
        let total = problems.len();
        let shown = problems
            .into_iter()
            .take(MAX_SHOWN)
            .map(|problem| locate(file, root, problem, secrets))
            .collect();
        Redactor::default().redact(Self { shown, total })
    }
}

fn locate(
    file: &SourceFile,
    root: Option<&Node>,
    problem: Problem,
    secrets: &[Span],
) -> Diagnostic {
    let line = file.line_around(problem.span.start);
    let start = problem.span.start.min(line.end);
    let marked = start - line.start..problem.span.end.clamp(start, line.end) - line.start;
    let holds_secret =
        secrets.iter().any(|secret| secret.start <= line.end && line.start < secret.end);
    let is_shown = !holds_secret && (1..=MAX_LINE_SHOWN_LENGTH).contains(&line.len());
    Diagnostic {
        place: file.place(start),
        column: file.text[line.start..start].chars().count() + 1,
        pointer: root.map(|root| root.pointer_to(problem.span.start)).unwrap_or_default(),
        message: problem.message,
        fix: problem.fix,
        snippet: is_shown.then(|| (file.text[line].to_owned(), marked)),
    }
}
