//! `toolvouch init`.

use std::io::Write;
use std::path::Path;

use serde_json::{Map, Value, json};
use toolvouch_core::document::{SourceFile, is_json, to_yaml};
use toolvouch_core::model::report::{ConnectorReport, RunReport};
use toolvouch_core::model::verdict::Verdict;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Filter;
use toolvouch_core::suite::{Fixture, Suite};
use toolvouch_core::words;
use toolvouch_engine::Job;
use toolvouch_engine::tasks::check::Check;
use toolvouch_engine::tasks::init::Init as InitTask;
use toolvouch_report::terminal;

use super::init_from_recording::Draft;
use crate::cli::Init;
use crate::connector_settings::ConnectorSettings;
use crate::error::Error;
use crate::runs::Reporter;
use crate::runs::selection::{self, Selection};
use crate::{output, targets};

const HEADING: &str = "# Written by `toolvouch init`. Paths are relative to this file's folder.
# Each expectation is the shape of an answer, or what the tool worked out on two calls. That may not be correct, so review it.
";

pub async fn run(Init { out, from_recording, writes, scope, .. }: &Init) -> Result<u8, Error> {
    let path = out.clone().map_or_else(|| targets::default_suite(Path::new("")), Ok)?;
    let exists = || {
        Error::usage(
            format!("{} already exists, and `init` does not overwrite files", path.display()),
            "Name another file with `--out`.",
        )
    };
    if path.symlink_metadata().is_ok() {
        return Err(exists());
    }
    if is_json(&path.to_string_lossy()) {
        return Err(Error::usage(
            "`init` writes YAML",
            "Give `--out` a name that ends in `.yaml`.",
        ));
    }
    let reporter = Reporter::begin(scope)?;
    let selection = selection::select(scope, &Filter::default())?;
    let jobs = selection.jobs.clone();
    let vars = crate::variables::vars(&scope.connection.vars)?;
    let mut accounts = Map::new();
    let settings_of = |job: &Job| {
        toolvouch_engine::note_secrets(job, &reporter.redactor);
        let written = match as_declared(job, &path, &vars, &mut accounts)? {
            Some(settings) => ConnectorSettings { settings, ..ConnectorSettings::default() },
            None => ConnectorSettings::of(&job.connector, &path, &reporter.redactor)?,
        };
        refuse_secrets(&written.settings.clone().into(), &reporter.redactor).map(|()| written)
    };
    let written = jobs.iter().map(settings_of).collect::<Result<Vec<_>, _>>()?;
    if let Some(recording) = from_recording {
        let draft = Draft { path: &path, jobs: &jobs, settings: written, accounts, vars: &vars };
        return draft.write(recording, &writes.policy(), &reporter.redactor);
    }
    let report = reporter.run(selection, InitTask { policy: writes.policy() }).await?;
    let has_listed = |connector: &ConnectorReport| connector.identity.transport.is_some();
    let is_empty =
        report.verdict() == Verdict::NothingChecked && report.connectors().iter().all(has_listed);
    if report.verdict().exit_code() != 0 && !is_empty {
        output::note(&words::escape_controls(&format!("{} was not written.\n", path.display())));
        return reporter.end(&report);
    }

    let accounts =
        if accounts.is_empty() { String::new() } else { to_yaml(&json!({ "accounts": accounts })) };
    let mut text = format!("{HEADING}{accounts}connectors:\n");
    let mut variables = Vec::new();
    for ((job, ConnectorSettings { settings, variables: own }), connector) in
        jobs.iter().zip(written).zip(report.connectors())
    {
        text += &indented(2, &connector_text(job, settings.into(), connector));
        variables.extend(own);
    }
    let suite = targets::read_suite(
        &SourceFile::new(path.display().to_string(), &text),
        &targets::folder_of(&path)?,
        &vars,
    )?;
    refuse_secrets(&text.as_str().into(), &reporter.redactor)?;
    let created = std::fs::create_dir_all(targets::folder_of(&path)?)
        .and_then(|()| std::fs::File::create_new(&path));
    created.and_then(|mut file| file.write_all(text.as_bytes())).map_err(|error| {
        match error.kind() {
            std::io::ErrorKind::AlreadyExists => exists(),
            _ => Error::NotWritten { what: path.display().to_string(), reason: error.to_string() },
        }
    })?;
    let name = path.to_string_lossy();
    let target = match targets::is_default_suite(&path) {
        true => String::new(),
        false => format!(" {}", toolvouch_core::words::shell_word(&name)),
    };
    let trial = Selection { jobs: trial_jobs(jobs, suite, &report), empty_reason: None };
    let tried = match trial.jobs.is_empty() {
        true => None,
        false => Some(reporter.run_quietly(trial, Check::default()).await?),
    };
    let failed = tried.filter(|tried| tried.verdict().exit_code() != 0);
    let mut message = match &failed {
        Some(_) => {
            format!("Wrote {name}, but it does not pass. Correct or remove the fixtures above.\n")
        }
        None if is_empty => format!(
            "Wrote {name}, but a connector in it has no fixture. Complete one that is commented out.\n"
        ),
        None => format!("Wrote {name}. Read it, and then run `toolvouch check{target}`.\n"),
    };
    if !variables.is_empty() {
        message += &format!(
            "Credentials were not saved: set {} first.\n",
            words::names(variables.iter().map(String::as_str))
        );
    }
    reporter.end_with_summary(failed.as_ref().unwrap_or(&report), |ended| {
        terminal::conclusion(ended) + &words::escape_controls(&message)
    })
}

