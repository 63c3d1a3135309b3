//! Source in the form that the engine runs, and the way back from the engine's positions to the
//! user's.

use oxc::allocator::Allocator;
use oxc::span::SourceType;
use serde::Deserialize;
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::validation::Remark;
use toolvouch_core::suite::Runtime;

use super::entry;
use super::lines::Lines;
use super::parse::{self, Parsed, SyntaxError};
use super::remarks::shorten;
use super::stack::StackFrame;
use super::typescript::{self, Stripped};
use super::wrap::{self, Copied};

const MAX_FRAMES: usize = 64;
const MAX_MESSAGE_CHARS: usize = 32 * 1024;

pub struct Runnable {
    /// An async function that runs the top level, and gives a tool's `execute`.
    pub function: String,
    pub file_name: &'static str,
    written: String,
    copies: Vec<Copied>,
    stripped: Option<Stripped>,
}

/// The `Thrown` of js/src/host.ts.
#[derive(Deserialize)]
pub struct Thrown {
    pub name: String,
    pub message: String,
    pub stack: Option<String>,
}

impl Runnable {
    pub(super) fn new<'a>(
        allocator: &'a Allocator,
        parsed: Parsed<'a>,
        role: Role,
    ) -> Result<Self, Remark> {
        let written = parsed.program.source_text;
        let wrap = |javascript: &Parsed| {
            let entry = if role == Role::Script { None } else { entry::find(javascript) };
            wrap::wrap(&javascript.program, entry.as_deref().unwrap_or_default())
        };
        let (wrapped, stripped) = if parsed.program.source_type.is_typescript() {
            let stripped =
                typescript::strip(allocator, parsed).map_err(|error| error.placed_in(written))?;
            let wrapped =
                parse::parse_as(allocator, &stripped.javascript, SourceType::unambiguous())
                    .and_then(|javascript| wrap(&javascript))
                    .map_err(|error| {
                        let offset =
                            stripped.offsets_in(written)(error.offset as usize).unwrap_or(0);
                        SyntaxError { offset: offset as u32, ..error }
                    });
            (wrapped, Some(stripped))
        } else {
            (wrap(&parsed), None)
        };
        let (function, copies) = wrapped.map_err(|error| error.placed_in(written))?;
        let file_name = if role == Role::Script { "script.js" } else { "tool.js" };
        Ok(Self { function, file_name, written: written.to_owned(), copies, stripped })
    }

    /// Keeps only the user's frames, and takes the error's position from the first of them.
    pub fn locate(&self, thrown: Thrown, runtime: Runtime) -> GuestError {
        let compiled = match runtime {
            Runtime::QuickJs => Lines::new(&self.function),
            Runtime::Deno => Lines::as_in_source_maps(&self.function),
        };
        let written = Lines::new(&self.written);
        let in_typescript =
            self.stripped.as_ref().map(|stripped| stripped.offsets_in(&self.written));
        let place = |frame: &StackFrame| {
            let offset = self.in_javascript(match runtime {
                Runtime::QuickJs => compiled.offset_of_quickjs(frame.line, frame.column)?,
                Runtime::Deno => compiled.offset_of_v8(frame.line, frame.column)?,
            })?;
            Some(written.position(in_typescript.as_ref().map_or(Some(offset), |map| map(offset))?))
        };
        let frames: Vec<_> = (thrown.stack.iter().flat_map(|stack| stack.lines()))
            .filter_map(|line| StackFrame::parse(line, self.file_name))
            .take(MAX_FRAMES)
            .filter_map(|frame| Some((place(&frame)?, frame)))
            .collect();

        let kind = shorten(&thrown.name, 200);
        let message = shorten(&thrown.message, MAX_MESSAGE_CHARS);
        let position = frames.first().map(|(position, _)| *position);
        let stack = position.map(|_| {
            let heading =
                if message.is_empty() { kind.clone() } else { format!("{kind}: {message}") };
            frames.iter().fold(heading, |stack, (at, frame)| {
                stack + "\n" + &frame.moved_to(self.file_name, *at)
            })
        });
        let (line, column) = position.unzip();
        GuestError { kind, message, stack, line, column, is_from_sandbox: false }
    }

    /// An offset in text that we added goes to the nearest of the user's.
    fn in_javascript(&self, offset: usize) -> Option<usize> {
        let after = self.copies.partition_point(|copy| copy.in_function <= offset);
        let copy = self.copies.get(after.saturating_sub(1))?;
        Some(copy.in_javascript + offset.saturating_sub(copy.in_function).min(copy.length))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Tool,
    UncheckedTool,
    Script,
}
