//! One running server or worker: its state, its limits, its start and its stop.

pub(crate) mod concurrency;
pub(crate) mod config;
mod health_check;
mod lifecycle;
pub(crate) mod links;
pub mod metrics;
pub(crate) mod open_calls;
mod rate_limit;
mod readiness;
pub(crate) mod service;
mod tool_lists;
mod upgrade;
