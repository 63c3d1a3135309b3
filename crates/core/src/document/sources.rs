//! The files that one document is read from. Their offsets follow each other, so a span alone says
//! which file it is in.

use std::path::PathBuf;
use std::rc::Rc;

use super::problem::{Span, shifted};
use super::source_file::SourceFile;

pub struct Loaded {
    pub source: SourceFile,
    /// Where its relative paths start.
    pub folder: PathBuf,
    pub offset: usize,
}

impl Loaded {
    /// `range` is in its own text.
    pub fn span(&self, range: Span) -> Span {
        shifted(&range, self.offset)
    }

    pub fn line_span(&self, offset: usize) -> Span {
        self.span(self.source.line_around(offset))
    }

    /// The part of its own text that a span covers.
    pub fn range(&self, span: &Span) -> Span {
        span.start.saturating_sub(self.offset)..span.end.saturating_sub(self.offset)
    }
}

pub struct Sources(Vec<Rc<Loaded>>);

impl Sources {
    pub fn new(source: SourceFile, folder: PathBuf) -> Self {
        Self(vec![Rc::new(Loaded { source, folder, offset: 0 })])
    }

    pub fn add(&mut self, source: SourceFile, folder: PathBuf) -> Rc<Loaded> {
        // The end of a file is a place in it too.
        let offset = self.0.last().map_or(0, |last| last.offset + last.source.text.len() + 1);
        let loaded = Rc::new(Loaded { source, folder, offset });
        self.0.push(loaded.clone());
        loaded
    }

    pub fn first(&self) -> Rc<Loaded> {
        self.0[0].clone()
    }

    pub fn at(&self, span: &Span) -> &Loaded {
        &self.0[self.0.partition_point(|file| file.offset <= span.start) - 1]
    }
}
