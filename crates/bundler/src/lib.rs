//! Runs an npm package's `build.mjs` for a build script, in a copy under `OUT_DIR`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OLDEST_NODE: [u32; 2] = [20, 19];
const INPUTS_OF_ANY: [&str; 6] =
    [".npmrc", "package.json", "package-lock.json", "tsconfig.json", "build.mjs", "src"];

pub struct Package {
    /// From the folder of the crate that is being built.
    pub folder: &'static str,
    /// What its build reads, besides the manifest, the settings, `build.mjs` and `src`.
    pub more_inputs: &'static [&'static str],
    pub needs_dev_dependencies: bool,
}

/// A build script's `main`. `build` is given `OUT_DIR`.
pub fn main(build: fn(&Path) -> Result<()>) -> ExitCode {
    let out = env::var_os("OUT_DIR").map(PathBuf::from).ok_or("OUT_DIR is not set".into());
    match out.and_then(|out| build(&out)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

impl Package {
    /// Fills `out/bundles`, and gives what the bundler printed.
    pub fn bundle(&self, out: &Path) -> Result<String> {
        require_node(out)?;
        let copied = out.join("package");
        fs::create_dir_all(&copied)?;
        for input in INPUTS_OF_ANY.iter().chain(self.more_inputs) {
            println!("cargo::rerun-if-changed={}/{input}", self.folder);
            copy(&Path::new(self.folder).join(input), &copied.join(input))?;
        }
        self.install(&copied)?;
        make_empty(&out.join("bundles"))?;
        run("node", &["build.mjs", "../bundles"], &copied)
    }

    fn install(&self, copied: &Path) -> Result<()> {
        let lockfile = fs::read(copied.join("package-lock.json"))?;
        let installed = copied.join("node_modules/.installed-lockfile");
        if fs::read(&installed).is_ok_and(|installed| installed == lockfile) {
            return Ok(());
        }
        let dev = if self.needs_dev_dependencies { "--include=dev" } else { "--omit=dev" };
        let args =
            ["ci", dev, "--ignore-scripts", "--no-audit", "--no-fund", "--cache", "../npm-cache"];
        run(if cfg!(windows) { "npm.cmd" } else { "npm" }, &args, copied)?;
        Ok(fs::write(installed, lockfile)?)
    }
}

fn require_node(folder: &Path) -> Result<()> {
    let [major, minor] = OLDEST_NODE;
    let need =
        format!("building toolvouch needs Node {major}.{minor} or later, with npm, on the PATH");
    let version =
        run("node", &["--version"], folder).map_err(|error| format!("{need}: {error}"))?;
    let numbers =
        version.trim_start_matches('v').split('.').map_while(|part| part.parse::<u32>().ok());
    match numbers.lt(OLDEST_NODE) {
        true => Err(format!("{need}, and found {}", version.trim()).into()),
        false => Ok(()),
    }
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if !from.is_dir() {
        fs::copy(from, to).map_err(|error| format!("cannot copy {}: {error}", from.display()))?;
        return Ok(());
    }
    make_empty(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn make_empty(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir(folder)?)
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
