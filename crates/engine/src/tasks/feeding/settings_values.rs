//! Takes values from a server's own command line and variables, and from the names of the files in
//! the folders that they name. No file is opened.

use std::path::{Path, PathBuf};

use toolvouch_core::analysis::feeding::{Known, Pool, Source};
use toolvouch_core::credentials::is_secret_setting;
use walkdir::WalkDir;

use crate::session::Session;
use crate::settings::command;

const MAX_DEPTH: usize = 3;
const MAX_ENTRIES: usize = 300;
const SKIPPED_FOLDERS: [&str; 5] = ["node_modules", "target", "venv", "__pycache__", "dist"];
/// On a command line, such a file is the server itself.
const SCRIPTS: [&str; 6] = ["js", "mjs", "cjs", "ts", "py", "sh"];
/// These may hold credentials.
const SKIPPED_EXTENSIONS: [&str; 5] = ["env", "pem", "key", "p12", "pfx"];

/// Gives the paths that the user has named.
pub fn gather(session: &Session, pool: &mut Pool) -> Vec<String> {
    let source = session.job.connector.source.as_ref().filter(|source| source.starts_a_program());
    let Some(source) = source.and_then(|source| source.command()) else { return Vec::new() };
    let Ok(launch) = command::resolve(source, "command", &session.job, &session.redactor) else {
        return Vec::new();
    };
    let cwd = toolvouch_fs::canonicalize(&launch.cwd).unwrap_or(launch.cwd);

    let mut settings = options(&launch.args);
    settings.extend(launch.env.iter().filter_map(|(name, value)| {
        let name = name.to_str().filter(|name| source.env.iter().any(|(own, _)| own == name))?;
        Some((name, value.to_str()?))
    }));
    settings
        .retain(|(name, value)| !is_secret_setting(name) && session.redactor.text(value) == *value);

    let mut paths = Vec::new();
    for (name, value) in settings {
        // As in `--vault notes=/srv/notes`.
        let (label, value) = value.split_once('=').unwrap_or(("", value));
        pool.add([Known::new(name, label.into(), Source::Settings)]);
        match toolvouch_fs::canonicalize(cwd.join(value)).ok().filter(|_| !value.is_empty()) {
            Some(path)
                if path.is_file() && (has_extension(&path, &SCRIPTS) || is_private(&path)) => {}
            Some(path) => paths.push((value, path)),
            None => pool.add([Known::new(name, value.into(), Source::Settings)]),
        }
    }
    for (written, path) in &paths {
        pool.add([Path::new(written), path].map(|path| known("root", path, Source::Settings)));
    }
    for (written, path) in &paths {
        for inner in entries(path) {
            let forms = [Path::new(written).join(&inner), path.join(&inner), inner];
            pool.add(forms.map(|path| known("path", &path, Source::Settings)));
        }
    }
    pool.add([Path::new("."), &cwd].map(|path| known("root", path, Source::WorkingFolder)));
    for inner in entries(&cwd) {
        pool.add([cwd.join(&inner), inner].map(|path| known("path", &path, Source::WorkingFolder)));
    }
    paths
        .into_iter()
        .map(|(_, path)| path)
        .chain([cwd])
        .map(|path| path.display().to_string())
        .collect()
}

fn known(name: &str, path: &Path, source: Source) -> Known {
    Known::new(name, path.to_string_lossy().into(), source)
}

/// Each value with the name of its option, if it has one.
fn options(args: &[String]) -> Vec<(&str, &str)> {
    let mut options = Vec::new();
    let mut name = "";
    for word in args {
        match word.strip_prefix('-').map(|option| option.trim_start_matches('-')) {
            Some(option) if option.contains('=') => options.extend(option.split_once('=')),
            Some(option) => name = option,
            None => options.push((std::mem::take(&mut name), word)),
        }
    }
    options
}

/// Relative to `folder`, the nearest first.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for depth in 1..=MAX_DEPTH {
        let walk = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter();
        let walk = walk.filter_entry(|entry| entry.depth() == 0 || !is_private(entry.path()));
        let level =
            walk.flatten().filter(|entry| entry.depth() == depth && !entry.path_is_symlink());
        let level =
            level.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned()));
        all.extend(level.take(MAX_ENTRIES - all.len()));
    }
    all
}

fn is_private(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.starts_with('.')
        || stem.starts_with("toolvouch")
        || SKIPPED_FOLDERS.contains(&&*stem)
        || is_secret_setting(&stem)
        || is_secret_setting(stem.trim_end_matches('s'))
        || has_extension(path, &SKIPPED_EXTENSIONS)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension == *known))
}
