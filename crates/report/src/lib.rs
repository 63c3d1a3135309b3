//! Draws redacted evidence for people and for CI systems. Nothing here accepts unredacted data.

mod asks;
pub mod badge;
pub mod diagnostics;
pub mod execution;
pub mod explanation;
pub mod finding_page;
mod fix_first;
pub mod github;
pub mod health;
pub mod host_profiles;
pub mod html;
pub mod junit;
mod load_chart;
pub mod markdown;
mod notes;
mod plain_details;
mod problems;
pub mod reply;
mod review;
pub mod sarif;
mod script;
mod style;
pub mod terminal;
pub mod test_results;
