//! A file's errors, each at its line.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use toolvouch_core::document::diagnostic::{Diagnostic, Diagnostics};
use toolvouch_core::redact::Redacted;
use toolvouch_core::words;

use crate::style::one_line;

pub fn render(diagnostics: &Redacted<Diagnostics>) -> String {
    let mut page: String =
        diagnostics.shown.iter().map(|diagnostic| render_one(diagnostic) + "\n\n").collect();
    if let left_out @ 1.. = diagnostics.total - diagnostics.shown.len() {
        page += &format!("… and {}.\n", words::count(left_out, "more error"));
    }
    page
}

fn render_one(diagnostic: &Diagnostic) -> String {
    let Diagnostic { place, column, message, fix, snippet, .. } = diagnostic;
    let title = Level::ERROR.primary_title(one_line(message));
    let located = match snippet {
        Some((line, marked)) => title.element(
            Snippet::source(line)
                .line_start(place.line)
                .path(&place.file)
                .annotation(AnnotationKind::Primary.span(marked.clone())),
        ),
        None => title.element(Origin::path(&place.file).line(place.line).char_column(*column)),
    };
    Renderer::styled()
        .render(&[located.element(Level::HELP.with_name("fix").message(one_line(fix)))])
}
