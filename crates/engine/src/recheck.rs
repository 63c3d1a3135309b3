//! Calls each of a connector's tools once, for the sake of its health. The job's sink hears how each went.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde_json::{Map, Value};
use toolvouch_core::catalog::{self, Kind, Target};
use toolvouch_core::log::CallLog;
use toolvouch_core::outcome::{Arguments, Cause, Outcome};
use toolvouch_core::parameters;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::run::StepReport;
use toolvouch_core::suite::Fixture;
use toolvouch_core::verdict::Status;
use toolvouch_npm::{Cleanup, Tool};

use crate::executor::{Backend, Executor, Purpose};
use crate::javascript::JavaScript;
use crate::{Job, Session, calls};

/// Each of a package's tools has a process of its own.
const PACKAGE_TOOLS_AT_ONCE: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Only these tools.
    pub only: Option<&'a [String]>,
    /// Make arguments up even for the tools that are not known to be safe.
    pub allows_writes: bool,
}

/// Gives the reason for each tool that was not called. The error is the step that the checker could not take.
pub async fn check(
    job: &Job,
    redactor: &Arc<Redactor>,
    javascript: &JavaScript,
    options: Options<'_>,
) -> Result<HashMap<String, String>, Box<Redacted<StepReport>>> {
    let session = match Session::open(job, None, redactor, javascript, drop).await {
        Ok(session) => session,
        Err(report) => {
            let lack = report.first_problem().filter(|step| step.status == Status::CouldNotRun);
            return lack.map_or(Ok(HashMap::new()), |step| Err(Box::new(redactor.redact(step.clone()))));
        }
    };
    let executor = &session.executor;
    let at_once = if matches!(executor.backend, Backend::Npm(_)) { PACKAGE_TOOLS_AT_ONCE } else { 1 };
    let mut checks = Vec::new();
    for tool in &executor.catalog.tools.items {
        let name = CallLog::tool_name(catalog::name(tool), redactor);
        if options.only.is_none_or(|only| only.contains(&name)) {
            checks.push(async move { (name, check_one(executor, tool, options.allows_writes).await) });
        }
    }
    let checked: Vec<_> =
        stream::iter(checks).buffered(at_once.max(job.connector.concurrency)).collect().await;
    session.close().await;
    Ok(checked
        .into_iter()
        .filter_map(|(name, checked)| Some((name, redactor.text(&checked.err()?))))
        .collect())
}

fn call_of(tool: &str, args: Map<String, Value>) -> Fixture {
    Fixture { args, ..Fixture::new(Target { kind: Kind::Tool, name: tool.to_owned() }) }
}

async fn check_one(executor: &Executor<'_>, definition: &Value, allows_writes: bool) -> Result<(), String> {
    let name = catalog::name(definition);
    let (exported, is_safe) = match &executor.backend {
        Backend::Npm(tools) => (tools.tool(name), !tools.is_given_env()),
        _ => (None, catalog::is_read_only(definition)),
    };
    // The listing has told health why.
    if exported.is_some_and(|tool| tool.failure.is_some()) {
        return Ok(());
    }
    if !executor.is_usable() {
        return Err("The connection to the server is gone".to_owned());
    }
    let fixture = choose(executor, definition, exported, is_safe, allows_writes)?;
    let outcome = executor.execute(&calls::fill(&fixture, HashMap::new())).await;
    for cleanup in exported.iter().flat_map(|tool| &tool.health_check.cleanup) {
        if let Some(undoing) = undoing(cleanup, &outcome) {
            executor.execute_for(&undoing, Purpose::Cleanup).await;
        }
    }
    match outcome.answer {
        Err(no_answer) if no_answer.cause == Cause::Checker => Err(no_answer.message),
        _ if outcome.arguments == Arguments::Rejected => {
            Err("Its schema refused the arguments, so give it a fixture".to_owned())
        }
        _ => Ok(()),
    }
}

/// A fixture, else the author's parameters, else generated ones. It is never somebody's earlier call.
fn choose(
    executor: &Executor<'_>,
    definition: &Value,
    exported: Option<&Tool>,
    is_safe: bool,
    allows_writes: bool,
) -> Result<Fixture, String> {
    let (name, author) = (catalog::name(definition), exported.map(|tool| &tool.health_check));
    let stands_alone = |fixture: &&Fixture| {
        fixture.target.kind == Kind::Tool
            && fixture.target.name == name
            && fixture.is_live()
            && !fixture.expect_error
            && fixture.needs.is_empty()
    };
    if let Some(fixture) = executor.job.connector.fixtures.iter().find(stands_alone) {
        return Ok(fixture.clone());
    }
    match author.and_then(|author| author.test_params.clone()) {
        _ if !allows_writes && author.is_some_and(|author| author.skip_execution) => {
            Err("Its author sets `skipExecution`".to_owned())
        }
        Some(params) => Ok(call_of(name, params)),
        None if is_safe || allows_writes => {
            Ok(call_of(name, parameters::generate(&definition["inputSchema"])))
        }
        None => Err("It has no fixture, and is not known to be safe".to_owned()),
    }
}

/// None if the call made nothing, or its output lacks what the cleanup needs to find it by.
fn undoing(cleanup: &Cleanup, outcome: &Outcome) -> Option<Fixture> {
    outcome.answer.as_ref().ok().filter(|answer| !answer.is_refusal())?;
    let (output, mut args) = (outcome.guest.as_ref()?.result.as_ref().ok()?, cleanup.params.clone());
    for (name, path) in &cleanup.mapping {
        args.insert(name.clone(), output.pointer(&format!("/{}", path.replace('.', "/")))?.clone());
    }
    Some(call_of(&cleanup.tool, args))
}
