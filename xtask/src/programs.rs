//! The workspace's own programs, for the tasks that run them.

use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{cargo, root, run};

pub fn built(profile: &str, name: &str) -> PathBuf {
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    root().join(target).join(profile).join(name)
}

/// The toolvouch in `XTASK_BINARY`, with which nothing is built.
pub fn named() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os("XTASK_BINARY")?).ok()
}

/// The toolvouch that `bench` has built.
pub fn timed() -> PathBuf {
    named().unwrap_or_else(|| built("release", "toolvouch"))
}

/// `profile` is `debug` or `release`.
pub fn toolvouch(profile: &str) -> Result<PathBuf> {
    named().map_or_else(|| build(profile, "toolvouch", "toolvouch"), Ok)
}

pub fn faulty_mcp() -> Result<PathBuf> {
    match named() {
        Some(_) => Ok(built("debug", "faulty-mcp")),
        None => build("debug", "toolvouch-testkit", "faulty-mcp"),
    }
}

fn build(profile: &str, package: &str, name: &str) -> Result<PathBuf> {
    let release = (profile == "release").then_some("--release");
    run(cargo().args(["build", "--locked", "--package", package, "--bin", name]).args(release))?;
    Ok(built(profile, name))
}
