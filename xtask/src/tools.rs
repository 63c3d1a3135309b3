//! Installs what `tools/` lists into the ignored folder `.tools`, and again only when the lists change.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{output_of, root, run};

/// The conformance suite needs it.
const OLDEST_NODE: u32 = 22;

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
    if !node().exists() {
        install_node(&folder().join("runtime"))?;
    }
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

/// The Node on PATH if it is new enough, and conda-forge's otherwise.
fn install_node(target: &Path) -> Result<()> {
    let major = |node: &PathBuf| {
        output_of(Command::new(node).arg("--version")).ok()?[1..].split('.').next()?.parse::<u32>().ok()
    };
    // What is left of a link whose Node has gone.
    let _ = fs::remove_dir_all(target);
    if let Some(system) = which::which("node").ok().filter(|node| major(node) >= Some(OLDEST_NODE)) {
        fs::create_dir_all(target.join("bin"))?;
        return Ok(std::os::unix::fs::symlink(system, node())?);
    }
    let micromamba = which::which("micromamba").with_context(|| {
        format!("the tests need Node {OLDEST_NODE} or later on PATH, or micromamba to install it with")
    })?;
    let package = format!("nodejs={OLDEST_NODE}");
    run(Command::new(micromamba)
        .args(["create", "--quiet", "--yes", "--channel", "conda-forge", &package, "--prefix"])
        .arg(target))
}
