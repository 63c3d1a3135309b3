//! The workspace's own programs, for the tasks that run them.

use std::env;
use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{cargo, root, run};
use crate::targets::{OLDEST_GLIBC, OLDEST_MACOS, Target};
use crate::tools;

pub fn built(profile: &str, name: &str) -> PathBuf {
    let target = env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    root().join(target).join(profile).join(name)
}

/// The toolvouch in `XTASK_BINARY`, with which nothing is built.
pub fn named() -> Option<PathBuf> {
    std::path::absolute(env::var_os("XTASK_BINARY")?).ok()
}

/// The toolvouch that `bench` has built.
pub fn timed() -> PathBuf {
    named().unwrap_or_else(|| {
        published_folder(Target::host().expect("`bench` has built for it")).join("toolvouch")
    })
}

pub fn debug() -> Result<PathBuf> {
    named().map_or_else(|| build_debug("toolvouch", "toolvouch"), Ok)
}

/// The binary that the packages hold.
pub fn published(target: Target) -> Result<PathBuf> {
    if let Some(named) = named() {
        return Ok(named);
    }
    build_published(target, &["toolvouch"])?;
    Ok(published_folder(target).join(target.program_name()))
}

pub fn build_published(target: Target, packages: &[&str]) -> Result<()> {
    let mut build = cargo();
    match target.os {
        // Zig has the symbols of each version of glibc, for each processor.
        "linux" => {
            tools::install_for_dist()?;
            let inherited = env::var_os("PATH").unwrap_or_default();
            let path = [tools::dist_programs()].into_iter().chain(env::split_paths(&inherited));
            build.env("PATH", env::join_paths(path)?);
            build.args(["zigbuild", "--target", &format!("{}.2.{OLDEST_GLIBC}", target.triple)])
        }
        _ => build.args(["build", "--target", target.triple]),
    };
    build.env("MACOSX_DEPLOYMENT_TARGET", format!("{OLDEST_MACOS}.0"));
    build.args(packages.iter().flat_map(|package| ["--package", package]));
    run(build.args(["--locked", "--profile", "published"]))
}

fn published_folder(target: Target) -> PathBuf {
    built(target.triple, "published")
}

pub fn faulty_mcp() -> Result<PathBuf> {
    match named() {
        Some(_) => Ok(built("debug", "faulty-mcp")),
        None => build_debug("toolvouch-testkit", "faulty-mcp"),
    }
}

fn build_debug(package: &str, name: &str) -> Result<PathBuf> {
    run(cargo().args(["build", "--locked", "--package", package, "--bin", name]))?;
    Ok(built("debug", name))
}
