//! Which connectors and fixtures a run takes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toolvouch_core::analysis::drift::LOCK_FILE;
use toolvouch_core::suite::{self, Filter};
use toolvouch_core::words;
use toolvouch_engine::Job;
use toolvouch_engine::files::variables::ENV_FILE;
use toolvouch_engine::files::{Disk, suite_file};

use crate::cli::Scope;
use crate::error::Error;
use crate::targets::{self, Loader};

pub struct Selection {
    pub jobs: Vec<Job>,
    pub empty_reason: Option<String>,
}

pub fn select(scope: &Scope, filter: &Filter) -> Result<Selection, Error> {
    let loader = Loader::new(&scope.connection)?;
    let mut jobs = loader.everything(&scope.targets)?;

    // One mistyped name among several must not shrink the run unnoticed.
    let names = || jobs.iter().map(|job| job.connector.name.as_str());
    if let Some(unknown) = scope.only.iter().find(|wanted| names().all(|name| name != *wanted)) {
        let known = if jobs.is_empty() {
            String::new()
        } else {
            format!(" (there are {})", words::names(names()))
        };
        return Ok(Selection {
            jobs: Vec::new(),
            empty_reason: Some(format!("no connector is named `{unknown}`{known}")),
        });
    }
    let is_chosen = |job: &Job| scope.only.is_empty() || scope.only.contains(&job.connector.name);
    if let Some(path) = &scope.fixtures {
        jobs.retain(is_chosen);
        add_fixtures(&mut jobs, path, &loader)?;
    }
    loader.require_vars_used(&jobs)?;
    let connectors = || jobs.iter().map(|job| &job.connector);
    if let Some((tag, fix)) = Filter::unknown_tag(&filter.selection.skip_tags, connectors()) {
        return Err(Error::usage(format!("`--skip-tag` names `{tag}`, which no fixture has"), fix));
    }
    if let Some((tag, _)) = Filter::unknown_tag(&filter.selection.tags, connectors()) {
        return Ok(Selection {
            jobs: Vec::new(),
            empty_reason: Some(format!("no fixture has the tag `{tag}`")),
        });
    }
    jobs.retain(is_chosen);
    let empty_reason = filter.empty_reason();
    jobs.retain_mut(|job| filter.apply(&mut job.connector));
    loader.apply_flags(&mut jobs)?;
    disambiguate_names(&mut jobs);
    Ok(Selection { jobs, empty_reason })
}

fn add_fixtures(jobs: &mut [Job], path: &Path, loader: &Loader<'_>) -> Result<(), Error> {
    let file = targets::read_source(path)?;
    let connector = match jobs {
        [Job { connector, .. }] if !connector.has_checks() && connector.source.is_some() => {
            connector
        }
        _ => {
            return Err(Error::usage(
                "`--fixtures` needs exactly one target, which must not already have fixtures",
                "Give a URL or a command, or pick one connector with `--only`.",
            ));
        }
    };
    suite::read_fixtures(
        &file,
        Disk::default().inputs(&targets::folder_of(path)?, &loader.vars),
        connector,
    )?;
    match connector.has_checks() {
        true => Ok(()),
        false => Err(Error::usage(
            format!("{} contains no fixtures", path.display()),
            "Add one under `calls`.",
        )),
    }
}

/// By their files, and if that is not enough, by their positions.
fn disambiguate_names(jobs: &mut [Job]) {
    for by_file in [true, false] {
        let mut uses = HashMap::<String, usize>::new();
        jobs.iter().for_each(|job| *uses.entry(job.connector.name.clone()).or_default() += 1);
        for (position, Job { connector, .. }) in
            jobs.iter_mut().enumerate().filter(|(_, job)| uses[&job.connector.name] > 1)
        {
            match connector.suite_file().map(str::to_owned) {
                Some(file) if by_file => connector.name += &format!(" ({file})"),
                _ if by_file => {}
                _ => connector.name += &format!(" #{}", position + 1),
            }
        }
    }
}

/// The files that say what to check, whether or not they can be read.
pub fn input_files(scope: &Scope) -> Vec<PathBuf> {
    let in_folder = |path: &Path| match path.as_os_str().is_empty() || path.is_dir() {
        true => targets::default_suites(path).to_vec(),
        false => vec![path.to_owned()],
    };
    let suites = scope.targets.iter().filter(|target| !targets::is_url(target));
    let mut files: Vec<_> = suites
        .flat_map(|target| in_folder(Path::new(target)))
        .chain(scope.connection.from.clone())
        .collect();
    if scope.targets.is_empty() && scope.connection.from.is_none() {
        files.extend(in_folder(Path::new("")));
    }
    let beside: Vec<_> = files
        .iter()
        .flat_map(|file| [ENV_FILE, LOCK_FILE].map(|name| file.with_file_name(name)))
        .collect();
    files.into_iter().chain(beside).chain(scope.fixtures.clone()).collect()
}

/// The included suites, tables, scripts and golden files that the input files name.
pub fn named_files(scope: &Scope) -> Vec<PathBuf> {
    let named = RefCell::new(Vec::new());
    for path in input_files(scope).iter().filter(|path| path.is_file()) {
        // One that is no valid suite has named what it can by then.
        let _ = suite_file::read(path, &|read| named.borrow_mut().push(read.to_owned()));
    }
    named.into_inner()
}
