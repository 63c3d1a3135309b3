//! Host profiles, apps and `review`.

mod apps;
mod profiles;
mod review;
pub mod stage;
