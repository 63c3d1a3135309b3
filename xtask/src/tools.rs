//! Installs what `tools/` lists into the ignored folder `.tools`, and again only when the lists
//! change.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::shell::{output_of, root, run};

/// The conformance suite needs it.
const OLDEST_NODE: u32 = 22;
/// The version that isolated-vm ships a build for.
const ISOLATES_NODE: u32 = 24;
const BROWSERS: [&str; 4] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

pub fn folder() -> PathBuf {
    root().join(".tools")
}

pub fn node() -> PathBuf {
    folder().join("runtime/bin/node")
}

pub fn npm_program(name: &str) -> PathBuf {
    folder().join("node/node_modules/.bin").join(name)
}

pub fn python_program(name: &str) -> PathBuf {
    folder().join("python/bin").join(name)
}

pub fn install() -> Result<()> {
    install_node(&folder().join("runtime"), OLDEST_NODE..=u32::MAX)?;
    install_postgres(&folder().join("postgres"))?;
    install_browser()?;
    install_once("node", "package-lock.json", |target| {
        for file in ["package.json", "package-lock.json"] {
            fs::copy(root().join("tools").join(file), target.join(file))?;
        }
        install_npm_project(target)
    })?;
    install_python("python", "requirements.txt")?;
    install_python("python-mcp1", "requirements-mcp1.txt")?;
    install_python("synapse", "requirements-synapse.txt")?;
    install_for_dist()
}

pub fn dist_programs() -> PathBuf {
    folder().join("dist/bin")
}

pub fn install_for_dist() -> Result<()> {
    install_python("dist", "requirements-dist.txt")
}

/// Into the project's own `node_modules`, unless that is newer than its lockfile.
pub fn install_npm_project(project: &Path) -> Result<()> {
    let changed = |file| fs::metadata(project.join(file)).and_then(|file| file.modified()).ok();
    if changed("node_modules/.package-lock.json") >= changed("package-lock.json") {
        return Ok(());
    }
    let quiet = ["--no-audit", "--no-fund", "--loglevel=error"];
    run(Command::new("npm")
        .args(["ci", "--ignore-scripts", "--prefer-offline"])
        .args(quiet)
        .current_dir(project))
}

/// The one on PATH, and conda-forge's otherwise.
pub fn actionlint() -> Result<PathBuf> {
    let own = folder().join("actionlint/bin/actionlint");
    if let Ok(found) = which::which("actionlint").or_else(|_| which::which(&own)) {
        return Ok(found);
    }
    from_conda_forge("actionlint", &folder().join("actionlint"))
        .context("this needs actionlint on PATH, or micromamba to install it with")?;
    Ok(own)
}

/// Gives the folder with `uv`, and with the Python that writes the sample data.
pub fn install_for_survey() -> Result<PathBuf> {
    install_node(&folder().join("runtime"), OLDEST_NODE..=u32::MAX)?;
    install_python("survey/python", "requirements-survey.txt")?;
    Ok(folder().join("survey/python/bin"))
}

fn install_python(name: &str, list: &str) -> Result<()> {
    install_once(name, list, |target| {
        run(Command::new("python3").args(["-m", "venv"]).arg(target))?;
        run(Command::new(target.join("bin/pip"))
            .args(["install", "--quiet", "-r"])
            .arg(root().join("tools").join(list)))
    })
}

/// The tests find it as a user's toolvouch does, so it goes on PATH and not into `.tools`.
fn install_browser() -> Result<()> {
    let is_there = BROWSERS.iter().any(|name| which::which(name).is_ok());
    if is_there || std::env::var_os("TOOLVOUCH_BROWSER").is_some() || from_debian("chromium")? {
        return Ok(());
    }
    bail!("this needs Chromium or Chrome on PATH, or its program in TOOLVOUCH_BROWSER")
}

fn install_once(name: &str, list: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let target = folder().join(name);
    let wanted = fs::read(root().join("tools").join(list))?;
    let stamp = target.join("installed-from");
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
    let installed = target.join("bin/node");
    let wanted = versions.start();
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
        from_conda_forge(&format!("nodejs={wanted}"), target).with_context(|| {
            format!("this needs Node {wanted} on PATH, or micromamba to install it with")
        })?;
    }
    Ok(installed)
}

/// The system's if it has one. Otherwise Debian's where we may install it, and conda-forge's where
/// we may not.
fn install_postgres(target: &Path) -> Result<()> {
    if target.join("bin/initdb").exists() {
        return Ok(());
    }
    let _ = fs::remove_dir_all(target);
    if system_postgres().is_none() {
        from_debian("postgresql")?;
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
    let initdb =
        debian.filter(|initdb| initdb.exists()).max().or_else(|| which::which("initdb").ok())?;
    Some(initdb.canonicalize().ok()?.parent()?.to_owned())
}

/// Does nothing, and says so, where we may not install packages.
fn from_debian(package: &str) -> Result<bool> {
    let is_root = output_of(Command::new("id").arg("-u"))?.trim() == "0";
    if !is_root || which::which("apt-get").is_err() {
        return Ok(false);
    }
    run(Command::new("apt-get").args(["update", "-qq"]))?;
    run(Command::new("apt-get")
        .args(["install", "-qq", "--yes", package])
        .env("DEBIAN_FRONTEND", "noninteractive"))?;
    Ok(true)
}

fn from_conda_forge(package: &str, target: &Path) -> Result<()> {
    run(Command::new("micromamba")
        .args(["create", "--quiet", "--yes", "--channel", "conda-forge", package, "--prefix"])
        .arg(target))
}

fn major_version(node: &Path) -> Option<u32> {
    output_of(Command::new(node).arg("--version"))
        .ok()?
        .strip_prefix('v')?
        .split('.')
        .next()?
        .parse()
        .ok()
}
