//! Makes paths relative to another folder.

use std::path::{Component, Path, PathBuf};

use toolvouch_core::document::place::Place;
use toolvouch_core::model::report::ConnectorReport;

/// The absolute path with its links followed, as far as it exists. `..` leaves a link's target, not
/// the link.
pub fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::env::current_dir().unwrap_or_default().join(path).components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
        resolved = toolvouch_fs::canonicalize(&resolved).unwrap_or(resolved);
    }
    resolved
}

/// The way from `folder` to `path`. It is empty if they are the same.
pub fn relative(path: &Path, folder: &Path) -> PathBuf {
    let folder = resolved(folder);
    // A file that is a link keeps its own name.
    let path = match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if !path.is_dir() => resolved(parent).join(name),
        _ => resolved(path),
    };
    let shared =
        path.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// With `/` between its parts, which every system reads.
pub fn portable(path: &Path) -> String {
    path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")
}

/// A file as a GitHub annotation must name it.
pub fn in_github_workspace(file: &str) -> String {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").filter(|workspace| !workspace.is_empty());
    workspace.map_or(file.to_owned(), |workspace| {
        portable(&relative(Path::new(file), Path::new(&workspace)))
    })
}

/// The file of the repository that stands for a connector: its suite, a file in its command, or
/// else the project's manifest. The path starts at `GITHUB_WORKSPACE`, or at the current folder.
pub fn of_connector(connector: &ConnectorReport) -> Place {
    const MANIFESTS: [&str; 5] =
        ["package.json", "pyproject.toml", "go.mod", "Cargo.toml", "README.md"];
    let root = PathBuf::from(std::env::var_os("GITHUB_WORKSPACE").unwrap_or_default());
    let in_repository = |file: &str, line| {
        let path = relative(Path::new(file), &root);
        let is_there = Path::new(file).is_file() && !path.starts_with("..");
        is_there.then(|| Place { file: portable(&path), line })
    };
    let command = connector.identity.endpoint.as_deref().unwrap_or_default();
    let mut words = command.split(' ').collect::<Vec<_>>();
    // The first word is usually an interpreter.
    words.rotate_left(1);
    let suite =
        connector.location.as_ref().and_then(|place| in_repository(&place.file, place.line));
    suite
        .or_else(|| words.into_iter().chain(MANIFESTS).find_map(|file| in_repository(file, 1)))
        .unwrap_or_else(|| Place { file: "toolvouch.yaml".to_owned(), line: 1 })
}
