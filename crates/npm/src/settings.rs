//! The settings that apply to every package.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use toolvouch_core::limits::MIB;

use crate::DenoRelease;

/// It has no `Debug`, since the host's variables hold secrets.
#[derive(Clone)]
pub struct Settings {
    pub cache: PathBuf,
    /// Read for Deno's place, npm's settings, proxies and CAs. No package sees them.
    pub host_env: Vec<(OsString, OsString)>,
    /// The folder whose `.npmrc` overrides the user's.
    pub project: Option<PathBuf>,
    pub limits: Limits,
    /// How long the resolved version of a tag or a range is cached.
    pub resolve_again_after: Duration,
    /// Off, packages run as they do on a system that has no user namespaces.
    pub uses_namespaces: bool,
    /// Where the kernel lacks user namespaces or Landlock, packages are refused instead of being
    /// run without them.
    pub requires_full_isolation: bool,
    /// What is fetched when no Deno is installed.
    pub deno_release: Option<DenoRelease>,
}

#[derive(Clone, Debug)]
pub struct Limits {
    pub install_time: Duration,
    pub describe_time: Duration,
    pub execution_time: Duration,
    pub heap_bytes: usize,
    pub params_bytes: usize,
    pub result_bytes: usize,
    pub console_entries: usize,
    pub console_bytes: usize,
    /// How many packages run at once. Further runs wait, and the wait is not counted as theirs.
    pub running: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            install_time: Duration::from_secs(300),
            describe_time: Duration::from_secs(60),
            execution_time: Duration::from_secs(120),
            heap_bytes: 512 * MIB,
            params_bytes: 4 * MIB,
            result_bytes: 8 * MIB,
            console_entries: 1_000,
            console_bytes: MIB,
            running: 8,
        }
    }
}

impl Settings {
    /// With this process's variables.
    pub fn new(cache: PathBuf) -> Self {
        Self {
            cache: std::path::absolute(&cache).unwrap_or(cache),
            host_env: std::env::vars_os().collect(),
            project: None,
            limits: Limits::default(),
            resolve_again_after: Duration::from_secs(15 * 60),
            uses_namespaces: true,
            requires_full_isolation: false,
            deno_release: DenoRelease::pinned(),
        }
    }

    /// An empty variable counts as unset.
    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        // Windows has `Path`.
        let is_named = |key: &OsStr| key == name || cfg!(windows) && key.eq_ignore_ascii_case(name);
        let found = self.host_env.iter().rfind(|(key, _)| is_named(key));
        found.map(|(_, value)| value.as_os_str()).filter(|value| !value.is_empty())
    }
}
