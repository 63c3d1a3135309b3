//! Everything that CI runs, with the time that each stage takes.

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use tempfile::TempDir;

use crate::shell::{cargo, root, run};
use crate::targets::Target;
use crate::{dist, programs, repository, tools};

type Stage = (&'static str, fn() -> Result<()>);

const WORKFLOWS: [&str; 2] = [".github/workflows/release.yml", "examples/github/toolvouch.yml"];
/// Those that are type-checked with their own packages.
const NPM_PROJECTS: [&str; 4] =
    ["console", "crates/sandbox/js", "crates/npm/zod3", "crates/browser/app-host"];

pub fn run_all() -> Result<()> {
    let stages: [Stage; 5] = [
        ("Installing, rustfmt, and building with clippy", install_and_build),
        ("ESLint, Ruff, tsc, mypy and actionlint", lint_the_rest),
        ("Rust tests", test_rust),
        ("Console tests", test_console),
        ("The packages", test_packages),
    ];
    let mut times = String::new();
    for (name, stage) in stages {
        let started = Instant::now();
        stage()?;
        times += &format!("{:>5} s  {name}\n", started.elapsed().as_secs());
    }
    eprint!("\n{times}");
    Ok(())
}

/// Clippy compiles the workspace's own crates, so that nothing is compiled a second time for it.
fn cargo_with_clippy(subcommand: &str) -> Command {
    let mut cargo = cargo();
    cargo.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "--deny=warnings");
    cargo.env("CARGO_INCREMENTAL", "0");
    cargo.args([subcommand, "--locked", "--workspace", "--all-features"]);
    cargo
}

/// Installing mostly waits for downloads, so it runs beside the compiler.
fn install_and_build() -> Result<()> {
    std::thread::scope(|scope| {
        let installing = scope.spawn(|| {
            tools::install()?;
            NPM_PROJECTS.iter().try_for_each(|name| tools::install_npm_project(&root().join(name)))
        });
        run(cargo().args(["fmt", "--all", "--check"]))?;
        run(cargo().args(["fmt", "--check", "--manifest-path", "fuzz/Cargo.toml"]))?;
        run(cargo_with_clippy("build").args(["--lib", "--bins", "--tests"]))?;
        installing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Each of these uses one processor.
fn lint_the_rest() -> Result<()> {
    std::thread::scope(|scope| {
        let typing = scope.spawn(check_typescript);
        repository::check_mentions()?;
        run(node_program("eslint").args(["--max-warnings", "0", "."]))?;
        lint_python()?;
        run(Command::new(tools::actionlint()?).args(WORKFLOWS).current_dir(root()))?;
        typing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn node_program(name: &str) -> Command {
    let mut command = Command::new(tools::node());
    command.arg(tools::npm_program(name)).current_dir(root());
    command
}

fn lint_python() -> Result<()> {
    let with = |program, arguments: &[&str]| {
        run(Command::new(tools::python_program(program)).args(arguments).current_dir(root()))
    };
    with("ruff", &["check", "--no-cache"])?;
    with("ruff", &["format", "--check", "--no-cache"])?;
    with("mypy", &["--strict", "--cache-dir=target/mypy", "packages/python"])
}

/// The console is checked with its tests, and the npm package when it is built.
fn check_typescript() -> Result<()> {
    let guest = root().join("crates/sandbox/js");
    for project in ["tsconfig.json", "tsconfig.editor-types.json"] {
        run(Command::new(guest.join("node_modules/.bin/tsc"))
            .args(["--project", project])
            .current_dir(&guest))?;
    }
    ["crates/npm/zod3", "crates/browser/app-host", "crates/npm/runner", "crates/browser/page"]
        .into_iter()
        .try_for_each(|project| run(node_program("tsc").args(["--project", project])))
}

/// Many tests wait for a timeout or for a server, so there are more threads than processors.
fn test_rust() -> Result<()> {
    let threads = 2 * std::thread::available_parallelism()?.get();
    run(cargo_with_clippy("test")
        .args(["--tests", "--no-fail-fast", "--"])
        .arg(format!("--test-threads={threads}")))
}

/// In Chromium, against the binary that the other tests have just built.
fn test_console() -> Result<()> {
    // Not earlier: it writes a source file, and the binary would be built again.
    run(Command::new("npm")
        .args(["run", "--silent", "check"])
        .current_dir(root().join("console")))?;
    run(Command::new(tools::node())
        .args(["node_modules/@playwright/test/cli.js", "test"])
        .current_dir(root().join("console")))
}

/// Packs that binary too, and installs each package as a user would.
fn test_packages() -> Result<()> {
    let folder = TempDir::new()?;
    let binary = folder.path().join("toolvouch");
    // Its symbols would be most of what is compressed.
    run(Command::new("strip").arg("-o").arg(&binary).arg(programs::built("debug", "toolvouch")))?;
    dist::pack(&binary, Target::host()?, folder.path())?;
    run(Command::new(tools::node())
        .args(["--test", "--test-concurrency=2", "packages/trial/*.test.mjs"])
        .env("TOOLVOUCH_DIST", folder.path())
        .env("TOOLVOUCH_PYTHON", tools::python_program("python"))
        .current_dir(root()))
}
