//! `--watch`. It polls, which also works on mounted folders, and looks only at inputs and source
//! files, so that a server's own logs and databases start no run.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::{DirEntry, WalkDir};

use super::selection::{input_files, named_files};
use crate::cli::Scope;
use crate::error::Error;
use crate::output;

const INTERVAL: Duration = Duration::from_millis(300);
const MAX_ENTRIES: usize = 20_000;
const SOURCE_EXTENSIONS: &[&str] =
    &["js", "mjs", "cjs", "ts", "mts", "py", "rb", "go", "rs", "java", "kt", "cs", "php", "sh"];
const SKIPPED_FOLDERS: &[&str] = &["node_modules", "target", "venv", "vendor", "__pycache__"];

type Snapshot = BTreeMap<PathBuf, (Option<SystemTime>, u64)>;

/// Without `watches`, it runs once.
pub async fn run(
    scope: &Scope,
    watches: bool,
    once: impl AsyncFn() -> Result<u8, Error>,
) -> Result<u8, Error> {
    if !watches {
        return once().await;
    }
    loop {
        // Taken before the run, so that a change during it starts the next one.
        let named = named_files(scope);
        let snapshot = || snapshot(scope, &named);
        let before = snapshot();
        match once().await {
            Err(error @ Error::Interrupted { .. }) => return Err(error),
            Err(error) => _ = error.report(),
            Ok(_) => {}
        }
        output::note("\nWatching for changes. Press Ctrl-C to stop.\n\n");
        until_changed(before, snapshot).await;
    }
}

/// Calls `on_change` whenever a source file or the command's program has changed. It never ends.
pub async fn follow_sources(scope: &Scope, on_change: impl Fn()) {
    let sources = || {
        let mut all = snapshot(scope, &[]);
        let inputs = input_files(scope);
        all.retain(|path, _| is_source(path) || !inputs.contains(path));
        all
    };
    let mut before = sources();
    loop {
        before = until_changed(before, sources).await;
        on_change();
    }
}

/// Waits for a change, and then for the editor or the compiler to finish writing.
async fn until_changed(before: Snapshot, snapshot: impl Fn() -> Snapshot) -> Snapshot {
    let mut latest = before.clone();
    loop {
        tokio::time::sleep(INTERVAL).await;
        let previous = std::mem::replace(&mut latest, snapshot());
        if latest != before && latest == previous {
            return latest;
        }
    }
}

fn snapshot(scope: &Scope, named: &[PathBuf]) -> Snapshot {
    let inputs = input_files(scope);
    let mut folders: Vec<_> =
        inputs.iter().filter_map(|file| Some(Path::new(".").join(file.parent()?))).collect();
    folders.sort();
    folders.dedup();
    let entries = folders.iter().flat_map(|folder| {
        WalkDir::new(folder).into_iter().filter_entry(is_watched).take(MAX_ENTRIES)
    });
    let sources = entries.flatten().map(DirEntry::into_path).filter(|path| is_source(path));
    let program = scope.connection.command.first().map(PathBuf::from);
    let stamp = |path: PathBuf| {
        path.metadata().ok().map(|metadata| (path, (metadata.modified().ok(), metadata.len())))
    };
    // A server may write to a folder that an `include` searches, so only its suites count.
    let (searched, named): (Vec<_>, Vec<_>) = named.iter().cloned().partition(|path| path.is_dir());
    let found = searched
        .iter()
        .filter_map(|folder| folder.read_dir().ok())
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let suites = found.filter(|path| {
        path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml")
    });
    sources.chain(inputs).chain(named).chain(suites).chain(program).filter_map(stamp).collect()
}

fn is_watched(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name))
}

fn is_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|known| extension == *known))
}
