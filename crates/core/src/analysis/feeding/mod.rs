//! Finds arguments that a tool accepts, among the values that its server has shown.

mod attempts;
mod described;
mod harvest;
pub mod names;
mod paths;
mod pool;
mod prose;
mod ranking;
pub mod writing;

pub use attempts::{Attempt, Attempts};
pub use harvest::{from_answer, from_uri};
pub use pool::{Known, Pool, Source};
