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
    install_postgres(&folder().join("postgres"))?;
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
        from_conda_forge(&format!("nodejs={wanted}"), target)
            .with_context(|| format!("this needs Node {wanted} on PATH, or micromamba to install it with"))?;
    }
    Ok(installed)
}

/// The system's if it has one. Otherwise Debian's where we may install it, and conda-forge's where we may not.
fn install_postgres(target: &Path) -> Result<()> {
    if target.join("bin/initdb").exists() {
        return Ok(());
    }
    let _ = fs::remove_dir_all(target);
    let is_root = output_of(Command::new("id").arg("-u"))?.trim() == "0";
    if system_postgres().is_none() && is_root && which::which("apt-get").is_ok() {
        run(Command::new("apt-get").args(["update", "-qq"]))?;
        run(Command::new("apt-get")
            .args(["install", "-qq", "--yes", "postgresql"])
            .env("DEBIAN_FRONTEND", "noninteractive"))?;
    }
    let Some(programs) = system_postgres() else {
        return from_conda_forge("postgresql", target)
            .context("this needs PostgreSQL's programs, or micromamba to install them with");
    };
    fs::create_dir_all(target)?;
    Ok(std::os::unix::fs::symlink(programs, target.join("bin"))?)
}

fn system_postgres() -> Option<PathBuf> {
    let debian = fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .flatten()
        .map(|version| version.path().join("bin/initdb"));
    let initdb = debian.filter(|initdb| initdb.exists()).max().or_else(|| which::which("initdb").ok())?;
    Some(initdb.canonicalize().ok()?.parent()?.to_owned())
}

fn from_conda_forge(package: &str, target: &Path) -> Result<()> {
    run(Command::new("micromamba")
        .args(["create", "--quiet", "--yes", "--channel", "conda-forge", package, "--prefix"])
        .arg(target))
}

fn major_version(node: &Path) -> Option<u32> {
    output_of(Command::new(node).arg("--version")).ok()?.strip_prefix('v')?.split('.').next()?.parse().ok()
}
