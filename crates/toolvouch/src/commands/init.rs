//! `toolvouch init`.

use std::io::Write;
use std::path::Path;

use serde_json::{Map, Value, json};
use toolvouch_core::document::{SourceFile, is_json, to_yaml};
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::Filter;
use toolvouch_core::words;
use toolvouch_engine::Job;
use toolvouch_engine::tasks::init::Init as InitTask;
use toolvouch_report::terminal;

use crate::cli::Init;
use crate::connector_settings::ConnectorSettings;
use crate::error::Error;
use crate::runs::{Reporter, selection};
use crate::{output, targets};

const HEADING: &str = "# Written by `toolvouch init`. Paths are relative to this file's folder.
# Each expectation is what stayed the same over two calls. It is stable, but it may not be correct, so review it.
";

pub async fn run(Init { out, writes, scope }: &Init) -> Result<u8, Error> {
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
    let report = reporter.run(selection, InitTask { policy: writes.policy() }).await?;
    if report.verdict().exit_code() != 0 {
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
    targets::read_suite(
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
        false => format!(" {}", shlex::try_quote(&name).unwrap_or(name.clone())),
    };
    let mut message = format!("Wrote {name}. Read it, and then run `toolvouch check{target}`.\n");
    if !variables.is_empty() {
        message += &format!(
            "Credentials were not saved: set {} first.\n",
            words::names(variables.iter().map(String::as_str))
        );
    }
    reporter.end_with_summary(&report, |ended| {
        terminal::conclusion(ended) + &words::escape_controls(&message)
    })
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
    let declaring =
        targets::read_suite(&targets::read_source(file)?, &targets::folder_of(file)?, vars)?;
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
