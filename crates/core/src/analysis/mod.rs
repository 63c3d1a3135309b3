//! Rules that find faults with no fixture, and that say whose problem an error is.

pub(crate) mod all_rules;
pub mod classify;
pub mod drift;
pub mod health;
pub mod incident;
pub mod lint;
pub mod probe;
pub mod stable_expectations;
