//! Draws redacted evidence for people and for CI systems. Nothing here accepts unredacted data.

pub mod diagnostics;
pub mod github;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod reply;
pub mod terminal;
mod vocabulary;
