//! Reads guest source: its syntax, its validation, and its form for the engine. This runs only in a
//! worker, because deeply nested source overflows the parser's stack.

mod blocked;
mod entry;
mod features;
mod lines;
mod parse;
mod remarks;
mod runnable;
mod stack;
mod typescript;
mod warnings;
mod wrap;

use oxc::allocator::Allocator;
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::model::validation::{Remark, Validation};

use parse::Parsed;
use remarks::add_once;
pub(crate) use remarks::unplaced;
pub(crate) use runnable::Role;
pub use runnable::{Runnable, Thrown};

/// `is_global` says whether a tool has a global of this name.
pub fn validate(code: &str, is_global: &dyn Fn(&str) -> bool) -> Validation {
    let allocator = Allocator::default();
    let parsed = match parse::parse(&allocator, code) {
        Ok(parsed) => parsed,
        Err(error) => return error.into(),
    };
    let mut validation = find_errors(&parsed);
    warnings::add_warnings(&parsed, is_global, &mut validation);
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
