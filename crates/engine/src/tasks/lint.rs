//! `lint`: each revision, the protocol's edges, and the definitions. It calls no tool.

use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use toolvouch_core::analysis::lint;
use toolvouch_core::model::finding::{Finding, Rule, Violation};
use toolvouch_core::model::revision::Revision;
use toolvouch_core::model::step::{Status, Step};
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::suite::{ConnectorConfig, Fixture};
use toolvouch_core::words;

use super::task::Task;
use crate::context::Context;
use crate::job::Job;
use crate::recorder::Recorder;
use crate::session::Session;

/// A server that ignores a revision must not cost the whole `connect_timeout` for each.
const MIN_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Lint;

impl Task for Lint {
    fn run<'a>(
        &'a self,
        session: Session,
        recorder: &'a mut Recorder,
        _: &'a [Fixture],
    ) -> BoxFuture<'a, ()> {
        Box::pin(async {
            if let Some(session) = lint(recorder, session).await {
                session.close().await;
            }
        })
    }
}

/// Gives the session back if it is still open.
pub(super) async fn lint(recorder: &mut Recorder, session: Session) -> Option<Session> {
    review_definitions(recorder, &session).await;
    let Some(client) = session.connector.mcp_client() else {
        recorder.set(StepReport::new(
            Step::ProtocolEdges,
            Status::NotApplicable,
            "A JavaScript tool has no protocol to check",
        ));
        return Some(session);
    };
    let started = Instant::now();
    let detected = client.revision();
    let has_credentials =
        recorder.get(Step::Auth).is_some_and(|auth| auth.status == Status::Passed);
    let mut tried = client.try_edges(has_credentials).await;
    session.close().await;

    let to_connect = recorder.get(Step::Reachable).map_or(0, |step| step.duration_ms);
    let connect_timeout = MIN_CONNECT_TIMEOUT.max(Duration::from_millis(to_connect) * 3);
    let mut supported = vec![detected];
    let mut seen = Vec::new();
    // Detection has tried the stateless revision already, unless another was pinned.
    let is_untried = |revision: &Revision| {
        *revision != detected
            && (!revision.is_stateless() || recorder.job.connector.protocol.is_some())
    };
    for revision in Revision::ALL.into_iter().rev().filter(is_untried) {
        recorder.progress(format!("revision {revision}"));
        let connector = ConnectorConfig {
            protocol: Some(revision),
            connect_timeout: Some(connect_timeout),
            retries: 0,
            ..recorder.job.connector.clone()
        };
        let job = Job { connector, sink: None, ..Job::clone(&recorder.job) };
        match Session::reconnect(
            recorder,
            Context::new(job, &recorder.redactor, &recorder.javascript),
        )
        .await
        {
            Ok(session) => {
                let is_new_era = supported
                    .iter()
                    .all(|earlier| earlier.is_stateless() != revision.is_stateless());
                if let Some(client) = session.connector.mcp_client().filter(|_| is_new_era) {
                    tried.extend(client.try_edges(has_credentials).await);
                }
                supported.push(revision);
                session.close().await;
            }
            Err(failure) if failure.has_agreed => {
                let message = format!(
                    "The server accepts revision {revision}, but cannot list its capabilities in that revision"
                );
                seen.push(
                    Violation::new(Rule::BROKEN_REVISION, message)
                        .quoting(failure.message)
                        .at("/protocolVersion"),
                );
            }
            Err(_) => {}
        }
    }
    if supported.iter().all(|revision| revision.is_stateless()) {
        let message = format!(
            "The server supports only {detected}, so clients that start with `initialize` cannot use it"
        );
        seen.push(Violation::new(Rule::NO_OLDER_REVISION, message).at("/protocolVersion"));
    }
    let mut edges = Vec::new();
    for (edge, fault) in tried {
        edges.extend(Some(edge).filter(|edge| !edges.contains(edge)));
        seen.extend(fault.filter(|fault| seen.iter().all(|earlier| earlier.rule != fault.rule)));
    }
    supported.sort();
    let supported: Vec<_> = supported.into_iter().rev().map(Revision::name).collect();
    let step = StepReport {
        notes: vec![format!("The server supports {}", words::and(&supported))],
        ..StepReport::new(
            Step::ProtocolEdges,
            Status::Passed,
            format!("Tried {}", words::and(&edges)),
        )
    };
    recorder.explored.protocol_versions = supported.into_iter().map(str::to_owned).collect();
    recorder.conclude_with(
        step.taking(started.elapsed()),
        findings(recorder, Step::ProtocolEdges, seen),
    );
    None
}

fn findings(recorder: &Recorder, step: Step, seen: Vec<Violation>) -> Vec<Finding> {
    seen.into_iter().map(|seen| recorder.finding(step, seen)).collect()
}

async fn review_definitions(recorder: &mut Recorder, session: &Session) {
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
    recorder
        .conclude_with(step.taking(started.elapsed()), findings(recorder, Step::Definitions, seen));
}
