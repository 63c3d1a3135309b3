//! An unpublished package. It runs from a copy, which leaves out `.env`, `.npmrc` and every other
//! hidden file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Map, Value};
use toolvouch_core::limits::MIB;
use walkdir::{DirEntry, WalkDir};

use super::installation::{Installation, once, read_manifest};
use super::installer::Installer;
use super::links::{self, Dependency};
use crate::{Fault, LoadError, Manifest, cache, spec};

const MAX_FILES: usize = 50_000;
const MAX_BYTES: u64 = 512 * MIB as u64;
const UNNAMED: &str = "unnamed";

/// What the copy is made of. Each pair is a source and its place below `node_modules`.
#[derive(Default)]
struct Plan {
    files: Vec<(PathBuf, PathBuf)>,
    links: Vec<(PathBuf, PathBuf)>,
    bytes: u64,
    /// Changes whenever a file does.
    stamps: Vec<String>,
}

pub async fn install(installer: &Installer<'_>, folder: &Path) -> Result<Installation, LoadError> {
    let json = read_manifest(folder)?;
    let folder = toolvouch_fs::canonicalize(folder).map_err(Fault::at(folder))?;
    let name =
        json["name"].as_str().filter(|name| spec::is_name(name)).unwrap_or(UNNAMED).to_owned();
    let dependencies = links::dependencies(&json);
    let is_at_hand =
        |one: &Dependency| one.is_optional || links::find(&folder, &one.name).is_some();
    let fetched = match dependencies.iter().all(is_at_hand) {
        true => None,
        false => Some(fetch(installer, &folder, &dependencies).await?),
    };
    let cache = installer.settings.cache.clone();
    let manifest = Manifest::new(&name, &json);
    cache::off_thread(folder, move |folder| {
        let mut plan = Plan::default();
        cache::make_folder(&cache)?;
        let cache = toolvouch_fs::canonicalize(&cache).map_err(Fault::at(&cache))?;
        plan.add(folder, Path::new(&name), fetched.as_deref().unwrap_or(folder), &cache, &[])?;
        let mut readable = match fetched {
            Some(root) => vec![root.join("node_modules")],
            None => Vec::new(),
        };
        let (linked, stamps) =
            links::closure(plan.links.iter().map(|(target, _)| target.clone()), &readable);
        let copies =
            cache.join("folders").join(cache::key([folder.as_os_str().as_encoded_bytes()]));
        let root = copies.join(cache::key(plan.stamps.iter().chain(&stamps)));
        if !root.exists() {
            cache::remove_abandoned(&copies);
            let staging = cache::staging(&cache)?;
            plan.execute_plan(&staging.path().join("node_modules"))?;
            cache::publish(staging.path(), &root)?;
        }
        readable.extend(linked.into_iter().chain([root.join("node_modules")]));
        Ok(Installation { root, manifest, specifier: name, readable, esm_host: None })
    })
    .await
}

/// Installs the dependencies that a registry can give. They outlast edits to the package.
async fn fetch(
    installer: &Installer<'_>,
    folder: &Path,
    dependencies: &[Dependency],
) -> Result<PathBuf, LoadError> {
    let mut wanted = Map::new();
    for Dependency { name, range, is_optional } in dependencies {
        let is_alias =
            range.strip_prefix("npm:").is_some_and(|target| crate::Spec::published(target).is_ok());
        if !is_optional && (is_alias || spec::is_version(range)) {
            wanted.insert(name.clone(), range.as_str().into());
        } else if !is_optional && links::find(folder, name).is_none() {
            let message = format!(
                "Its dependency {name} ({range}) is not on a registry, and is not installed beside it"
            );
            return Err(LoadError::Invalid(message));
        }
    }
    let key = cache::key([installer.npmrc.registries(), Value::from(wanted.clone()).to_string()]);
    once(installer.settings, &key, |staged| async move {
        installer.add(&staged, wanted, "--no-lock").await
    })
    .await
}

impl Plan {
    /// Dependencies are looked for from `beside` first. `above` has the packages that led to this
    /// one.
    fn add(
        &mut self,
        folder: &Path,
        place: &Path,
        beside: &Path,
        cache: &Path,
        above: &[&Path],
    ) -> Result<(), LoadError> {
        let is_kept = |entry: &DirEntry| {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            entry.depth() == 0
                || !(is_hidden || entry.file_name() == "node_modules" || entry.path() == cache)
        };
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_kept) {
            let entry = entry.map_err(|error| Fault::at(folder)(error.into()))?;
            // A link could lead out of the package, and npm publishes none.
            if let (true, Ok(relative)) =
                (entry.file_type().is_file(), entry.path().strip_prefix(folder))
            {
                let file =
                    entry.metadata().map_err(|error| Fault::at(entry.path())(error.into()))?;
                self.bytes += file.len();
                self.stamps.push(format!(
                    "{:?} {} {:?}",
                    entry.path(),
                    file.len(),
                    file.modified().ok()
                ));
                self.files.push((entry.path().to_owned(), place.join(relative)));
            }
            if self.files.len() > MAX_FILES || self.bytes > MAX_BYTES {
                let limit = format!("{MAX_FILES} files or {} MiB", MAX_BYTES / MIB as u64);
                return Err(LoadError::Invalid(format!(
                    "{} contains more than {limit}",
                    folder.display()
                )));
            }
        }
        let above = [above, &[folder]].concat();
        for Dependency { name, .. } in links::dependencies(&read_manifest(folder)?) {
            let own = toolvouch_fs::canonicalize(beside.join("node_modules").join(&name)).ok();
            let Some(found) = own.or_else(|| links::find(folder, &name)) else { continue };
            let place = place.join("node_modules").join(name);
            if links::is_installed(&found) {
                self.stamps.push(format!("{found:?} {place:?}"));
                self.links.push((found, place));
            } else if !above.contains(&found.as_path()) {
                // A workspace's other package has its own hidden files.
                self.add(&found, &place, &found, cache, &above)?;
            }
        }
        Ok(())
    }

    fn execute_plan(&self, modules: &Path) -> Result<(), Fault> {
        let put = |pairs: &[(PathBuf, PathBuf)], how: fn(&Path, &Path) -> io::Result<()>| {
            pairs.iter().try_for_each(|(source, place)| {
                let target = modules.join(place);
                cache::make_folder(target.parent().unwrap_or(modules))?;
                how(source, &target).map_err(Fault::at(source))
            })
        };
        put(&self.files, |source, target| fs::copy(source, target).map(drop))?;
        put(&self.links, toolvouch_fs::link_folder)
    }
}
