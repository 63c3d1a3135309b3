//! `toolvouch snapshot`, and the lock file beside a suite.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use toolvouch_core::analysis::drift::{LOCK_FILE, Lock};
use toolvouch_core::model::report::RunReport;
use toolvouch_core::suite::Filter;
use toolvouch_core::words;
use toolvouch_engine::Job;
use toolvouch_engine::files::lock_file;
use toolvouch_engine::tasks;

use crate::cli::{Scope, Snapshot};
use crate::error::Error;
use crate::output;
use crate::runs::{Reporter, selection};

/// The suite that declares it, if one does.
fn suite_of(job: &Job) -> Option<&Path> {
    job.connector.suite_file().map(Path::new)
}

/// Gives each connector of a suite its snapshot from the lock file beside that suite.
pub fn add_baselines(jobs: &mut [Job]) -> Result<(), Error> {
    let mut locks = HashMap::new();
    for job in jobs {
        let Some(suite) = suite_of(job).map(Path::to_owned) else { continue };
        // Namesakes in two suites are told apart by a suffix, which the lock file does not have.
        let name = job.connector.name.trim_end_matches(&format!(" ({})", suite.display()));
        let lock = match locks.entry(suite.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(lock_file::beside(&suite)?),
        };
        job.baseline = lock.connectors.get(name).cloned().map(Into::into);
        job.is_locked = !lock.connectors.is_empty();
    }
    Ok(())
}

/// Beside the one suite that the connectors come from, or here for targets that were given
/// directly.
pub fn lock_path(jobs: &[Job]) -> Result<PathBuf, Error> {
    let mut paths =
        jobs.iter().map(|job| suite_of(job).unwrap_or(Path::new("")).with_file_name(LOCK_FILE));
    let first = paths.next().unwrap_or(LOCK_FILE.into());
    match paths.all(|other| other == first) {
        true => Ok(first),
        false => Err(Error::usage(
            "These connectors have their lock files in several folders",
            "Take a snapshot of one suite at a time.",
        )),
    }
}

/// Whether these are all of a suite's connectors. A target that was given directly says nothing of
/// the others.
pub fn is_whole(scope: &Scope, jobs: &[Job]) -> bool {
    scope.only.is_empty() && jobs.iter().all(|job| suite_of(job).is_some())
}

pub fn lock_of(report: &RunReport) -> Lock {
    let mut lock = Lock::default();
    let taken = report
        .connectors()
        .iter()
        .filter_map(|one| Some((one.name.clone(), (**one.explored.snapshot.as_ref()?).clone())));
    lock.connectors.extend(taken);
    lock
}

pub async fn run(Snapshot { out, scope }: &Snapshot) -> Result<u8, Error> {
    let reporter = Reporter::begin(scope)?;
    let selection = selection::select(scope, &Filter::default())?;
    let path = out.clone().map_or_else(|| lock_path(&selection.jobs), Ok)?;
    let stored = match path.metadata() {
        Ok(file) if file.len() > 0 => read_to_replace(&path, is_whole(scope, &selection.jobs))?,
        _ => Lock::default(),
    };
    let report = reporter.run_quietly(selection, tasks::snapshot::Snapshot).await?;
    if report.verdict().exit_code() != 0 {
        output::note(&words::escape_controls(&format!("{} was not written.\n", path.display())));
        return reporter.end(&report);
    }
    let mut lock = lock_of(&report);
    let capabilities =
        lock.connectors.values().flat_map(|snapshot| snapshot.lists()).map(|list| list.len()).sum();
    let message = format!(
        "Wrote {}: {} of {}. Commit it, and `check` fails on a change that breaks callers.\n",
        path.display(),
        words::count(capabilities, "definition"),
        words::count(lock.connectors.len(), "connector")
    );
    for (name, snapshot) in stored.connectors {
        lock.connectors.entry(name).or_insert(snapshot);
    }
    output::replace_file(&path, &lock.to_text()).map_err(|error| Error::NotWritten {
        what: path.display().to_string(),
        reason: error.to_string(),
    })?;
    reporter.end_with_summary(&report, |ended| match ended.strict_objection() {
        Some(_) => {
            words::escape_controls(&message) + &toolvouch_report::terminal::conclusion(ended)
        }
        None => words::escape_controls(&message),
    })
}

/// Reads the part of the file to keep. A damaged lock file can be replaced, but no other file is
/// overwritten.
fn read_to_replace(path: &Path, replaces_all: bool) -> Result<Lock, Error> {
    match lock_file::read(path) {
        Err(_) if replaces_all && path.ends_with(LOCK_FILE) => Ok(Lock::default()),
        Ok(_) if replaces_all => Ok(Lock::default()),
        read => Ok(read?),
    }
}
