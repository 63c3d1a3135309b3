//! Turns the broken rules of a profile into findings, and into the host's status.

use super::evidence::HostEvidence;
use super::rules;
use crate::model::finding::{Finding, Severity, Violation};
use crate::model::host_profile::{Effect, HostProfile, HostRule};
use crate::model::host_report::{HostReport, HostStatus};
use crate::model::step::Step;

/// A thousand tools with one fault would bury everything else.
const MAX_FINDINGS_PER_RULE: usize = 50;

#[derive(Default)]
pub struct HostFindings {
    pub hosts: Vec<HostReport>,
    pub findings: Vec<Finding>,
}

/// `finding_of` redacts a violation, and says whether the suite accepts it.
pub fn add_findings(
    all: &mut HostFindings,
    profile: &HostProfile,
    evidence: &HostEvidence<'_>,
    finding_of: &dyn Fn(Violation) -> Finding,
) {
    let mut report = HostReport {
        host: profile.name.clone(),
        status: HostStatus::Compatible,
        findings: Vec::new(),
        reason: None,
    };
    let errors = evidence.listed().ok().flatten().into_iter().flat_map(|listed| &listed.errors);
    let mut findings: Vec<_> = errors
        .map(|error| Finding {
            step: Step::Hosts,
            hosts: vec![profile.name.clone()],
            ..error.clone()
        })
        .collect();
    for rule in &profile.rules {
        let violations = rules::apply(rule, profile, evidence).unwrap_or_else(|reason| {
            report.status = report.status.max(HostStatus::NotChecked);
            report.reason.get_or_insert(reason);
            Vec::new()
        });
        let violations = violations.into_iter().take(MAX_FINDINGS_PER_RULE);
        findings.extend(violations.map(|one| from_profile(finding_of(one), rule, &profile.name)));
    }
    for finding in findings {
        report.status = report.status.max(match finding.severity {
            Severity::Error => HostStatus::Incompatible,
            Severity::Warning => HostStatus::Degraded,
        });
        if !report.findings.iter().any(|id| id == finding.rule.id) {
            report.findings.push(finding.rule.id.to_owned());
        }
        add_once(&mut all.findings, finding);
    }
    all.hosts.push(report);
}

fn from_profile(finding: Finding, rule: &HostRule, host: &str) -> Finding {
    let is_error = rule.effect == Effect::Incompatible && !finding.accepted;
    Finding {
        severity: if is_error { Severity::Error } else { Severity::Warning },
        message: format!("{}. {}", finding.message, rule.sees),
        hosts: vec![host.to_owned()],
        source: Some(rule.source.source.clone()),
        as_of: Some(rule.source.as_of.clone()),
        ..finding
    }
}

/// Hosts that share a model's API share its findings.
fn add_once(findings: &mut Vec<Finding>, new: Finding) {
    let is_same = |old: &&mut Finding| {
        (&old.message, &old.pointer, &old.source) == (&new.message, &new.pointer, &new.source)
    };
    match findings.iter_mut().find(is_same) {
        Some(old) => old.hosts.extend(new.hosts),
        None => findings.push(new),
    }
}
