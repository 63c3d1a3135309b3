//! The rules of `probe`: its cases, their results, and the fixtures that it offers.

mod answers;
mod offered_fixture;
pub mod paging;
mod plan;
mod result;

pub use answers::{has_stack_trace, review};
pub use offered_fixture::OfferedFixture;
pub use plan::{Case, Plan, Scenario, UNANSWERED, failing_with};
pub use result::{ProbeResult, rule};
