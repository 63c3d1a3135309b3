//! The list with which a report of `audit` begins. It has the fixes, and the findings below it
//! have the details.

use toolvouch_core::analysis::causes::FindingGroup;
use toolvouch_core::model::finding::Finding;
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::words;

use crate::explanation::Explanation;
use crate::style::Look;

const MAX_ITEMS: usize = 5;
const MAX_NAMES: usize = 5;

pub struct Item<'a> {
    pub look: Look,
    pub id: &'static str,
    /// What is wrong, how often, and where.
    pub summary: String,
    pub fix: String,
    pub sdk_default: Option<&'a str>,
}

pub fn items(connector: &ConnectorReport) -> Vec<Item<'_>> {
    let item = |(index, group): (usize, &FindingGroup)| {
        let findings: Vec<_> =
            group.findings.iter().filter_map(|at| connector.findings().get(*at)).collect();
        let first = *findings.first()?;
        let fix = match number_of(connector, first) {
            Some(earlier) if earlier <= index => format!("The same as for item {earlier}."),
            _ => first.fix.clone(),
        };
        let title = Explanation::of(first.rule.id).map(|page| page.title()).unwrap_or_default();
        Some(Item {
            look: Look::of_finding(first),
            id: first.rule.id,
            summary: format!("{title} ({})", extent(&findings)),
            fix,
            sdk_default: findings.iter().find_map(|finding| finding.sdk_default.as_deref()),
        })
    };
    connector.explored.causes.iter().take(MAX_ITEMS).enumerate().filter_map(item).collect()
}

/// The line after the items.
pub fn closing(connector: &ConnectorReport) -> String {
    const EXPLAIN: &str = "`toolvouch explain ID` describes a finding, with its fix in each SDK.";
    match connector.explored.causes.len().saturating_sub(MAX_ITEMS) {
        0 => EXPLAIN.to_owned(),
        more => format!("The findings below have {}. {EXPLAIN}", words::count(more, "more cause")),
    }
}

/// A finding's fix, or a reference to the item that shows it.
pub fn fix_or_reference(connector: &ConnectorReport, finding: &Finding) -> String {
    match number_of(connector, finding) {
        Some(number) => format!("See item {number} above."),
        None => finding.fix.clone(),
    }
}

/// The note about an SDK for findings of one rule, unless an item shows it.
pub fn sdk_default<'a>(connector: &ConnectorReport, group: &'a [Finding]) -> Option<&'a str> {
    let mut not_listed = group.iter().filter(|finding| number_of(connector, finding).is_none());
    not_listed.find_map(|finding| finding.sdk_default.as_deref())
}

fn number_of(connector: &ConnectorReport, finding: &Finding) -> Option<usize> {
    let mut shown = connector.explored.causes.iter().take(MAX_ITEMS);
    shown.position(|group| group.rule == finding.rule).map(|index| index + 1)
}

/// Such as "3 findings, in `search`, `fetch`".
fn extent(findings: &[&Finding]) -> String {
    let count = words::count(findings.len(), "finding");
    let mut names: Vec<_> = findings.iter().filter_map(|finding| tool_of(finding)).collect();
    names.sort_unstable();
    names.dedup();
    match names.len() {
        0 => count,
        1..=MAX_NAMES => format!("{count}, in {}", words::names(names)),
        many => format!("{count}, in {many} tools"),
    }
}

/// A message about a tool has the tool's name as its first piece of code.
fn tool_of(finding: &Finding) -> Option<&str> {
    finding.pointer.as_ref().filter(|pointer| pointer.starts_with("/tools/"))?;
    finding.message.split('`').nth(1)
}
