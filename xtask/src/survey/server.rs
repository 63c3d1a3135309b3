//! Installs one published server, and runs toolvouch on it with no network.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;

use crate::shell::{output_of, run};
use crate::tools;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Server {
    pub name: String,
    pub language: String,
    /// `npm:NAME@VERSION`, or `pypi:` and requirements with spaces between them.
    package: String,
    /// `{data}` is the sample data, and `{package}` is where the server is installed.
    command: String,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

impl Server {
    fn folder(&self) -> PathBuf {
        tools::folder().join("survey/servers").join(&self.name)
    }

    /// Runs no install script, and builds nothing from source.
    pub fn install(&self, uv: &Path) -> Result<()> {
        let folder = self.folder();
        let stamp = folder.join("installed-from");
        if fs::read_to_string(&stamp).is_ok_and(|installed| installed == self.package) {
            return Ok(());
        }
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder)?;
        match self.package.split_once(':') {
            Some(("npm", package)) => run(Command::new("npm")
                .args(["install", "--ignore-scripts", "--no-audit", "--loglevel=error"])
                .args(["--prefix", ".", package])
                .stdout(std::io::stderr())
                .current_dir(&folder))?,
            Some(("pypi", requirements)) => {
                run(Command::new(uv).args(["venv", "--quiet"]).arg(&folder))?;
                run(Command::new(uv)
                    .args(["pip", "install", "--quiet", "--only-binary", ":all:", "--python"])
                    .arg(&folder)
                    .args(requirements.split(' ')))?;
            }
            _ => bail!("`{}` names no registry", self.package),
        }
        // An install script would have done this.
        if let Some(program) = self.command.strip_prefix("{package}/") {
            run(Command::new("chmod").arg("+x").arg(folder.join(program)))?;
        }
        Ok(fs::write(stamp, &self.package)?)
    }

    /// The JSON output of a command, run in a new copy of `sample` with an empty home folder.
    pub fn report(&self, toolvouch: &Path, command: &str, sample: &Path) -> Result<Value> {
        let scratch = tempfile::Builder::new().prefix("survey").tempdir()?;
        let data = scratch.path().join("data");
        let home = scratch.path().join("home");
        fs::create_dir(&home)?;
        output_of(Command::new("cp").arg("-R").args([sample, &data]))?;
        let folder = self.folder();
        let fill = |text: &str| {
            text.replace("{data}", &data.to_string_lossy())
                .replace("{package}", &folder.to_string_lossy())
        };
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let programs = [
            folder.join("node_modules/.bin"),
            folder.join("bin"),
            tools::folder().join("runtime/bin"),
        ];
        let path = programs.into_iter().chain(std::env::split_paths(&inherited));

        // A network namespace of its own, so that no server can contact any host.
        let mut offline = Command::new("unshare");
        offline.args(["--net", "--map-root-user"]).arg(toolvouch);
        offline.args([command, "--json", "--connect-timeout", "120s"]);
        for (name, value) in &self.env {
            offline.arg("--env").arg(format!("{name}={}", fill(value)));
        }
        let output = offline
            .arg("--")
            .args(self.command.split(' ').map(fill))
            .env_clear()
            .env("PATH", std::env::join_paths(path)?)
            .env("HOME", home)
            .current_dir(&data)
            .output()
            .context("this needs Linux's `unshare`")?;
        serde_json::from_slice(&output.stdout).with_context(|| {
            let stderr = String::from_utf8_lossy(&output.stderr);
            format!("`{command}` printed no report for {}: {stderr}", self.name)
        })
    }
}
