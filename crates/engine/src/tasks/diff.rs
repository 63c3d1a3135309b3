//! `diff`: compares what a connector offers with its job's `baseline`.

use futures_util::future::BoxFuture;
use toolvouch_core::analysis::drift::{self, Difference, LOCK_FILE, Snapshot};
use toolvouch_core::model::catalog::Catalog;
use toolvouch_core::model::finding::{Finding, Rule, Violation};
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::verdict::Inventory;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Fixture;

use super::task::Task;
use crate::recorder::Recorder;
use crate::session::Session;

pub struct Diff;

impl Task for Diff {
    fn run<'a>(
        &'a self,
        session: Session,
        recorder: &'a mut Recorder,
        _: &'a [Fixture],
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {
            diff(recorder, &session.catalog);
            session.close().await;
        })
    }
}

fn changes(recorder: &Recorder, catalog: &Catalog) -> Option<Vec<Difference>> {
    Some(drift::between(recorder.job.baseline.as_ref()?, &*recorder.snapshot(catalog)?))
}

/// For `check`: a breaking change fails `tools_list`.
pub(super) fn compare_with_lock(recorder: &mut Recorder, catalog: &Catalog) {
    if recorder.job.is_locked && recorder.job.baseline.is_none() {
        let message =
            format!("{LOCK_FILE} has no snapshot of this connector, so no change would be noticed");
        recorder.file(Step::ToolsList, vec![Violation::new(Rule::NOT_IN_LOCK, message)]);
    }
    let Some((changes, mut step)) =
        changes(recorder, catalog).zip(recorder.get(Step::ToolsList).cloned())
    else {
        return;
    };
    step.notes.push(format!("{} since {LOCK_FILE}", drift::tally(changes.iter())));
    let seen = changes.iter().filter_map(Difference::observation).collect();
    step.fail_by(recorder.file(Step::ToolsList, seen).as_slice());
    recorder.set(step);
    recorder.explored.changes = changes;
}

fn diff(recorder: &mut Recorder, catalog: &Catalog) {
    match changes(recorder, catalog) {
        Some(changes) => {
            let findings = changes
                .iter()
                .filter_map(Difference::observation)
                .map(|seen| recorder.finding(Step::Diff, seen));
            recorder.conclude_with(
                StepReport::new(Step::Diff, Status::Passed, drift::tally(changes.iter())),
                findings.collect(),
            );
            recorder.explored.changes = changes;
        }
        None if catalog.is_complete() && recorder.job.follows_drift => {
            recorder.set(nothing_to_compare().with_fix("This run took one. Run it again later."))
        }
        None if catalog.is_complete() => recorder.set(nothing_to_compare()),
        None => recorder.set(StepReport::new(Step::Diff, Status::NotRun, "A list is incomplete")),
    }
}

fn nothing_to_compare() -> StepReport {
    StepReport::new(
        Step::Diff,
        Status::NotApplicable,
        "There is no earlier snapshot of this connector",
    )
    .with_fix("Take one with `toolvouch snapshot`.")
}

/// For a new side that is not live. Either may lack the connector.
pub fn compare_snapshots(
    name: &str,
    old: Option<&Snapshot>,
    new: Option<&Snapshot>,
) -> ConnectorReport {
    let changes = old.zip(new).map(|(old, new)| drift::between(old, new)).unwrap_or_default();
    let gone = new
        .is_none()
        .then(|| Violation::new(Rule::BREAKING_CHANGE, "The connector was removed").at(""));
    let seen = changes.iter().filter_map(Difference::observation).chain(gone);
    let findings: Vec<_> =
        seen.map(|seen| Finding::new(seen, Step::Diff, &[], &Redactor::default())).collect();
    let mut step = match old {
        Some(_) => StepReport::new(Step::Diff, Status::Passed, drift::tally(changes.iter())),
        None => nothing_to_compare(),
    };
    step.fail_by(&findings);
    let skipped = Step::ALL
        .map(|step| StepReport::new(step, Status::NotApplicable, "Only snapshots are compared"));
    let mut report = ConnectorReport::new(
        name.to_owned(),
        skipped.into_iter().chain([step]).collect(),
        findings,
        Inventory::Something,
    );
    report.explored.changes = changes;
    report
}
