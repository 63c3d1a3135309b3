//! What can be learnt of an open connector with no fixtures: `init`, `lint`, `probe`, `snapshot` and `diff`.

mod comparing;
mod drafting;
pub(crate) mod guessing;
mod linting;
mod permission;
mod probing;
mod restarting;

use toolvouch_core::model::catalog::Catalog;
use toolvouch_core::model::coverage::Coverage;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::Fixture;

use crate::executor::Executor;
use crate::record::Record;
pub use comparing::compare_snapshots;
pub(crate) use comparing::hold_against_lock;
pub use permission::Permission;

#[derive(Clone)]
pub enum Exploring {
    Init(Permission),
    Lint,
    Probe {
        permission: Permission,
        seed: u64,
    },
    Snapshot,
    /// Against the job's `baseline`.
    Diff,
}

/// Hears what is under way.
type Say<'a> = &'a (dyn Fn(String) + Sync);

impl Exploring {
    /// `known` are the connector's fixtures, which are not called, but show what arguments and mocks work.
    pub(crate) async fn perform<'a>(
        &self,
        record: &mut Record<'a>,
        executor: Executor<'a>,
        known: &[Fixture],
        say: Say<'_>,
    ) {
        for step in [Step::SmokeCall, Step::FixtureCall] {
            record.set(StepReport::new(step, Status::NotApplicable, "That is for `check`"));
        }
        match self {
            Self::Init(permission) => {
                drafting::draft(record, executor, known, permission, say).await
            }
            Self::Lint => linting::lint(record, executor, say).await,
            Self::Probe { permission, seed } => {
                probing::probe(record, executor, known, (permission, *seed), say).await
            }
            Self::Snapshot => {
                record.explored.snapshot = record.snapshot(&executor.catalog);
                executor.close().await;
            }
            Self::Diff => {
                comparing::diff(record, &executor.catalog);
                executor.close().await;
            }
        }
    }
}

pub(crate) fn measure_coverage(
    record: &mut Record<'_>,
    catalog: &Catalog,
    least_percent: Option<u8>,
) {
    let coverage =
        Coverage::of(catalog, record.connector.fixtures.iter().map(|fixture| &fixture.target));
    if let Some(setup_error) = least_percent.and_then(|least| coverage.hold(least))
        && let Some(step) = record.get(Step::FixtureCall).cloned()
    {
        record.conclude_with(step, vec![record.finding(Step::FixtureCall, setup_error)]);
    }
    record.explored.coverage = Some(coverage).filter(|coverage| coverage.total > 0);
}
