//! Makes paths relative to another folder.

use std::path::{Component, Path, PathBuf};

/// The absolute path with its links followed, as far as it exists. `..` leaves a link's target, not
/// the link.
pub fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::env::current_dir().unwrap_or_default().join(path).components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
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

/// A file as a GitHub annotation must name it.
pub fn in_github_workspace(file: &str) -> String {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").filter(|workspace| !workspace.is_empty());
    workspace.map_or(file.to_owned(), |workspace| {
        relative(Path::new(file), Path::new(&workspace)).display().to_string()
    })
}
