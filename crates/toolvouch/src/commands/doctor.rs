//! `toolvouch doctor`.

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use serde::Serialize;
use toolvouch_engine::machine::{Isolation, Machine, Program};

use crate::error::Error;
use crate::{output, server_data, variables};

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    version: &'static str,
    system: String,
    data_folder: Option<PathBuf>,
    #[serde(flatten)]
    machine: Machine,
}

pub async fn run(arguments: &Arguments) -> Result<u8, Error> {
    let report = Report {
        version: env!("CARGO_PKG_VERSION"),
        system: format!("{OS} {ARCH}"),
        data_folder: server_data::local_data().folder,
        machine: Machine::examine(&*variables::javascript()?).await,
    };
    match arguments.json {
        true => output::print_json(&report)?,
        false => output::print_untrusted(&report.text())?,
    }
    // Only some checks need a program, so a missing one is no failure.
    match report.machine.javascript_isolation {
        Isolation::CouldNotRun { .. } => Err(Error::CouldNotRun {
            message: "JavaScript tools and test scripts cannot run here".to_owned(),
            fix: "Check that toolvouch may start processes on this machine.".to_owned(),
        }),
        _ => Ok(0),
    }
}

impl Report {
    fn text(&self) -> String {
        let machine = &self.machine;
        let rows = [
            ("Version", vec![self.version.to_owned()]),
            ("System", vec![self.system.clone()]),
            ("JavaScript isolation", isolation(&machine.javascript_isolation)),
            ("npm isolation", isolation(&machine.npm_isolation)),
            ("Data folder", folder(&self.data_folder, "TOOLVOUCH_DATA")),
            ("Cache folder", folder(&machine.cache_folder, "TOOLVOUCH_CACHE")),
            ("Node", program(&machine.node, "servers that are started with `node` or `npx`")),
            ("Deno", program(&machine.deno, "npm packages, and tools with `runtime: deno`")),
            ("Chromium", program(&machine.chromium, "sign-in forms and apps")),
        ];
        let indent = format!("\n{:22}", "");
        rows.map(|(name, lines)| format!("{name:22}{}\n", lines.join(&indent))).concat()
    }
}

fn isolation(isolation: &Isolation) -> Vec<String> {
    match isolation {
        Isolation::Full { name } => vec![(*name).to_owned()],
        Isolation::Weak { name, weakness } => vec![(*name).to_owned(), format!("weak: {weakness}")],
        Isolation::CouldNotRun { message } => vec![format!("could not be tried: {message}")],
    }
}

fn folder(path: &Option<PathBuf>, variable: &str) -> Vec<String> {
    match path {
        Some(path) => vec![path.display().to_string()],
        None => vec!["none".to_owned(), format!("fix: Set `{variable}` to a folder.")],
    }
}

fn program(program: &Program, users: &str) -> Vec<String> {
    match program {
        Program::Found { path, version: None } => vec![format!("found at {}", path.display())],
        Program::Found { path, version: Some(version) } => {
            vec![format!("found {version} at {}", path.display())]
        }
        Program::Missing { fix } => {
            vec![format!("not found. It is needed only for {users}"), format!("fix: {fix}")]
        }
        Program::Unusable { message, fix } => {
            vec![format!("cannot be used. {message}"), format!("fix: {fix}")]
        }
    }
}
