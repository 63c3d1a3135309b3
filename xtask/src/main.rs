//! The tasks of `cargo xtask`.

#![expect(clippy::disallowed_methods, reason = "this program is made of other programs' runs")]
#![cfg_attr(not(feature = "servers"), expect(dead_code, reason = "the other tasks use it"))]

mod accuracy;
#[cfg(feature = "servers")]
mod bench;
mod ci;
mod dist;
#[cfg(feature = "servers")]
mod freeze;
mod licences;
mod programs;
mod repository;
mod shell;
#[cfg(feature = "servers")]
mod soak;
mod survey;
mod targets;
mod tools;

use std::process::Command;

use anyhow::{Result, bail};

use shell::{cargo, output_of, root, run};

const USAGE: &str = "\
usage: cargo xtask TASK

  test       install the test servers, lint everything, and run every test
  bench      time the published build beside its peers; name groups to run only those
  accuracy   measure the error classifier on the messages in xtask/data
  survey     run lint and probe on published servers; name servers to run only those
  soak       keep a server under a mixed load for 20 minutes, or as many as are named, and look for leaks
  dist       build the archive, the npm packages and the wheel into target/dist; --target TRIPLE for another system
  freeze     make this version's database, which later versions must open
  generate   rewrite the generated files
  setup      only install the test servers, into .tools

With XTASK_BINARY set, bench, accuracy, survey, soak, dist and freeze take that toolvouch and build nothing.";

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.first().map(String::as_str) {
        Some("test") => ci::run_all(),
        Some("accuracy") => accuracy::run(),
        Some("survey") => survey::run(&arguments[1..]),
        Some("dist") => dist::run(&arguments[1..]),
        Some("generate") => generate(),
        Some("setup") => tools::install(),
        Some("bench" | "soak" | "freeze") => run_with_servers(&arguments),
        _ => bail!(USAGE),
    }
}

/// These tasks need the test kit, and so half of the workspace. The others should not wait for
/// that.
#[cfg(not(feature = "servers"))]
fn run_with_servers(arguments: &[String]) -> Result<()> {
    run(cargo()
        .args(["run", "--quiet", "--package", "xtask", "--features", "servers", "--"])
        .args(arguments))
}

#[cfg(feature = "servers")]
fn run_with_servers(arguments: &[String]) -> Result<()> {
    match arguments[0].as_str() {
        "bench" => bench::run(&arguments[1..]),
        "soak" => soak::run(arguments.get(1).map_or(Ok(20), |minutes| minutes.parse())?),
        _ => freeze::run(),
    }
}

fn generate() -> Result<()> {
    // The same build as the tests', so that nothing is compiled twice.
    run(cargo().args(["test", "--workspace", "--test", "black_box", "--no-run"]))?;
    for (command, file) in
        [("schema", "schema/toolvouch.schema.json"), ("openapi", "schema/openapi.json")]
    {
        let generated =
            output_of(Command::new(programs::built("debug", "toolvouch")).arg(command))?;
        std::fs::write(root().join(file), generated)?;
    }
    repository::rewrite_mentions()
}
