//! What a run learns beside its steps: for `init`, `lint`, `probe`, `snapshot` and `diff`, and coverage for `check`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalog::Kind;
use crate::coverage::Coverage;
use crate::drift::{self, Difference, Snapshot};
use crate::run::ConnectorReport;
use crate::verdict::{Status, Step};
use crate::words;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exploration {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// How many of its checks a filter kept from running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filtered_out: Option<usize>,
    /// From `lint`: each revision in which the server lists what it offers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub protocol_versions: Vec<String>,
    /// From `init`: calls for `fixtures.calls`, each of which held twice.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fixtures: Vec<Value>,
    /// What `probe` did not call, or `init` has no fixture for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOut>,
    /// From `probe`: the tools that gave no answer of their own to any happy path.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unproven: Vec<String>,
    /// The differences from a snapshot.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Difference>,
    #[serde(skip)]
    pub snapshot: Option<Arc<Snapshot>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub kind: Kind,
    pub name: String,
    pub reason: String,
    /// From `init`: a call to start from. Nothing says that it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixture: Option<Value>,
}

/// How many tools `probe` did not see work, whether it called them or not.
pub(crate) fn not_proved(connectors: &[ConnectorReport]) -> Option<String> {
    let probed = connectors.iter().filter(|one| one.steps().iter().any(|step| step.step == Step::Probe));
    let total = probed.map(|one| one.explored.unproven.len() + one.explored.left_out.len()).sum();
    (total > 0).then(|| format!("{} not proved", words::count(total, "tool")))
}

/// The parts of a run's summary that say how much was explored.
pub(crate) fn tallies(connectors: &[ConnectorReport]) -> Vec<String> {
    let steps =
        |wanted| connectors.iter().flat_map(|one| one.steps()).filter(move |step| step.step == wanted);
    let mut parts = Vec::new();
    if steps(Step::Definitions).next().is_some() {
        parts.push("no tool was called".to_owned());
    }
    let cases = || steps(Step::Probe).flat_map(|step| &step.checks);
    if let total @ 1.. = cases().filter(|case| case.status != Status::NotApplicable).count() {
        let held = cases().filter(|case| case.status == Status::Passed).count();
        parts.push(format!("{held} of {} held", words::count(total, "case")));
    }
    if let skipped @ 1.. = connectors.iter().filter_map(|one| one.explored.filtered_out).sum() {
        parts.push(format!("{} filtered out", words::count(skipped, "check")));
    }
    let mut gaps = Vec::new();
    if let unproven @ 1.. = connectors.iter().map(|one| one.explored.unproven.len()).sum() {
        gaps.push(format!("{} never seen to work", words::count(unproven, "tool")));
    }
    if let left_out @ 1.. = connectors.iter().map(|one| one.explored.left_out.len()).sum() {
        gaps.push(format!("{left_out} left out"));
    }
    match not_proved(connectors) {
        Some(total) => parts.push(format!("{total} ({})", gaps.join(", "))),
        None => parts.extend(gaps),
    }
    if steps(Step::Diff).any(|step| step.status != Status::NotApplicable) {
        parts.push(drift::tally(connectors.iter().flat_map(|one| &one.explored.changes)).to_lowercase());
    }
    parts
}
