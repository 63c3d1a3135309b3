//! The list with which a report of `audit` begins. It has the fixes, and the findings below it
//! have the details.

use std::collections::BTreeSet;

use toolvouch_core::model::finding::{Finding, Rule};
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::words;

use crate::explanation::Explanation;
use crate::problems::{self, Source};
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
    let item = |rule: Rule| {
        let causes = connector.explored.causes.iter().filter(|group| group.rule == rule);
        let positions = causes.clone().flat_map(|group| &group.findings);
        let findings: Vec<_> = positions.filter_map(|at| connector.findings().get(*at)).collect();
        let first = *findings.first()?;
        let title = Explanation::of(rule.id).map(|page| page.title()).unwrap_or_default();
        Some(Item {
            look: Look::of_finding(first),
            id: rule.id,
            summary: format!("{title} ({})", extent(&findings, causes.count())),
            fix: first.fix.clone(),
            sdk_default: findings.iter().find_map(|finding| finding.sdk_default.as_deref()),
        })
    };
    let of_findings = rules(connector).into_iter().filter_map(item);
    step_item(connector).into_iter().chain(of_findings).take(MAX_ITEMS).collect()
}

/// A step that stopped the run comes before any finding.
fn step_item(connector: &ConnectorReport) -> Option<Item<'_>> {
    let step = connector.first_problem().filter(|_| !connector.explored.causes.is_empty())?;
    matches!(problems::source(connector, step), Source::Step).then(|| Item {
        look: Look::of_status(step.status, connector.verdict()),
        id: step.step.name(),
        summary: "This step did not pass, so the findings may be incomplete.".to_owned(),
        fix: "See the step's cause and fix below.".to_owned(),
        sdk_default: None,
    })
}

/// How many items come before those of the findings.
fn offset(connector: &ConnectorReport) -> usize {
    usize::from(step_item(connector).is_some())
}

/// Causes with one id share an item, so that five crashes do not hide all else.
fn rules(connector: &ConnectorReport) -> Vec<Rule> {
    let mut rules = Vec::new();
    for group in &connector.explored.causes {
        if !rules.contains(&group.rule) {
            rules.push(group.rule);
        }
    }
    rules
}

/// The line after the items.
pub fn closing(connector: &ConnectorReport) -> String {
    const EXPLAIN: &str = "`toolvouch explain ID` describes a finding, with its fix in each SDK.";
    match (offset(connector) + rules(connector).len()).saturating_sub(MAX_ITEMS) {
        0 => EXPLAIN.to_owned(),
        more => {
            format!("The findings below have {}. {EXPLAIN}", words::count(more, "more problem"))
        }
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
    let index =
        offset(connector) + rules(connector).iter().position(|rule| *rule == finding.rule)?;
    (index < MAX_ITEMS).then_some(index + 1)
}

/// Such as "3 findings, in `search`, `fetch`".
fn extent(findings: &[&Finding], causes: usize) -> String {
    let mut count = words::count(findings.len(), "finding");
    if causes > 1 {
        count += &format!(" with {causes} causes");
    }
    let names: Option<BTreeSet<_>> = findings.iter().map(|finding| tool_of(finding)).collect();
    match names {
        None => count,
        Some(names) if names.len() <= MAX_NAMES => format!("{count}, in {}", words::names(names)),
        Some(names) => format!("{count}, in {} tools", names.len()),
    }
}

fn tool_of(finding: &Finding) -> Option<&str> {
    let in_message = || finding.message.strip_prefix("The tool `")?.split('`').next();
    finding.fixture.as_ref().and_then(|fixture| fixture["tool"].as_str()).or_else(in_message)
}
