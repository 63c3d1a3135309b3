//! `toolvouch init --asks`: writes the asks that a model proposes into a suite of their own.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toolvouch_core::document::{SourceFile, is_json, to_yaml};
use toolvouch_core::json;
use toolvouch_core::model::report::ConnectorReport;
use toolvouch_core::suite::{self, Filter};
use toolvouch_core::words;
use toolvouch_engine::Job;
use toolvouch_engine::tasks::propose_asks::ProposeAsks;
use toolvouch_report::terminal;

use crate::cli::Init;
use crate::error::Error;
use crate::runs::{Reporter, selection};
use crate::{output, targets};

const DEFAULT_NAME: &str = "toolvouch.asks.yaml";
const HEADING: &str =
    "# Proposals, written by a model through `toolvouch init --asks`. None has been run.
# Correct each to what your users really ask, delete the rest, and take out the tag `proposed`.
";

pub async fn run(Init { out, proposals, writes, scope, .. }: &Init) -> Result<u8, Error> {
    let reporter = Reporter::begin(scope)?;
    let mut selection = selection::select(scope, &Filter::default())?;
    selection.jobs.retain(|job| job.connector.source.is_some());
    let jobs = selection.jobs.clone();
    let suite_path = suite_of(&jobs)?;
    let model = proposals.model.as_deref();
    for job in &jobs {
        suite::choose_model(&job.connector.models, model)
            .map_err(|(message, fix)| Error::usage(message, fix))?;
    }
    let path = out.clone().unwrap_or(suite_path.with_file_name(DEFAULT_NAME));
    require_place(&path, &suite_path)?;
    let task = ProposeAsks::new(proposals.model.clone(), writes.policy());
    let report = reporter.run(selection, task).await?;
    if report.verdict().exit_code() != 0 {
        output::note(&words::escape_controls(&format!("{} was not written.\n", path.display())));
        return reporter.end(&report);
    }

    let suite_name = suite_path.file_name().unwrap_or_default().to_string_lossy();
    let start = to_yaml(&json!({ "include": suite_name })) + "connectors:\n";
    let folder = targets::folder_of(&path)?;
    let vars = crate::variables::vars(&scope.connection.vars)?;
    let read = |connectors: &str| {
        let file = SourceFile::new(path.display().to_string(), format!("{start}{connectors}"));
        targets::read_suite(&file, &folder, &vars)
    };
    let mut connectors = String::new();
    let mut count = 0;
    for (job, proposed) in jobs.iter().zip(report.connectors()) {
        let name = to_yaml(&json!([job.connector.name]));
        let heading = format!(
            "  {}:\n    fixtures:\n      asks:\n",
            name.trim_start_matches("- ").trim_end()
        );
        // It may repeat an ask of the suite, or hold what looks like a credential.
        let is_valid =
            |ask: &str| read(&(heading.clone() + &indented(ASK_INDENTATION, ask))).is_ok();
        let (asks, kept) = asks_text(proposed, model, is_valid);
        count += kept;
        if kept > 0 {
            connectors += &(heading + &asks);
        }
    }
    if count == 0 {
        let reason = "the model proposed no valid ask that the suite does not have".to_owned();
        return Err(Error::NotWritten { what: path.display().to_string(), reason });
    }
    read(&connectors)?;
    let written = std::fs::File::create_new(&path)
        .and_then(|mut file| file.write_all(format!("{HEADING}{start}{connectors}").as_bytes()));
    let name = path.to_string_lossy();
    written
        .map_err(|error| Error::NotWritten { what: name.to_string(), reason: error.to_string() })?;
    let quoted = toolvouch_core::words::shell_word(&name);
    let asks = words::count(count, "proposal");
    let next =
        format!("Wrote {asks} to {name}. Read it, and then run `toolvouch check {quoted}`.\n");
    reporter.end_with_summary(&report, |ended| match ended.strict_objection() {
        Some(_) => terminal::conclusion(ended) + &words::escape_controls(&next),
        None => words::escape_controls(&next),
    })
}

fn suite_of(jobs: &[Job]) -> Result<PathBuf, Error> {
    let files: HashSet<_> = jobs.iter().map(|job| job.connector.suite_file()).collect();
    match Vec::from_iter(files)[..] {
        [Some(file)] => Ok(file.into()),
        _ => Err(Error::usage(
            "`init --asks` needs connectors from one suite, which also names a model",
            "Write a suite with `toolvouch init`, add `models` to it, and run `toolvouch init --asks`.",
        )),
    }
}

fn require_place(path: &Path, suite: &Path) -> Result<(), Error> {
    if path.symlink_metadata().is_ok() {
        let message =
            format!("{} already exists, and `init` does not overwrite files", path.display());
        return Err(Error::usage(message, "Name another file with `--out`."));
    }
    if is_json(&path.to_string_lossy()) {
        return Err(Error::usage(
            "`init` writes YAML",
            "Give `--out` a name that ends in `.yaml`.",
        ));
    }
    if targets::folder_of(path)? != targets::folder_of(suite)? {
        let message = "The suite's relative paths would not work in another folder";
        return Err(Error::usage(message, "Put `--out` beside that suite."));
    }
    Ok(())
}

const ASK_INDENTATION: &str = "        ";

/// Also gives how many it has. Those that would really write are commented out.
fn asks_text(
    report: &ConnectorReport,
    model: Option<&str>,
    is_valid: impl Fn(&str) -> bool,
) -> (String, usize) {
    let mut seen = HashSet::new();
    let mut count = 0;
    let mut written = |asks: &[Value]| {
        let new = asks.iter().filter(|ask| seen.insert(json::to_text(&ask["ask"])));
        let valid: Vec<_> =
            new.map(|ask| as_proposal(ask, model)).filter(|ask| is_valid(ask)).collect();
        count += valid.len();
        valid.concat()
    };
    let mut text = indented(ASK_INDENTATION, &written(&report.explored.proposed_asks));
    for left_out in &report.explored.left_out {
        let asks = left_out.fixture.as_ref().map(|asks| written(json::items(asks)));
        // A server's words must not get out of their comment.
        let reason = format!("{}: {}", left_out.name, left_out.reason).replace('\n', " ");
        let comment = format!("{reason}\n{}", asks.unwrap_or_default());
        text += &format!("\n{}", indented(&format!("{ASK_INDENTATION}# "), &comment));
    }
    (text, count)
}

fn as_proposal(ask: &Value, model: Option<&str>) -> String {
    let mut ask = suite::escape_call(ask);
    if let Some(model) = model {
        ask["model"] = model.into();
    }
    ask["tags"] = json!(["proposed"]);
    to_yaml(&json!([ask]))
}

fn indented(start: &str, text: &str) -> String {
    text.lines().map(|line| format!("{start}{line}").trim_end().to_owned() + "\n").collect()
}
