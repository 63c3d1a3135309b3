//! The tasks of `cargo xtask`.

#![expect(clippy::disallowed_methods, reason = "this program is made of other programs' runs")]

mod accuracy;
mod bench;
mod dist;
mod freeze;
mod licences;
mod programs;
mod shell;
mod soak;
mod tools;

use std::process::Command;

use anyhow::{Result, bail};

use shell::{cargo, output_of, root, run};

const USAGE: &str = "\
usage: cargo xtask TASK

  test       install the test servers, lint everything, and run every test
  bench      time the release build beside its peers; name groups to run only those
  accuracy   measure the error classifier on the messages in xtask/data
  soak       keep a server under a mixed load for 20 minutes, or as many as are named, and look for leaks
  dist       pack the release build into target/dist
  freeze     make this version's database, which later versions must open
  generate   rewrite the generated files
  setup      only install the test servers, into .tools

With XTASK_BINARY set, bench, accuracy, soak, dist and freeze take that toolvouch and build nothing.";

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("test") => test(),
        Some("bench") => bench::run(&std::env::args().skip(2).collect::<Vec<_>>()),
        Some("accuracy") => accuracy::run(),
        Some("soak") => {
            soak::run(std::env::args().nth(2).map_or(Ok(20), |minutes| minutes.parse())?)
        }
        Some("dist") => dist::run(),
        Some("freeze") => freeze::run(),
        Some("generate") => generate(),
        Some("setup") => tools::install(),
        _ => bail!(USAGE),
    }
}

fn test() -> Result<()> {
    tools::install()?;
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["fmt", "--check", "--manifest-path", "fuzz/Cargo.toml"]))?;
    run(cargo().args([
        "clippy",
        "--locked",
        "--workspace",
        "--all-targets",
        "--",
        "--deny",
        "warnings",
    ]))?;
    run(Command::new(tools::node())
        .arg(tools::npm_program("eslint"))
        .args(["--max-warnings", "0", "."])
        .current_dir(root()))?;
    lint_python()?;
    type_check()?;
    run(cargo().args(["test", "--locked", "--workspace", "--exclude", "xtask", "--no-fail-fast"]))?;
    test_console()?;
    dist::pack(&programs::built("debug", "toolvouch"), tempfile::TempDir::new()?.path()).map(drop)
}

fn lint_python() -> Result<()> {
    let ruff = |arguments: &[&str]| {
        run(Command::new(tools::python_program("ruff"))
            .args(arguments)
            .arg("--no-cache")
            .current_dir(root()))
    };
    ruff(&["check"])?;
    ruff(&["format", "--check"])
}

/// In Chromium, against the binary that the other tests have just built.
fn test_console() -> Result<()> {
    run(Command::new(tools::node())
        .args(["node_modules/@playwright/test/cli.js", "test"])
        .current_dir(root().join("console")))
}

fn type_check() -> Result<()> {
    let console = root().join("console");
    run(Command::new("npm")
        .args(["ci", "--ignore-scripts", "--loglevel=error"])
        .current_dir(&console))?;
    run(Command::new("npm").args(["run", "--silent", "check"]).current_dir(&console))?;
    let guest = root().join("crates/sandbox/js");
    run(Command::new("npm")
        .args(["ci", "--ignore-scripts", "--loglevel=error"])
        .current_dir(&guest))?;
    let check = |project| {
        run(Command::new(guest.join("node_modules/.bin/tsc"))
            .args(["--project", project])
            .current_dir(&guest))
    };
    ["tsconfig.json", "tsconfig.editor-types.json"].into_iter().try_for_each(check)?;
    run(Command::new("npm")
        .args(["ci", "--ignore-scripts", "--loglevel=error"])
        .current_dir(root().join("crates/npm/zod3")))?;
    ["crates/npm/runner", "crates/npm/zod3", "crates/browser/page"].into_iter().try_for_each(
        |project| {
            run(Command::new(tools::node())
                .arg(tools::npm_program("tsc"))
                .args(["--project", project])
                .current_dir(root()))
        },
    )
}

fn generate() -> Result<()> {
    for (command, file) in
        [("schema", "schema/toolvouch.schema.json"), ("openapi", "schema/openapi.json")]
    {
        std::fs::write(
            root().join(file),
            output_of(cargo().args(["run", "--quiet", "--", command]))?,
        )?;
    }
    Ok(())
}
