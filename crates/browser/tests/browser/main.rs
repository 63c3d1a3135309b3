//! A real Chromium, against sites on loopback. It runs behind a guard whose resolver knows only
//! `.test` names.

#![expect(clippy::unwrap_used, reason = "a panic is how a test's helper fails")]

mod confinement;
mod forms;
mod login;
mod support;