/// The file itself may change an answer, as in a git repository, so its fixtures run once it exists.
/// They stop before the first write, since the report has said what the writes left.
fn trial_jobs(jobs: Vec<Job>, written: Suite, report: &RunReport) -> Vec<Job> {
    let all = jobs.into_iter().zip(written.connectors).zip(report.connectors());
    let jobs = all.filter_map(|((mut job, connector), drafted)| {
        let writes = |call: &Fixture| {
            drafted.explored.writes.iter().any(|writes| writes.tool == call.request.target.name)
        };
        let mut plan = connector.fixtures;
        plan.calls.truncate(plan.calls.iter().position(writes).unwrap_or(usize::MAX));
        job.connector.fixtures = plan;
        job.connector.further.clear();
        (!job.connector.fixtures.is_empty()).then_some(job)
    });
    jobs.collect()
}

fn refuse_secrets(written: &Value, redactor: &Redactor) -> Result<(), Error> {
    if !redactor.finds_secret_in(written) {
        return Ok(());
    }
    Err(Error::usage(
        "The connector's settings contain a secret, which `init` does not save",
        "Write the connector into a suite with a `${NAME}` in its place, and run `init` on that with `--out`.",
    ))
}

/// The settings of a connector that a suite declares already. That suite's accounts go into
/// `accounts`.
fn as_declared(
    job: &Job,
    new_suite: &Path,
    vars: &[(String, String)],
    accounts: &mut Map<String, Value>,
) -> Result<Option<Map<String, Value>>, Error> {
    let Some(file) = job.connector.suite_file().map(Path::new) else { return Ok(None) };
    let source = targets::read_source(file)?;
    // The file was read before, so one that is no suite is a client's config.
    let Ok(declaring) = targets::read_suite(&source, &targets::folder_of(file)?, vars) else {
        return Ok(None);
    };
    let declared =
        declaring.definitions().into_iter().find(|(name, _)| *name == job.connector.name);
    let Some((_, Value::Object(mut settings))) = declared else { return Ok(None) };
    if targets::folder_of(new_suite)? != job.connector.folder {
        return Err(Error::usage(
            "The suite's relative paths would not work in another folder",
            "Put `--out` beside that suite.",
        ));
    }
    settings.shift_remove("fixtures");
    accounts.extend(declaring.accounts());
    Ok(Some(settings))
}

fn indented(spaces: usize, text: &str) -> String {
    text.lines().map(|line| format!("{:spaces$}{line}", "").trim_end().to_owned() + "\n").collect()
}

fn connector_text(job: &Job, settings: Value, report: &ConnectorReport) -> String {
    let mut calls = to_yaml(&json!(report.explored.fixtures));
    for left_out in &report.explored.left_out {
        let reason = format!("{}: {}", left_out.name, left_out.reason);
        let fixture = left_out.fixture.iter().map(|fixture| to_yaml(&json!([fixture])));
        // A server's words must not get out of their comment.
        let lines =
            [reason.replace('\n', " ")].into_iter().chain(fixture).collect::<Vec<_>>().join("\n");
        calls += &lines.lines().fold("\n".to_owned(), |text, line| format!("{text}# {line}\n"));
    }
    format!(
        "{}  fixtures:\n    calls:\n{}",
        to_yaml(&json!({ &job.connector.name: settings })),
        indented(6, &calls)
    )
}
