//! Fills in and validates the settings that several kinds of connector or check share.

pub mod account;
pub mod command;
pub mod filler;
pub mod guard;
pub mod mint;
pub mod scripts;
pub mod secrets;
