//! Runs Deno's own installer, which runs no install scripts, with the user's registry settings.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::npmrc::Npmrc;
use crate::deno::{self, Deno};
use crate::{Fault, LoadError, Settings, cache};

const PASSED_ON: [&str; 10] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "ALL_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "DENO_CERT",
];
/// Deno's words for a thing that is not there. Whatever is in neither list is taken for the
/// checker's problem.
const NOT_FOUND: [&str; 5] = [
    "does not exist",
    "Could not find npm package",
    "Could not find dist-tag",
    "Could not find version",
    "Module not found",
];
const INVALID: [&str; 6] = [
    "Invalid version requirement",
    "Failed to parse version",
    "Error in ",
    "could not be parsed",
    "SyntaxError",
    "Requires import access",
];

pub struct Installer<'a> {
    pub settings: &'a Settings,
    pub deno: &'a Deno,
    pub npmrc: Npmrc,
}

impl Installer<'_> {
    /// Makes `folder` a project that has these dependencies.
    pub async fn add(
        &self,
        folder: &Path,
        dependencies: Map<String, Value>,
        flag: &str,
    ) -> Result<(), LoadError> {
        for name in dependencies.keys() {
            // Deno would go to the public registry in place of one that it cannot read.
            self.npmrc.registry(name)?;
        }
        // As a workspace's root, it keeps Deno from looking in the folders above.
        let project = json!({ "private": true, "workspaces": [], "dependencies": dependencies });
        cache::write(&folder.join("package.json"), project.to_string())?;
        self.run(folder, None, &["--node-modules-dir=auto", flag]).await
    }

    /// The settings are written to a home of their own, which is gone before any package runs.
    pub async fn run(
        &self,
        folder: &Path,
        state: Option<&Path>,
        arguments: &[&str],
    ) -> Result<(), LoadError> {
        let staging = cache::staging(&self.settings.cache)?;
        let home = staging.path();
        cache::write(&home.join(".npmrc"), self.npmrc.for_deno())?;
        let mut command = deno::command(&self.deno.program);
        command.args(["install", "--quiet"]).args(arguments).current_dir(folder);
        command.envs(
            PASSED_ON.into_iter().filter_map(|name| Some((name, self.settings.variable(name)?))),
        );
        let proxies =
            [("HTTP_PROXY", "proxy"), ("HTTPS_PROXY", "https-proxy"), ("NO_PROXY", "noproxy")];
        command
            .envs(proxies.into_iter().filter_map(|(name, key)| Some((name, self.npmrc.get(key)?))));
        command.env("HOME", home).env("USERPROFILE", home).env("DENO_DIR", state.unwrap_or(home));
        command.env("DENO_TLS_CA_STORE", "mozilla,system");
        if !self.npmrc.certificates.is_empty() {
            cache::write(&home.join("ca.pem"), &self.npmrc.certificates)?;
            command.env("DENO_CERT", home.join("ca.pem"));
        }
        let output = toolvouch_process::output(command)
            .await
            .map_err(|error| Fault::Start(error.to_string()))?;
        if output.status.success() {
            return Ok(());
        }
        let error_text = without_credentials(&deno::error_message(&output.stderr));
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| error_text.contains(phrase));
        Err(match (says(&NOT_FOUND), says(&INVALID)) {
            (true, _) => LoadError::NotFound(error_text),
            (_, true) => LoadError::Invalid(error_text),
            _ => Fault::Registry(error_text).into(),
        })
    }
}

/// A registry's URL may hold a password.
fn without_credentials(text: &str) -> String {
    let cleaned = |word: &str| {
        let (scheme, rest) = word.split_once("://")?;
        let at = rest.split('/').next()?.rfind('@')?;
        Some(format!("{scheme}://{}", &rest[at + 1..]))
    };
    text.split(' ')
        .map(|word| cleaned(word).unwrap_or_else(|| word.to_owned()))
        .collect::<Vec<_>>()
        .join(" ")
}
