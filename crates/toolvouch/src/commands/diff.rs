//! `toolvouch diff`.

use std::path::Path;
use std::time::Duration;

use toolvouch_core::analysis::drift::Lock;
use toolvouch_core::document::is_json;
use toolvouch_core::model::report::RunReport;
use toolvouch_core::redact::Redacted;
use toolvouch_core::suite::Filter;
use toolvouch_engine::Event;
use toolvouch_engine::files::lock_file;
use toolvouch_engine::tasks;
use toolvouch_engine::tasks::diff::compare_snapshots;

use super::snapshot::{is_whole, lock_of, lock_path};
use crate::cli::{Connection, Diff, Scope};
use crate::error::Error;
use crate::runs::{Reporter, selection};
use crate::targets;

fn is_snapshot(target: &str) -> bool {
    target.ends_with(".lock.json")
        || is_json(target)
            && targets::read_source(Path::new(target)).is_ok_and(|file| Lock::is_one(&file))
}

pub async fn run(Diff { scope }: &Diff) -> Result<u8, Error> {
    let is_new_in_flags = !scope.connection.command.is_empty() || scope.connection.from.is_some();
    let (old, new) = match scope.targets.as_slice() {
        [] => (None, None),
        [old] if is_new_in_flags || is_snapshot(old) => (Some(old), None),
        [new] => (None, Some(new)),
        [old, new] if !is_new_in_flags => (Some(old), Some(new)),
        _ => {
            return Err(Error::usage(
                "`diff` compares two targets, but more were given",
                "Give the old one, and then the new one.",
            ));
        }
    };
    let reporter = Reporter::begin(scope)?;
    let side = |target: Option<&String>| Scope {
        targets: target.into_iter().cloned().collect(),
        ..scope.clone()
    };
    let live = new
        .is_none_or(|new| !is_snapshot(new))
        .then(|| selection::select(&side(new), &Filter::default()))
        .transpose()?;
    let mut old = match old {
        None => lock_file::read(&lock_path(live.as_ref().map_or(&[], |live| &live.jobs))?)
            .map_err(no_lock)?,
        Some(old) if is_snapshot(old) => lock_file::read(Path::new(old))?,
        Some(old) => {
            let connection =
                Connection { command: Vec::new(), from: None, ..scope.connection.clone() };
            let selection =
                selection::select(&Scope { connection, ..side(Some(old)) }, &Filter::default())?;
            let report = reporter.run_quietly(selection, tasks::snapshot::Snapshot).await?;
            if report.verdict().exit_code() != 0 {
                return reporter.end(&report);
            }
            lock_of(&report)
        }
    };
    let is_wanted = |name: &String| scope.only.is_empty() || scope.only.contains(name);
    old.connectors.retain(|name, _| is_wanted(name));

    let mut compared = None;
    let mut new = new
        .filter(|_| live.is_none())
        .map(|new| lock_file::read(Path::new(new)))
        .transpose()?
        .unwrap_or_default();
    new.connectors.retain(|name, _| is_wanted(name));
    match live {
        Some(mut live) => {
            pair_up(&mut old, live.jobs.iter().map(|job| &job.connector.name).collect());
            let is_whole = is_whole(scope, &live.jobs);
            live.jobs.iter_mut().for_each(|job| {
                job.baseline = old.connectors.remove(&job.connector.name).map(Into::into)
            });
            old.connectors.retain(|_, _| is_whole);
            compared = Some(reporter.run(live, tasks::diff::Diff).await?);
        }
        None => pair_up(&mut old, new.connectors.keys().collect()),
    }
    let report = with_stored(&reporter, compared, &old, &new);
    reporter.end(&report)
}

fn no_lock(error: toolvouch_engine::files::suite_file::SuiteError) -> Error {
    match error.into() {
        Error::Usage { message, .. } => Error::usage(
            message,
            "Take a snapshot first with `toolvouch snapshot`, or name the old target.",
        ),
        other => other,
    }
}

/// One connector on each side is the same connector, whatever each is called.
fn pair_up(old: &mut Lock, new_names: Vec<&String>) {
    if let ([name], 1) = (new_names.as_slice(), old.connectors.len()) {
        old.connectors = std::mem::take(&mut old.connectors)
            .into_values()
            .map(|snapshot| ((*name).clone(), snapshot))
            .collect();
    }
}

/// Adds the connectors that are on either side only as a snapshot.
fn with_stored(
    reporter: &Reporter<'_>,
    live: Option<Redacted<RunReport>>,
    old: &Lock,
    new: &Lock,
) -> Redacted<RunReport> {
    let mut names: Vec<_> = old.connectors.keys().chain(new.connectors.keys()).collect();
    names.sort();
    names.dedup();
    let (mut connectors, started_at, millis) = match live {
        Some(live) if names.is_empty() => return live,
        Some(live) => (live.connectors().to_vec(), live.started_at.clone(), live.duration_ms),
        None => (Vec::new(), toolvouch_engine::now(), 0),
    };
    for name in names {
        let report = compare_snapshots(name, old.connectors.get(name), new.connectors.get(name));
        reporter.show(Event::Finished {
            position: connectors.len(),
            report: Box::new(reporter.redactor.redact(report.clone())),
            transcript: reporter.redactor.redact(Vec::new()),
        });
        connectors.push(report);
    }
    reporter.redactor.redact(RunReport::new(connectors, started_at, Duration::from_millis(millis)))
}
