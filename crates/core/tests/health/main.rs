//! Classification, health records and generated parameters, through the crate's public functions.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod facts;
mod fingerprints;
mod parameters;
mod records;
mod refusals;
mod wording;
