//! Finds real arguments for `probe` and `init`. It calls the tools that list things, and offers what
//! they show to the tools that need it.

mod catalog_values;
mod feeder;
mod fixtures;
mod search;
mod settings_values;

pub use feeder::{Feeder, Found, has_worked, is_reader, is_writer};
