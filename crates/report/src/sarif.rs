//! SARIF 2.1.0, for code scanning. Each finding is a result. Any other failure is a notification
//! about the run, so that a run which found nothing because it stopped does not look clean.

use serde_json::{Value, json};
use toolvouch_core::document::place::Place;
use toolvouch_core::model::finding::{Finding, Rule, Severity};
use toolvouch_core::model::report::{ConnectorReport, RunReport};
use toolvouch_core::model::step::Status;
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redacted;
use toolvouch_core::words::{escape_controls, percent_encode};

use crate::explanation::Explanation;
use crate::notes;
use crate::problems::{self, Source};

/// GitHub refuses a file with more results in one run.
const MAX_RESULTS: usize = 25_000;

/// Gives the file of the repository at which a connector's findings are shown. GitHub refuses a
/// result that has none.
pub type Locate<'a> = &'a dyn Fn(&ConnectorReport) -> Place;

pub fn render(run: &Redacted<RunReport>, locate: Locate<'_>) -> String {
    let mut rules: Vec<Rule> = Vec::new();
    let mut results = Vec::new();
    for connector in run.connectors() {
        let place = locate(connector);
        for finding in connector.findings() {
            if !rules.contains(&finding.rule) {
                rules.push(finding.rule);
            }
            let mut result = result(connector, finding, &place);
            result["ruleIndex"] = rules.iter().position(|rule| *rule == finding.rule).into();
            results.push(result);
        }
    }
    results.sort_by_key(|result| result["level"] != "error");
    results.truncate(MAX_RESULTS);
    let driver = json!({
        "name": "toolvouch",
        "semanticVersion": env!("CARGO_PKG_VERSION"),
        "rules": Value::from_iter(rules.into_iter().map(descriptor)),
    });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "invocations": [invocation(run)], "results": results }],
    });
    escape_controls(&format!("{log:#}\n"))
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

fn descriptor(rule: Rule) -> Value {
    let mut descriptor =
        json!({ "id": rule.id, "defaultConfiguration": { "level": level(rule.severity) } });
    if let Some(page) = Explanation::of(rule.id) {
        let parts = page.parts().map(|(heading, text)| format!("\n{heading}: {text}"));
        descriptor["shortDescription"] = json!({ "text": page.title() });
        descriptor["fullDescription"] = json!({ "text": page.description() });
        descriptor["help"] = json!({
            "text": format!("{}{}", rule.fix, String::from_iter(parts)),
            "markdown": format!("{}\n\n**Fix:** {}", page.markdown, rule.fix),
        });
    }
    descriptor
}

fn result(connector: &ConnectorReport, finding: &Finding, place: &Place) -> Value {
    let mut lines = vec![format!("{}: {}", connector.name, finding.message)];
    lines.extend(finding.sdk_default.clone());
    lines.push(format!("Fix: {}", finding.fix));
    lines.extend(notes::fixture(finding).map(|fixture| format!("Fixture:\n{fixture}")));
    let uri = place.file.split('/').map(percent_encode).collect::<Vec<_>>().join("/");
    let name = format!("{}{}", connector.name, finding.pointer.as_deref().unwrap_or_default());
    // All findings of a connector share one line, so its text cannot tell their alerts apart.
    let fingerprint = fingerprint(&[finding.rule.id, &name, &finding.message]);
    let mut result = json!({
        "ruleId": finding.rule.id,
        "level": level(finding.severity),
        "message": message(&lines.join("\n")),
        "locations": [{
            "physicalLocation": {
                "artifactLocation": { "uri": uri },
                "region": { "startLine": place.line.max(1) },
            },
            "logicalLocations": [{ "fullyQualifiedName": name }],
        }],
        "partialFingerprints": { "primaryLocationLineHash": fingerprint },
    });
    if finding.accepted {
        result["level"] = "note".into();
        result["suppressions"] =
            json!([{ "kind": "external", "justification": "It is in `allow_findings`." }]);
    }
    result
}

/// SARIF reads `[text](target)` as a link, and a server's words must not become one.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

/// FNV-1a, since the hashers of the standard library may change between releases. Digits are left
/// out of the message, because ports and times differ in each run.
fn fingerprint([id, name, message]: &[&str; 3]) -> String {
    let words = message.bytes().filter(|byte| !byte.is_ascii_digit());
    let bytes = id.bytes().chain(name.bytes()).chain(words);
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{hash:016x}:1")
}

fn invocation(run: &RunReport) -> Value {
    let mut problems = Vec::new();
    for connector in run.connectors() {
        let steps = connector.steps().iter().filter(|step| match step.status {
            Status::Failed => !matches!(problems::source(connector, step), Source::Finding(_)),
            status => status == Status::CouldNotRun,
        });
        problems.extend(
            steps.map(|step| {
                format!("{} at {}: {}", connector.name, step.step.name(), step.message)
            }),
        );
    }
    if problems.is_empty()
        && matches!(run.verdict(), Verdict::CouldNotRun | Verdict::NothingChecked)
    {
        problems.push(run.summary.clone());
    }
    let notifications =
        problems.iter().map(|text| json!({ "level": "error", "message": message(text) }));
    json!({
        "executionSuccessful": problems.is_empty(),
        "toolExecutionNotifications": Value::from_iter(notifications),
    })
}
