//! The routes that keep the shapes of TPMJS.

pub mod executor;
pub mod reports;
