//! Redaction of secrets and personal data.

mod escapes;
mod evidence;
mod fields;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod patterns;
mod redactor;
mod run_index;
mod secrets;

pub(crate) use escapes::search as search_unescaped;
pub(crate) use fields::find as find_fields;
pub(crate) use redactor::MASK;
pub use redactor::{Evidence, MARK, Redacted, Redactor, Reply};
