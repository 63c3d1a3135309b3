//! The step `definitions`.

use std::time::Instant;

use toolvouch_core::analysis::lint;
use toolvouch_core::model::finding::Rule;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::words;

use crate::recorder::Recorder;
use crate::session::Session;

pub(super) async fn review(recorder: &mut Recorder, session: &Session) {
    let catalog = &session.catalog;
    if catalog.is_empty() {
        let step = StepReport::new(
            Step::Definitions,
            Status::NotApplicable,
            "The connector has no tools, prompts or resources",
        );
        return recorder
            .set(step.with_fix("Give it the `url` or `command` of a server that offers some."));
    }
    let started = Instant::now();
    let own = catalog.clone();
    let Ok(mut seen) = tokio::task::spawn_blocking(move || lint::everything(&own)).await else {
        let step = StepReport::new(
            Step::Definitions,
            Status::CouldNotRun,
            "The review ended unexpectedly",
        );
        return recorder.set(step.with_fix("This is an error in toolvouch, not in the connector."));
    };
    // A package's tool is named after its export here. An agent gives it a name of its own.
    seen.retain(|seen| seen.rule != Rule::TOOL_NAME || session.connector.exports().is_none());
    // The opening gave only the first few of these.
    recorder.forget_findings_of(&[Rule::DUPLICATE_NAME, Rule::ARRAY_WITHOUT_ITEMS]);
    let tokens = lint::tokens_of_tools(catalog);
    let step = StepReport {
        notes: (tokens > 0)
            .then(|| {
                format!("The tool definitions use about {tokens} tokens of each request to a model")
            })
            .into_iter()
            .collect(),
        ..StepReport::new(
            Step::Definitions,
            Status::Passed,
            format!("Reviewed {}", words::count(catalog.targets().count(), "definition")),
        )
    };
    let findings = seen.into_iter().map(|seen| recorder.finding(Step::Definitions, seen)).collect();
    recorder.conclude_with(step.taking(started.elapsed()), findings);
}
