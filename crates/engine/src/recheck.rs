//! Calls each of a connector's tools once, for the sake of its health. The job's sink hears how each went.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use serde_json::{Map, Value};
use toolvouch_core::model::call_log::CallLog;
use toolvouch_core::model::catalog::{self, Kind, Target};
use toolvouch_core::model::outcome::{Arguments, Cause, Outcome};
use toolvouch_core::model::step::Status;
use toolvouch_core::model::step_report::StepReport;
use toolvouch_core::model::{read_only, unflagged_error};
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::schema::parameters;
use toolvouch_core::suite::{Fixture, Source};
use toolvouch_npm::{Cleanup, Tool};

use crate::executor::{Backend, Executor, Purpose};
use crate::javascript::JavaScript;
use crate::{Job, Session, call_policy, calls, mistakes};

/// Each of a package's tools has a process of its own.
const PACKAGE_CONCURRENCY: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Only these tools.
    pub only: Option<&'a [String]>,
    /// Also call the tools that may change something.
    pub allows_writes: bool,
    /// Make no call with generated arguments, since a refusal of those would prove nothing.
    pub known_good_only: bool,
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
            let setup_error =
                report.first_problem().filter(|step| step.status == Status::CouldNotRun);
            return setup_error
                .map_or(Ok(HashMap::new()), |step| Err(Box::new(redactor.redact(step.clone()))));
        }
    };
    let executor = &session.executor;
    let at_once = if matches!(executor.backend, Backend::Npm(_)) { PACKAGE_CONCURRENCY } else { 1 };
    let mut checks = Vec::new();
    for tool in &executor.catalog.tools.items {
        let name = CallLog::tool_name(catalog::name(tool), redactor);
        if options.only.is_none_or(|only| only.contains(&name)) {
            checks.push(async move { (name, check_one(executor, tool, options).await) });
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

async fn check_one(
    executor: &Executor<'_>,
    definition: &Value,
    options: Options<'_>,
) -> Result<(), String> {
    let exported = match &executor.backend {
        Backend::Npm(tools) => tools.tool(catalog::name(definition)),
        _ => None,
    };
    // The listing has told health why.
    if exported.is_some_and(|tool| tool.failure.is_some()) {
        return Ok(());
    }
    if !executor.is_usable() {
        return Err("The connection to the server is gone".to_owned());
    }
    let (fixture, purpose) = choose(executor, definition, exported, options.allows_writes)?;
    if options.known_good_only && !fixture.is_known_good && !fixture.args.is_empty() {
        return Err("It has no arguments that are known to be good".to_owned());
    }
    let outcome = executor.execute_for(&fixture, purpose).await;
    if purpose == Purpose::Offline && outcome.has_made_a_request() {
        return Err(
            "It makes a request, and its connector does not have `read_only: true`".to_owned()
        );
    }
    for cleanup in exported.iter().flat_map(|tool| &tool.health_check.cleanup) {
        if let Some(undoing) = undoing(cleanup, &outcome) {
            let undoing = Fixture { mocks: fixture.mocks.clone(), ..undoing };
            executor.execute_for(&undoing, Purpose::Cleanup).await;
        }
    }
    match outcome.answer {
        Err(no_answer) if no_answer.cause == Cause::Checker => Err(no_answer.message),
        _ if outcome.arguments == Arguments::Rejected => {
            Err("Its schema refused the arguments, so give it a fixture".to_owned())
        }
        Ok(answer) if unflagged_error::is_in(&answer) => Err(executor
            .redactor
            .quoted("Its answer is an error without `isError`", Some(&answer.text()))),
        _ => Ok(()),
    }
}

/// A fixture, else the author's parameters, else generated ones. It is never somebody's earlier call.
fn choose(
    executor: &Executor<'_>,
    definition: &Value,
    exported: Option<&Tool>,
    allows_writes: bool,
) -> Result<(Fixture, Purpose), String> {
    let name = catalog::name(definition);
    let author = exported.map(|tool| &tool.health_check);
    let may_write = call_policy::may_write(executor, definition).filter(|_| !allows_writes);
    if let Some(fixture) = may_write.is_none().then(|| standalone_fixture(executor, name)).flatten()
    {
        return Ok((fixture, Purpose::Work));
    }
    if !allows_writes && author.is_some_and(|author| author.skip_execution) {
        return Err("Its author sets `skipExecution`".to_owned());
    }
    if let Some(params) = author.and_then(|author| author.test_params.clone()) {
        return Ok((Fixture { is_known_good: true, ..call_of(name, params) }, Purpose::Work));
    }
    let generated = call_of(name, parameters::generate(&definition["inputSchema"]));
    let opens_private_hosts = !executor.job.opened.is_empty()
        || matches!(&executor.job.connector.source, Some(Source::Npm(source)) if !source.allow_net.is_empty());
    match (may_write, &executor.backend) {
        (None, _) => Ok((generated, Purpose::Work)),
        (Some(reason), Backend::Server(_) | Backend::Code(_)) => Err(reason),
        (Some(reason), Backend::Npm(tools)) if tools.is_given_env() => Err(reason),
        // A package with no credentials can still write to a private host, or to a public one that wants none.
        (Some(_), Backend::Npm(_))
            if opens_private_hosts || read_only::writing_word(name).is_some() =>
        {
            Ok((Fixture { mocks: Some(Vec::new()), ..generated }, Purpose::Offline))
        }
        (Some(_), Backend::Npm(_)) => Ok((generated, Purpose::Work)),
    }
}

/// The tool's first fixture that should succeed with no other before it.
fn standalone_fixture(executor: &Executor<'_>, name: &str) -> Option<Fixture> {
    let fixtures = &executor.job.connector.fixtures;
    let mut own = fixtures.iter().enumerate().filter(|(position, fixture)| {
        fixture.target.kind == Kind::Tool
            && fixture.target.name == name
            && fixture.is_live()
            && fixture.is_known_good
            && fixture.needs.is_empty()
            && !call_policy::reads_what_is_written(executor, fixture, &fixtures[..*position])
    });
    own.find_map(|(_, fixture)| {
        calls::fill(fixture, HashMap::new())
            .ok()
            .filter(|filled| mistakes::first_in(executor, filled).is_none())
    })
}

/// None if the call made nothing, or its output lacks what the cleanup needs to find it by.
fn undoing(cleanup: &Cleanup, outcome: &Outcome) -> Option<Fixture> {
    outcome.answer.as_ref().ok().filter(|answer| !answer.is_refusal())?;
    let output = outcome.guest.as_ref()?.result.as_ref().ok()?;
    let mut args = cleanup.params.clone();
    for (name, path) in &cleanup.mapping {
        args.insert(name.clone(), output.pointer(&format!("/{}", path.replace('.', "/")))?.clone());
    }
    Some(call_of(&cleanup.tool, args))
}
