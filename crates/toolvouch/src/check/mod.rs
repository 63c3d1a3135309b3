//! `toolvouch check`.

mod live;
mod reports;
mod selection;
mod watch;

use std::sync::Arc;

use toolvouch_engine::Run;
use toolvouch_report::{github, terminal};

use crate::cli::Check;
use crate::error::Error;
use crate::{output, remote, variables};
use live::Live;
use reports::ReportFiles;

pub async fn run(arguments: &Check) -> Result<u8, Error> {
    if arguments.watch { watch::run(arguments).await } else { once(arguments).await }
}

async fn once(arguments: &Check) -> Result<u8, Error> {
    // First, so that an invalid suite does not leave the last run's green report behind either.
    let files = ReportFiles::create(&arguments.reports, &selection::input_files(arguments))?;
    let is_json = arguments.reports.json;
    let live = Arc::new(Live::new(!is_json));
    let report = match arguments.server {
        Some(_) => Box::pin(remote::check::run(arguments, &|event| live.show(event))).await?,
        None => here(arguments, live.clone())?.finish().await,
    };

    let written = files.write(&report, &live.take_transcript(), arguments.strict);
    let printed = match is_json {
        true => output::print_json(&report),
        false => output::print_untrusted(&terminal::conclusion(&report, arguments.strict)),
    };
    if output::is_github_actions() {
        // The runner reads both streams, and `--json` has standard output to itself.
        let annotations = github::annotations(&report);
        if is_json { output::note(&annotations) } else { output::print(&annotations)? }
    }
    let is_objected_to = arguments.strict && report.strict_objection().is_some();
    let exit_code = if is_objected_to { 1 } else { report.verdict().exit_code() };
    // A report that is missing must not look like success, nor hide a failure.
    let lost = written.and(printed).err().map(|error| error.report());
    Ok(lost.filter(|_| exit_code == 0).unwrap_or(exit_code))
}

fn here(arguments: &Check, live: Arc<Live>) -> Result<Run, Error> {
    let selection = selection::select(arguments)?;
    Ok(Run {
        jobs: selection.jobs,
        why_empty: selection.why_empty,
        keeps_transcript: arguments.reports.trace.is_some(),
        redactor: Arc::default(),
        javascript: Arc::new(variables::javascript()?),
        on_event: Arc::new(move |event| live.show(event)),
    })
}
