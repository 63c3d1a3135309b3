//! Holds what a connector offers against a snapshot.

use toolvouch_core::analysis::drift::{self, Difference, LOCK_FILE, Snapshot};
use toolvouch_core::model::catalog::Catalog;
use toolvouch_core::model::finding::{Finding, Rule, Violation};
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::verdict::Inventory;
use toolvouch_core::redact::Redactor;

use crate::record::Record;

fn changes(record: &Record<'_>, catalog: &Catalog) -> Option<Vec<Difference>> {
    Some(drift::between(record.job.baseline.as_ref()?, &*record.snapshot(catalog)?))
}

/// For `check`: a breaking change fails `tools_list`.
pub fn hold_against_lock(record: &mut Record<'_>, catalog: &Catalog) {
    if record.job.is_locked && record.job.baseline.is_none() {
        let message =
            format!("{LOCK_FILE} has no snapshot of this connector, so no change would be noticed");
        record.file(Step::ToolsList, vec![Violation::new(Rule::NOT_IN_LOCK, message)]);
    }
    let Some((changes, mut step)) =
        changes(record, catalog).zip(record.get(Step::ToolsList).cloned())
    else {
        return;
    };
    step.notes.push(format!("{} since {LOCK_FILE}", drift::tally(changes.iter())));
    let seen = changes.iter().filter_map(Difference::observation).collect();
    step.fail_by(record.file(Step::ToolsList, seen).as_slice());
    record.set(step);
    record.explored.changes = changes;
}

pub fn diff(record: &mut Record<'_>, catalog: &Catalog) {
    match changes(record, catalog) {
        Some(changes) => {
            let findings = changes
                .iter()
                .filter_map(Difference::observation)
                .map(|seen| record.finding(Step::Diff, seen));
            record.conclude_with(
                StepReport::new(Step::Diff, Status::Passed, drift::tally(changes.iter())),
                findings.collect(),
            );
            record.explored.changes = changes;
        }
        None if catalog.is_complete() => record.set(nothing_to_compare()),
        None => record.set(StepReport::new(Step::Diff, Status::NotRun, "A list broke off")),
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
        .then(|| Violation::new(Rule::BREAKING_CHANGE, "The connector is gone").at(""));
    let seen = changes.iter().filter_map(Difference::observation).chain(gone);
    let findings: Vec<_> =
        seen.map(|seen| Finding::new(seen, Step::Diff, &[], &Redactor::default())).collect();
    let mut step = match old {
        Some(_) => StepReport::new(Step::Diff, Status::Passed, drift::tally(changes.iter())),
        None => nothing_to_compare(),
    };
    step.fail_by(&findings);
    let unasked = Step::ALL
        .map(|step| StepReport::new(step, Status::NotApplicable, "Only snapshots are compared"));
    let mut report = ConnectorReport::new(
        name.to_owned(),
        unasked.into_iter().chain([step]).collect(),
        findings,
        Inventory::Something,
    );
    report.explored.changes = changes;
    report
}
