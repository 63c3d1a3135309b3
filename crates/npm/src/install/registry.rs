//! A package from the user's npm registry.

use std::fs;

use serde_json::{Map, Value};

use super::installation::{Installation, exact_version, once, read_manifest};
use super::installer::Installer;
use crate::spec::Wanted;
use crate::{Fault, LoadError, Manifest, cache};

pub async fn install(
    installer: &Installer<'_>,
    wanted: &Wanted,
) -> Result<Installation, LoadError> {
    let name = &wanted.name;
    let registries = installer.npmrc.registries();
    let version =
        exact_version(installer.settings, &registries, wanted, resolve(installer, wanted)).await?;
    let key = cache::key([&registries, name, &version]);
    let build = |staged: std::path::PathBuf| async move {
        installer.add(&staged, only(name, &version), "--no-lock").await
    };
    let root = once(installer.settings, &key, build).await?;
    let modules = root.join("node_modules");
    let manifest = Manifest::new(name, &read_manifest(&modules.join(name))?);
    Ok(Installation {
        root,
        manifest,
        specifier: name.clone(),
        readable: vec![modules],
        esm_host: None,
    })
}

/// It reads the registry's lists, and downloads no archive.
async fn resolve(
    installer: &Installer<'_>,
    Wanted { name, version }: &Wanted,
) -> Result<String, LoadError> {
    let staging = cache::staging(&installer.settings.cache)?;
    installer.add(staging.path(), only(name, version), "--lockfile-only").await?;
    let lockfile = fs::read(staging.path().join("deno.lock")).ok();
    let lockfile =
        lockfile.and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok()).unwrap_or_default();
    let locked = lockfile["specifiers"].as_object().and_then(|all| all.values().next()?.as_str());
    // The versions of its peers follow an underscore.
    let exact = locked.and_then(|locked| locked.split('_').next()).map(str::to_owned);
    Ok(exact
        .ok_or_else(|| Fault::Registry(format!("Deno gave no version for {name}@{version}")))?)
}

fn only(name: &str, version: &str) -> Map<String, Value> {
    Map::from_iter([(name.to_owned(), version.into())])
}
