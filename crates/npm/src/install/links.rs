//! The dependencies that are installed beside an unpublished package, found as Node finds them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::installation::read_manifest;
use crate::spec;

pub struct Dependency {
    pub name: String,
    pub range: String,
    pub is_optional: bool,
}

pub fn dependencies(manifest: &Value) -> Vec<Dependency> {
    let mut all = Vec::<Dependency>::new();
    for field in ["optionalDependencies", "dependencies", "peerDependencies"] {
        for (name, range) in manifest[field].as_object().into_iter().flatten() {
            let is_optional = field == "optionalDependencies"
                || (field == "peerDependencies"
                    && manifest["peerDependenciesMeta"][name]["optional"] == true);
            let range = range.as_str().filter(|range| !range.is_empty()).unwrap_or("*").to_owned();
            if spec::is_name(name) && all.iter().all(|known| known.name != *name) {
                all.push(Dependency { name: name.clone(), range, is_optional });
            }
        }
    }
    all
}

pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut candidates =
        folder.ancestors().map(|ancestor| ancestor.join("node_modules").join(name));
    toolvouch_fs::canonicalize(candidates.find(|path| path.join("package.json").is_file())?).ok()
}

/// Whether a package manager put it there, as opposed to linking to someone's source.
pub fn is_installed(package: &Path) -> bool {
    package.components().any(|part| part.as_os_str() == "node_modules")
}

/// The packages and all that they depend on, outside `known`, and a stamp for each that changes
/// with its version.
pub fn closure(
    packages: impl Iterator<Item = PathBuf>,
    known: &[PathBuf],
) -> (BTreeSet<PathBuf>, Vec<String>) {
    let mut waiting = packages.collect::<Vec<_>>();
    let mut found = BTreeSet::new();
    let mut stamps = Vec::new();
    while let Some(package) = waiting.pop() {
        let is_new =
            !known.iter().any(|folder| package.starts_with(folder)) && !found.contains(&package);
        if is_new
            && is_installed(&package)
            && let Ok(manifest) = read_manifest(&package)
        {
            waiting.extend(
                dependencies(&manifest)
                    .iter()
                    .filter_map(|dependency| find(&package, &dependency.name)),
            );
            stamps.push(format!("{package:?} {}", manifest["version"]));
            found.insert(package);
        }
    }
    (found, stamps)
}
