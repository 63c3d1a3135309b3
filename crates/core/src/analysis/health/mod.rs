//! Whether a tool's code works, from all its executions over time.

mod item;
mod observation;
mod record;
mod status;
mod track;

pub use item::{Item, Listed, Package};
pub use observation::{Observation, ObservedError};
pub use record::{Effect, Record};
pub use status::Health;
