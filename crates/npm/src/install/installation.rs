//! An installed package in the cache, and its manifest.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;
use toolvouch_core::json;
use toolvouch_core::limits::MIB;

use crate::spec::{self, Wanted};
use crate::{Fault, LoadError, Manifest, Settings, cache};

pub(crate) const MANIFEST_BYTES: usize = 4 * MIB;

pub struct Installation {
    /// It holds this package alone, and the package's files in it never change.
    pub root: PathBuf,
    pub manifest: Manifest,
    /// What its main module is imported as.
    pub specifier: String,
    /// The folders that it may read.
    pub readable: Vec<PathBuf>,
    /// `host:port` of the host whose modules Deno has kept for it.
    pub esm_host: Option<String>,
}

/// Where Deno keeps compiled code and remote modules. Each package has its own, so none can spoil
/// another's.
pub fn state_folder(root: &Path) -> PathBuf {
    root.join("state")
}

/// The version that `wanted` resolves to on `source`. While the source is down, its last answer is
/// used.
pub(crate) async fn exact_version(
    settings: &Settings,
    source: &str,
    wanted: &Wanted,
    resolve: impl Future<Output = Result<String, LoadError>>,
) -> Result<String, LoadError> {
    if spec::is_exact(&wanted.version) {
        return Ok(wanted.version.clone());
    }
    let note =
        settings.cache.join("resolved").join(cache::key([source, &wanted.name, &wanted.version]));
    let known = fs::read_to_string(&note).ok().filter(|version| spec::is_exact(version));
    let is_fresh = cache::age(&note).is_some_and(|age| age < settings.resolve_again_after);
    if let Some(version) = known.as_ref().filter(|_| is_fresh) {
        return Ok(version.clone());
    }
    let version = match (resolve.await, known) {
        (Err(LoadError::Fault(Fault::Registry(_))), Some(known)) => known,
        (resolved, _) => resolved?,
    };
    if !spec::is_exact(&version) {
        return Err(LoadError::Invalid(format!("{} has no valid version", wanted.name)));
    }
    cache::write(&note, &version)?;
    Ok(version)
}

/// Has `build` fill a staging folder and makes that the entry `key`, unless the entry is there.
pub(crate) async fn once<Built: Future<Output = Result<(), LoadError>>>(
    settings: &Settings,
    key: &str,
    build: impl FnOnce(PathBuf) -> Built,
) -> Result<PathBuf, LoadError> {
    let root = settings.cache.join("packages").join(key);
    if !root.exists() {
        let _lock = cache::lock(&settings.cache, key).await?;
        if !root.exists() {
            let staging = cache::staging(&settings.cache)?;
            build(staging.path().to_owned()).await?;
            cache::publish(staging.path(), &root)?;
        }
    }
    Ok(toolvouch_fs::canonicalize(&root).map_err(Fault::at(&root))?)
}

pub(crate) fn read_manifest(folder: &Path) -> Result<Value, LoadError> {
    let path = folder.join("package.json");
    let mut bytes = Vec::new();
    match fs::File::open(&path)
        .and_then(|file| file.take(MANIFEST_BYTES as u64).read_to_end(&mut bytes))
    {
        Ok(_) => parse_manifest(&bytes),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Err(LoadError::Invalid("The package has no package.json".to_owned()))
        }
        Err(error) => Err(Fault::at(&path)(error).into()),
    }
}

pub(crate) fn parse_manifest(bytes: &[u8]) -> Result<Value, LoadError> {
    json::parse(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        .map_err(|error| LoadError::Invalid(format!("Its package.json is not JSON: {error}")))
}
