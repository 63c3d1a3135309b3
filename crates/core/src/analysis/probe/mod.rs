//! The rules of `probe`: its cases, their results, and the fixtures that it offers.

mod offered_fixture;
mod plan;
mod result;

pub use offered_fixture::OfferedFixture;
pub use plan::{Case, Plan, Scenario, UNANSWERED, failing_with};
pub use result::{ProbeResult, rule};
