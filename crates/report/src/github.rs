//! Annotations for GitHub Actions, at the fixture's line.

use toolvouch_core::document::diagnostic::Diagnostics;
use toolvouch_core::document::place::Place;
use toolvouch_core::model::finding::Severity;
use toolvouch_core::model::report::{ConnectorReport, RunReport};
use toolvouch_core::model::step::Status;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redacted;

use crate::style::Advice;

/// Gives a file's path from the root of the repository, which is where GitHub looks for it.
pub type Locate<'a> = &'a dyn Fn(&str) -> String;

pub fn annotations(run: &Redacted<RunReport>, locate: Locate<'_>) -> String {
    let reason =
        run.strict_objection().map(|reason| annotation("error", None, "Failed", reason, ""));
    match run.connectors() {
        [] => annotation("error", None, "Nothing checked", &run.summary, ""),
        connectors => {
            connectors.iter().map(|one| annotate_connector(one, locate)).chain(reason).collect()
        }
    }
}

pub fn diagnostics(diagnostics: &Redacted<Diagnostics>, locate: Locate<'_>) -> String {
    let each = diagnostics.shown.iter().map(|error| {
        annotation(
            "error",
            located(Some(&error.place), locate),
            "Invalid suite",
            &error.message,
            &error.fix,
        )
    });
    each.collect()
}

fn located(place: Option<&Place>, locate: Locate<'_>) -> Option<Place> {
    place.map(|place| Place { file: locate(&place.file), line: place.line })
}

fn annotate_connector(connector: &ConnectorReport, locate: Locate<'_>) -> String {
    let mut page = String::new();
    let name = &connector.name;
    let checks = connector.steps().iter().flat_map(|step| &step.checks);
    let problems: Vec<_> = checks
        .filter(|check| {
            check.status.is_problem() || check.status == Status::NotRun && check.fix.is_some()
        })
        .collect();
    if let Some(advice) = Advice::about(connector)
        .filter(|advice| problems.iter().all(|check| check.location.as_ref() != advice.location))
    {
        let level = if connector.verdict() == Verdict::ReachableOnly { "warning" } else { "error" };
        page += &annotation(
            level,
            located(connector.location.as_ref(), locate),
            &format!("{name} {}", advice.headline),
            advice.cause,
            advice.fix,
        );
    }
    for check in problems {
        let title = format!("{name}: {}", check.title());
        page += &annotation(
            "error",
            located(check.location.as_ref(), locate),
            &title,
            &check.message,
            check.fix.as_deref().unwrap_or_default(),
        );
    }
    for finding in
        connector.findings().iter().filter(|finding| finding.severity == Severity::Warning)
    {
        page += &annotation(
            if finding.accepted { "notice" } else { "warning" },
            located(connector.location.as_ref(), locate),
            &format!("{name}: {}", finding.rule.id),
            &finding.message,
            &finding.fix,
        );
    }
    page
}

fn annotation(level: &str, place: Option<Place>, title: &str, message: &str, fix: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place = place
        .map(|place| format!("file={},line={},", property(&place.file), place.line))
        .unwrap_or_default();
    let fix = if fix.is_empty() { String::new() } else { format!("\nFix: {fix}") };
    format!("::{level} {place}title={}::{}\n", property(title), data(&format!("{message}{fix}")))
}
