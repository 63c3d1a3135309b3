//! Which connectors and fixtures a run takes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toolvouch_core::analysis::drift::LOCK_FILE;
use toolvouch_core::suite::{self, Code, Source};
use toolvouch_core::words;
use toolvouch_engine::Job;
use toolvouch_engine::files::suite_file;
use toolvouch_engine::files::variables::ENV_FILE;

use crate::cli::Scope;
use crate::error::Error;
use crate::targets::{self, Loader};

pub struct Selection {
    pub jobs: Vec<Job>,
    pub empty_reason: Option<String>,
}

pub fn select(scope: &Scope, filter: Option<&str>) -> Result<Selection, Error> {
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
    jobs.retain(|job| scope.only.is_empty() || scope.only.contains(&job.connector.name));

    if let Some(path) = &scope.fixtures {
        add_fixtures(&mut jobs, path)?;
    }
    for job in &mut jobs {
        suite_file::link_scripts(&mut job.connector)?;
    }
    let mut empty_reason = None;
    if let Some(text) = filter {
        jobs.iter_mut().for_each(|job| suite::keep_matching(&mut job.connector, text));
        jobs.retain(|job| job.connector.has_checks());
        empty_reason = Some(format!("no fixture's label or target contains \"{text}\""));
    }
    loader.apply_flags(&mut jobs)?;
    disambiguate_names(&mut jobs);
    Ok(Selection { jobs, empty_reason })
}

fn add_fixtures(jobs: &mut [Job], path: &Path) -> Result<(), Error> {
    let is_for_code = jobs
        .iter()
        .any(|job| matches!(job.connector.source, Some(Source::Code(_) | Source::Npm(_))));
    let (mut fixtures, further) = suite::read_fixtures(&targets::read_source(path)?, is_for_code)?;
    for fixture in &mut fixtures {
        if let Some(Code::File(script)) = &mut fixture.test {
            *script = targets::folder_of(path)?.join(&script);
        }
    }
    match jobs {
        _ if fixtures.is_empty() && further.is_empty() => Err(Error::usage(
            format!("{} contains no fixtures", path.display()),
            "Add one under `calls`.",
        )),
        [Job { connector, .. }] if !connector.has_checks() && connector.source.is_some() => {
            connector.fixtures = fixtures;
            connector.further = further;
            Ok(())
        }
        _ => Err(Error::usage(
            "`--fixtures` needs exactly one target, which must not already have fixtures",
            "Give a URL or a command, or pick one connector with `--only`.",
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
            match &connector.location {
                Some(place) if by_file => connector.name += &format!(" ({})", place.file),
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
