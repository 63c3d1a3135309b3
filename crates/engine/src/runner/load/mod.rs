//! Repeats fixtures from many clients, between one setup and one cleanup.

mod clients;
mod conclusion;
mod measurements;
mod run;
mod settings;
mod workload;

pub use settings::{Length, Load};
