//! Reads guest source: its syntax, its validation, and its form for the engine. This runs only in a worker,
//! because deeply nested source overflows the parser's stack.

mod advice;
mod blocked;
mod entry;
mod features;
mod lines;
mod parse;
mod runnable;
mod stack;
mod typescript;
mod wrap;

use oxc::allocator::Allocator;
use toolvouch_core::execution::GuestError;
use toolvouch_core::validation::{Remark, Validation};

use lines::Lines;
use parse::Parsed;
pub use runnable::{Runnable, Thrown};

/// Of each sort. More would tell an author nothing new, and each costs a search for its column.
const MOST_REMARKS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Tool,
    UncheckedTool,
    Script,
}

/// `is_global` says whether a tool has a global of this name.
pub fn validate(code: &str, is_global: &dyn Fn(&str) -> bool) -> Validation {
    let allocator = Allocator::default();
    let parsed = match parse::parse(&allocator, code) {
        Ok(parsed) => parsed,
        Err(error) => return error.into(),
    };
    let mut validation = find_errors(&parsed);
    advice::add_warnings(&parsed, is_global, &mut validation);
    validation
}

/// Fails with the first error that validation would give.
pub fn prepare(code: &str, role: Role) -> Result<Runnable, Remark> {
    let allocator = Allocator::default();
    let parsed = parse::parse(&allocator, code)?;
    if role == Role::Tool
        && let Some(error) = find_errors(&parsed).errors.into_iter().next()
    {
        return Err(error);
    }
    Runnable::new(&allocator, parsed, role)
}

pub fn nested_too_deeply() -> Remark {
    unplaced(GuestError::SYNTAX, "The source is nested too deeply".to_owned())
}

/// A remark about the source as a whole.
pub fn unplaced(kind: &str, message: String) -> Remark {
    Remark { kind: kind.to_owned(), message, line: None, column: None }
}

fn find_errors(parsed: &Parsed) -> Validation {
    let mut validation = Validation::default();
    blocked::add_violations(parsed, &mut validation);
    if let Err(error) = entry::check(parsed) {
        validation.errors.push(error);
        add_once(
            &mut validation.suggestions,
            "Define `async function execute(params, config)` at the top level",
        );
    }
    validation.valid = validation.errors.is_empty();
    validation
}

fn remark(lines: &Lines, offset: u32, kind: &str, message: &str) -> Remark {
    let (line, column) = lines.position(offset as usize);
    Remark { kind: kind.to_owned(), message: shorten(message, 500), line: Some(line), column: Some(column) }
}

fn add_once(list: &mut Vec<String>, item: &str) {
    if !list.iter().any(|known| known == item) {
        list.push(item.to_owned());
    }
}

/// Names and messages come from the guest, and can be of any length.
fn shorten(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
