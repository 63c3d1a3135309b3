//! A problem at a place in a file.

use std::ops::Range;

/// Byte offsets into a file's text.
pub type Span = Range<usize>;

pub fn shifted(span: &Span, offset: usize) -> Span {
    span.start + offset..span.end + offset
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    pub fix: String,
}

impl Problem {
    pub fn new(span: &Span, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { span: span.clone(), message: message.into(), fix: fix.into() }
    }
}
