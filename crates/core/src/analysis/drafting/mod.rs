//! The rules of `init`: which arguments to write, and what to expect of their answers.

mod arguments;
mod capture;
mod damage;
mod expectations;
mod phrases;
mod shape;

pub use arguments::{telling_arguments, with_new_addresses};
pub use capture::{capture_of, is_in_progress};
pub use damage::{Damaged, damaged, has_shape};
pub use expectations::{Answers, Nature, expectations};
