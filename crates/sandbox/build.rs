//! Bundles the guest's JavaScript with Node, and compiles each bundle to QuickJS bytecode.

use std::error::Error;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use rquickjs::{CatchResultExt, Context, Module, Runtime, WriteOptions, WriteOptionsEndianness};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OLDEST_NODE: u32 = 20;
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
const MODULES: &str = "node_modules";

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
    let (package, bundles) = (out.join("js"), out.join("bundles"));
    require_node(&out)?;
    copy_package(Path::new("js"), &package)?;
    install(&package)?;
    if bundles.exists() {
        fs::remove_dir_all(&bundles)?;
    }
    fs::create_dir(&bundles)?;
    run("node", &["build.mjs", "../bundles"], &package)?;
    fs::write(out.join("bundles.rs"), compile_all(&bundles)?)?;
    Ok(())
}

fn require_node(folder: &Path) -> Result<()> {
    let need = format!("building the sandbox needs Node {OLDEST_NODE} or later, with npm, on the PATH");
    let version = run("node", &["--version"], folder).map_err(|error| format!("{need}: {error}"))?;
    let major = version.trim_start_matches('v').split('.').next().and_then(|major| major.parse().ok());
    if major.unwrap_or(0) < OLDEST_NODE {
        return Err(format!("{need}, and found {}", version.trim()).into());
    }
    Ok(())
}

/// Replaces everything but the installed modules, which are slow to fetch.
fn copy_package(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for stale in entries(to)? {
        if stale.is_dir() { fs::remove_dir_all(stale)? } else { fs::remove_file(stale)? }
    }
    for entry in entries(from)? {
        println!("cargo::rerun-if-changed={}", entry.display());
        let copy = to.join(entry.strip_prefix(from)?);
        if entry.is_dir() {
            copy_package(&entry, &copy)?;
        } else {
            fs::copy(entry, copy)?;
        }
    }
    Ok(())
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| !path.ends_with(MODULES));
    paths.sort();
    Ok(paths)
}

fn install(package: &Path) -> Result<()> {
    let lockfile = fs::read(package.join("package-lock.json"))
        .map_err(|error| format!("cannot read js/package-lock.json: {error}"))?;
    let installed = package.join(MODULES).join(".installed-lockfile");
    if fs::read(&installed).is_ok_and(|installed| installed == lockfile) {
        return Ok(());
    }
    run(NPM, &["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--cache", "../npm-cache"], package)?;
    Ok(fs::write(installed, lockfile)?)
}

#[expect(clippy::disallowed_methods, reason = "a build step, which is waited for")]
fn run(program: &str, args: &[&str], folder: &Path) -> Result<String> {
    let output = Command::new(program)
        .args(args)
        .current_dir(folder)
        .output()
        .map_err(|error| format!("cannot run `{program}`: {error}"))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`{program} {}` failed:\n{stdout}{stderr}", args.join(" ")).into());
    }
    Ok(stdout.into_owned())
}

/// Gives a Rust expression that lists each bundle's name and bytecode.
fn compile_all(bundles: &Path) -> Result<String> {
    let runtime = Runtime::new()?;
    let context = Context::full(&runtime)?;
    let mut table = String::from("&[\n");
    for path in entries(bundles)? {
        let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".js")) else {
            continue;
        };
        fs::write(path.with_extension("bin"), compile(&context, name, fs::read(&path)?)?)?;
        let bytecode = format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/bundles/{name}.bin"))"#);
        writeln!(table, "({name:?}, {bytecode}),")?;
    }
    Ok(table + "]")
}

fn compile(context: &Context, name: &str, source: Vec<u8>) -> Result<Vec<u8>> {
    let endianness = match env::var("CARGO_CFG_TARGET_ENDIAN")?.as_str() {
        "big" => WriteOptionsEndianness::Big,
        _ => WriteOptionsEndianness::Little,
    };
    let options = WriteOptions { endianness, strip_source: true, ..WriteOptions::default() };
    context.with(|ctx| {
        Module::declare(ctx.clone(), format!("toolvouch:{name}"), source)
            .and_then(|module| module.write(options))
            .catch(&ctx)
            .map_err(|error| format!("the bundle {name}.js does not compile: {error}").into())
    })
}
