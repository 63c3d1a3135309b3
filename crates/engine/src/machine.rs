//! What this machine gives toolvouch: isolation, and the programs that some checks need. Looking
//! downloads nothing.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::javascript::{JavaScript, cache_folder, weakness_of};

const VERSION_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    pub javascript_isolation: Isolation,
    pub npm_isolation: Isolation,
    pub cache_folder: Option<PathBuf>,
    pub node: Program,
    pub deno: Program,
    pub chromium: Program,
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Isolation {
    Full { name: &'static str },
    Weak { name: &'static str, weakness: &'static str },
    CouldNotRun { message: String },
}

#[derive(Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Program {
    Found { path: PathBuf, version: Option<String> },
    Missing { fix: &'static str },
    Unusable { message: String, fix: &'static str },
}

impl Machine {
    pub async fn examine(javascript: &JavaScript) -> Self {
        let of_packages = toolvouch_npm::available_isolation().map(|isolation| isolation.name());
        Self {
            javascript_isolation: Isolation::of(javascript.sandbox().isolation().await),
            npm_isolation: Isolation::of(of_packages),
            cache_folder: cache_folder(),
            node: node().await,
            deno: deno(javascript).await,
            chromium: chromium(),
        }
    }
}

impl Isolation {
    fn of(found: Result<&'static str, impl ToString>) -> Self {
        match found.map(|name| (name, weakness_of(name))) {
            Ok((name, None)) => Self::Full { name },
            Ok((name, Some((_, weakness)))) => Self::Weak { name, weakness },
            Err(error) => Self::CouldNotRun { message: error.to_string() },
        }
    }
}

async fn node() -> Program {
    const FIX: &str = "Install it from https://nodejs.org, and put it on PATH.";
    let Ok(path) = which::which("node") else { return Program::Missing { fix: FIX } };
    let mut command = toolvouch_process::command(&path);
    // A version manager's launcher needs its variables.
    command.arg("--version").envs(std::env::vars_os());
    match tokio::time::timeout(VERSION_TIMEOUT, toolvouch_process::output(command)).await {
        Ok(Ok(output)) if output.status.success() => {
            let version = String::from_utf8_lossy(&output.stdout);
            Program::Found {
                path,
                version: Some(version.trim().trim_start_matches('v').to_owned()),
            }
        }
        _ => Program::Unusable { message: format!("{} does not run", path.display()), fix: FIX },
    }
}

async fn deno(javascript: &JavaScript) -> Program {
    let Some(npm) = javascript.npm(None) else {
        let message = "It needs a cache folder, and this user has none".to_owned();
        return Program::Unusable { message, fix: "Set `TOOLVOUCH_CACHE` to a folder." };
    };
    match npm.installed_deno().await {
        Ok(Some(deno)) => Program::Found { path: deno.program, version: Some(deno.version) },
        Ok(None) => Program::Missing {
            fix: "toolvouch downloads it from your npm registry when it is first needed. Or install 2.9 or later from https://deno.com.",
        },
        Err(fault) => Program::Unusable { message: fault.to_string(), fix: fault.fix() },
    }
}

/// It is not asked for its version, since on Windows that opens a window.
fn chromium() -> Program {
    const FIX: &str = "Install Chrome or Chromium, or name its program in `TOOLVOUCH_BROWSER`.";
    match toolvouch_browser::find_program() {
        Ok(path) => Program::Found { path, version: None },
        Err(toolvouch_browser::Error::Missing) => Program::Missing { fix: FIX },
        Err(error) => Program::Unusable { message: error.to_string(), fix: FIX },
    }
}
