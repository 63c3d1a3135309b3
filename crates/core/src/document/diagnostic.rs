//! An error in a file that a person wrote: a location, a cause and a fix.

use super::node::Node;
use super::place::Place;
use super::problem::{Problem, Span};
use super::sources::Sources;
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
        sources: &Sources,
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
            .map(|problem| locate(sources, root, problem, secrets))
            .collect();
        Redactor::default().redact(Self { shown, total })
    }
}

fn locate(
    sources: &Sources,
    root: Option<&Node>,
    problem: Problem,
    secrets: &[Span],
) -> Diagnostic {
    let loaded = sources.at(&problem.span);
    let file = &loaded.source;
    let range = loaded.range(&problem.span);
    let line = file.line_around(range.start);
    let start = range.start.min(line.end);
    let marked = start - line.start..range.end.clamp(start, line.end) - line.start;
    let whole_line = loaded.span(line.clone());
    let holds_secret = secrets
        .iter()
        .any(|secret| secret.start <= whole_line.end && whole_line.start < secret.end);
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
