//! The npm packages: the launcher, and one with the binary for each system.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::contents::{Contents, SUMMARY, Staging, readme};
use crate::repository::{self, VERSION};
use crate::shell::{output_of, root, run};
use crate::targets::{self, Target};
use crate::tools;

fn name_of(target: Target) -> String {
    format!("@toolvouch/{}-{}", target.os, target.cpu)
}

pub fn pack_launcher(folder: &Path) -> Result<PathBuf> {
    tools::install_npm_project(&root().join("packages"))?;
    run(Command::new("node").arg("packages/npm/report-types.mjs").current_dir(root()))?;
    let staging = Staging::new()?;
    run(Command::new(root().join("packages/node_modules/.bin/tsc"))
        .args(["--project", "packages/npm", "--outDir"])
        .arg(staging.path().join("lib"))
        .current_dir(root()))?;
    staging.copy(&root().join("schema/toolvouch.schema.json"), "schema.json")?;
    staging.copy(&root().join("LICENSE"), "LICENSE")?;
    staging.copy_files(&root().join("types"), "types")?;
    staging.write("README.md", readme()?)?;
    let mut manifest: Value =
        fs::read_to_string(root().join("packages/npm/package.json"))?.parse()?;
    manifest["description"] = SUMMARY.into();
    manifest["optionalDependencies"] =
        targets::ALL.into_iter().map(|one| (name_of(one), VERSION)).collect();
    pack(&staging, manifest, folder)
}

pub fn pack_binary(contents: &Contents<'_>, folder: &Path) -> Result<PathBuf> {
    let target = contents.target;
    let staging = Staging::new()?;
    contents.put_in(&staging, ".", ".")?;
    let mut manifest = json!({
        "name": name_of(target),
        "description": format!("The toolvouch binary for {}. Install `toolvouch`, which picks it", target.triple),
        "os": [target.os],
        "cpu": if target.is_windows() { vec!["x64", "arm64"] } else { vec![target.cpu] },
        // Yarn would otherwise keep it in a zip, from which it cannot be run.
        "preferUnplugged": true,
    });
    if target.os == "linux" {
        manifest["libc"] = json!(["glibc"]);
    }
    pack(&staging, manifest, folder)
}

fn pack(staging: &Staging, mut manifest: Value, folder: &Path) -> Result<PathBuf> {
    manifest["version"] = VERSION.into();
    manifest["license"] = env!("CARGO_PKG_LICENSE").into();
    manifest["repository"] =
        json!({ "type": "git", "url": format!("git+{}.git", repository::URL) });
    staging.write("package.json", format!("{manifest:#}\n"))?;
    let mut npm = Command::new("npm");
    npm.args(["pack", "--loglevel=error", "--pack-destination"]).arg(folder);
    Ok(folder.join(output_of(npm.current_dir(staging.path()))?.trim()))
}
