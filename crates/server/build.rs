//! Bundles the console with Node, in a copy under `OUT_DIR`.

use std::error::Error;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const INPUTS: [&str; 7] =
    [".npmrc", "package.json", "package-lock.json", "tsconfig.json", "build.mjs", "index.html", "src"];

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let package = out.join("console");
    if package.join("src").exists() {
        fs::remove_dir_all(package.join("src"))?;
    }
    fs::create_dir_all(&package)?;
    for input in INPUTS {
        println!("cargo::rerun-if-changed=../../console/{input}");
        copy(&Path::new("../../console").join(input), &package.join(input))?;
    }
    install(&package)?;
    let mut table = String::from("&[\n");
    for path in run("node", &["build.mjs", "../files"], &package)?.lines() {
        writeln!(table, r#"("/{path}", include_bytes!(concat!(env!("OUT_DIR"), "/files/{path}.gz"))),"#)?;
    }
    Ok(fs::write(out.join("files.rs"), table + "]")?)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        return Ok(fs::copy(from, to).map(drop)?);
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn install(package: &Path) -> Result<()> {
    let lockfile = fs::read(package.join("package-lock.json"))?;
    let installed = package.join("node_modules/.installed-lockfile");
    if fs::read(&installed).is_ok_and(|installed| installed == lockfile) {
        return Ok(());
    }
    let flags =
        ["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--cache", "../npm-cache"];
    run(NPM, &flags, package)?;
    Ok(fs::write(installed, lockfile)?)
}

#[expect(clippy::disallowed_methods, reason = "a build step, which is waited for")]
fn run(program: &str, args: &[&str], folder: &Path) -> Result<String> {
    let need = "building the console needs Node 20.19 or later, with npm, on the PATH";
    let output = Command::new(program)
        .args(args)
        .current_dir(folder)
        .output()
        .map_err(|error| format!("{need}: cannot run `{program}`: {error}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`{program} {}` failed ({need}):\n{stdout}{stderr}", args.join(" ")).into());
    }
    Ok(stdout.into_owned())
}
