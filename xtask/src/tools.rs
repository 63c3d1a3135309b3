//! Installs what `tools/` lists into the ignored folder `.tools`, and again only when the lists change.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{output_of, root, run};

/// The conformance suite needs it.
const OLDEST_NODE: u32 = 22;
/// The version that isolated-vm ships a build for.
const ISOLATES_NODE: u32 = 24;

pub fn folder() -> PathBuf {
    root().join(".tools")
}

pub fn node() -> PathBuf {
    folder().join("runtime/bin/node")
}

pub fn npm_program(name: &str) -> PathBuf {
    folder().join("node/node_modules/.bin").join(name)
}

pub fn install() -> Result<()> {
    install_node(&folder().join("runtime"), OLDEST_NODE..=u32::MAX)?;
    install_once("node", "package-lock.json", |target| {
        for file in ["package.json", "package-lock.json"] {
            fs::copy(root().join("tools").join(file), target.join(file))?;
        }
        run(Command::new("npm").args(["ci", "--ignore-scripts", "--loglevel=error"]).current_dir(target))
    })?;
    install_once("python", "requirements.txt", |target| {
        run(Command::new("python3").args(["-m", "venv"]).arg(target))?;
        run(Command::new(target.join("bin/pip"))
            .args(["install", "--quiet", "-r"])
            .arg(root().join("tools/requirements.txt")))
    })
}

fn install_once(name: &str, list: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let target = folder().join(name);
    let (wanted, stamp) = (fs::read(root().join("tools").join(list))?, target.join("installed-from"));
    if fs::read(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    fs::create_dir_all(&target)?;
    install(&target)?;
    Ok(fs::write(stamp, wanted)?)
}

pub fn node_for_isolates() -> Result<PathBuf> {
    install_node(&folder().join("isolates-runtime"), ISOLATES_NODE..=ISOLATES_NODE)
}

/// The Node on PATH if its version fits, and conda-forge's otherwise.
fn install_node(target: &Path, versions: RangeInclusive<u32>) -> Result<PathBuf> {
    let (installed, wanted) = (target.join("bin/node"), versions.start());
    let fits = |node: &PathBuf| major_version(node).is_some_and(|major| versions.contains(&major));
    if fits(&installed) {
        return Ok(installed);
    }
    // A link to a Node that has gone or changed may be here.
    let _ = fs::remove_dir_all(target);
    if let Some(system) = which::which("node").ok().filter(fits) {
        fs::create_dir_all(target.join("bin"))?;
        std::os::unix::fs::symlink(system, &installed)?;
    } else {
        let micromamba = which::which("micromamba")
            .with_context(|| format!("this needs Node {wanted} on PATH, or micromamba to install it with"))?;
        let package = format!("nodejs={wanted}");
        run(Command::new(micromamba)
            .args(["create", "--quiet", "--yes", "--channel", "conda-forge", &package, "--prefix"])
            .arg(target))?;
    }
    Ok(installed)
}

fn major_version(node: &Path) -> Option<u32> {
    output_of(Command::new(node).arg("--version")).ok()?.strip_prefix('v')?.split('.').next()?.parse().ok()
}
