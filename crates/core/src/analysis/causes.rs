//! Groups findings by their cause, and orders the groups by how urgent they are.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::finding::{Finding, Rule, Severity};

/// Within one severity these come first: what exposes the user, and then what stops all tools.
const URGENT: &[&str] = &[
    "leaked-secret",
    "cross-identity-read",
    "crossed-answers",
    "accepts-any-token",
    "foreign-origin",
    "hidden-instructions",
    "dead-server",
    "stdout-noise",
    "single-client",
    "invalid-schema",
    "tool-crash",
];

/// Each list has rules that one change in the server fixes together.
const SAME_CAUSE: &[&[&str]] = &[
    &["foreign-origin", "any-origin", "foreign-host"],
    &["unknown-method", "exits-on-discover"],
    &["invalid-schema", "unusable-output-schema"],
];

/// These rules report any bug, so only the server's own words tell two causes apart.
const BY_QUOTE: [Rule; 2] = [Rule::TOOL_CRASH, Rule::BROKEN_ERROR];

/// The findings that have one cause.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FindingGroup {
    /// The id of the first finding.
    #[serde(rename = "id")]
    #[schemars(with = "String")]
    pub rule: Rule,
    pub severity: Severity,
    /// Their positions in `findings`.
    pub findings: Vec<usize>,
}

/// Sorts the findings by group. Accepted findings come last, and are in no group.
pub fn rank(findings: &mut Vec<Finding>) -> Vec<FindingGroup> {
    let (accepted, mut open): (Vec<_>, Vec<_>) =
        std::mem::take(findings).into_iter().partition(|finding| finding.accepted);
    open.sort_by(|one, other| (cause(one), urgency(one)).cmp(&(cause(other), urgency(other))));
    let mut chunks: Vec<_> = open.chunk_by(|one, next| cause(one) == cause(next)).collect();
    chunks.sort_by_key(|chunk| (urgency(&chunk[0]), Reverse(chunk.len())));
    let mut groups = Vec::new();
    for chunk in chunks {
        let start = findings.len();
        findings.extend_from_slice(chunk);
        groups.push(FindingGroup {
            rule: chunk[0].rule,
            severity: chunk[0].severity,
            findings: (start..findings.len()).collect(),
        });
    }
    findings.extend(accepted);
    groups
}

fn cause(finding: &Finding) -> (&'static str, &str) {
    let id = finding.rule.id;
    let family = SAME_CAUSE.iter().find(|ids| ids.contains(&id)).map_or(id, |ids| ids[0]);
    let quote = finding.message.rsplit_once(": ").filter(|_| BY_QUOTE.contains(&finding.rule));
    (family, quote.map_or("", |(_, quote)| quote))
}

/// The lowest is the most urgent.
fn urgency(finding: &Finding) -> (bool, usize) {
    let position = URGENT.iter().position(|id| *id == finding.rule.id);
    (finding.severity != Severity::Error, position.unwrap_or(URGENT.len()))
}
