//! The workspace's own programs, for the tasks that run them.

use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{cargo, root, run};

pub fn built(profile: &str, name: &str) -> PathBuf {
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    root().join(target).join(profile).join(name)
}

/// The one in `XTASK_BINARY`, or else the one that this builds. `profile` is `debug` or `release`.
pub fn toolvouch(profile: &str) -> Result<PathBuf> {
    match std::env::var_os("XTASK_BINARY") {
        Some(named) => Ok(std::path::absolute(named)?),
        None => build(profile, "toolvouch", "toolvouch"),
    }
}

pub fn faulty_mcp() -> Result<PathBuf> {
    match std::env::var_os("XTASK_BINARY") {
        Some(_) => Ok(built("debug", "faulty-mcp")),
        None => build("debug", "toolvouch-testkit", "faulty-mcp"),
    }
}

fn build(profile: &str, package: &str, name: &str) -> Result<PathBuf> {
    let release = (profile == "release").then_some("--release");
    run(cargo().args(["build", "--locked", "--package", package, "--bin", name]).args(release))?;
    Ok(built(profile, name))
}
