//! A package from an esm.sh-style host. Its modules are fetched now, so that a run needs the host
//! no more.

use std::path::PathBuf;

use serde_json::Value;
use url::Url;

use super::http::get;
use super::installation::{
    Installation, MANIFEST_BYTES, exact_version, once, parse_manifest, read_manifest, state_folder,
};
use super::installer::Installer;
use crate::spec::Wanted;
use crate::{Fault, LoadError, Manifest, cache};

pub async fn install(
    installer: &Installer<'_>,
    wanted: &Wanted,
    host: &Url,
) -> Result<Installation, LoadError> {
    let name = &wanted.name;
    let resolve = async {
        let json = fetch_manifest(installer, host, name, &wanted.version).await?;
        Ok(Manifest::new(name, &json).version)
    };
    let version = &exact_version(installer.settings, host.as_str(), wanted, resolve).await?;
    let specifier = &format!("{host}{name}@{version}");
    let authority = format!(
        "{}:{}",
        host.host_str().unwrap_or_default(),
        host.port_or_known_default().unwrap_or(443)
    );
    let permission = format!("--allow-import={authority}");
    let build = |staged: PathBuf| async move {
        let json = fetch_manifest(installer, host, name, version).await?;
        cache::write(&staged.join("package.json"), json.to_string())?;
        cache::write(&staged.join("entry.mjs"), imports(specifier, &Manifest::new(name, &json)))?;
        let flags =
            ["--no-config", "--no-lock", "--no-npm", &permission, "--entrypoint", "entry.mjs"];
        installer.run(&staged, Some(&state_folder(&staged)), &flags).await
    };
    let root = once(installer.settings, &cache::key([specifier]), build).await?;
    let manifest = Manifest::new(name, &read_manifest(&root)?);
    Ok(Installation {
        root,
        manifest,
        specifier: specifier.clone(),
        readable: Vec::new(),
        esm_host: Some(authority),
    })
}

async fn fetch_manifest(
    installer: &Installer<'_>,
    host: &Url,
    name: &str,
    version: &str,
) -> Result<Value, LoadError> {
    let url = host
        .join(&format!("./{name}@{version}/package.json"))
        .map_err(|error| Fault::Registry(error.to_string()))?;
    let bytes = get(&installer.npmrc, url, MANIFEST_BYTES).await?;
    let whole = parse_manifest(
        &bytes.ok_or_else(|| LoadError::NotFound(format!("{host} has no {name}@{version}")))?,
    )?;
    // Deno would act on the rest, such as `dependencies` and `workspaces`.
    Ok(["version", "description", "exports", "tpmjs"]
        .into_iter()
        .map(|key| (key, whole[key].clone()))
        .collect())
}

/// Deno fetches a dynamic import too, but does not fail without it, and a subpath may well be
/// missing.
fn imports(specifier: &str, manifest: &Manifest) -> String {
    let line = |subpath: &String| match subpath.as_str() {
        "" => format!("import {};\n", Value::from(specifier)),
        _ => format!("import({});\n", Value::from(format!("{specifier}/{subpath}"))),
    };
    manifest.subpaths.iter().map(line).collect()
}
