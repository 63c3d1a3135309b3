//! Analyses that need no fixture: lint, probe, drift, error classification and health.

pub(crate) mod all_rules;
pub mod classify;
pub mod drift;
pub mod health;
pub mod incident;
pub mod lint;
pub mod probe;
pub mod stable_expectations;
