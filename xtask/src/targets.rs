//! The systems that there are packages for.

use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::output_of;

/// That of Red Hat 8 and Debian 10.
pub const OLDEST_GLIBC: u32 = 28;
pub const OLDEST_MACOS: u32 = 11;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub triple: &'static str,
    /// As Node names them.
    pub os: &'static str,
    pub cpu: &'static str,
    /// The end of a wheel's platform tag.
    pub wheel_cpu: &'static str,
}

#[rustfmt::skip]
pub const ALL: [Target; 5] = [
    Target { triple: "x86_64-unknown-linux-gnu", os: "linux", cpu: "x64", wheel_cpu: "x86_64" },
    Target { triple: "aarch64-unknown-linux-gnu", os: "linux", cpu: "arm64", wheel_cpu: "aarch64" },
    Target { triple: "aarch64-apple-darwin", os: "darwin", cpu: "arm64", wheel_cpu: "arm64" },
    Target { triple: "x86_64-apple-darwin", os: "darwin", cpu: "x64", wheel_cpu: "x86_64" },
    Target { triple: "x86_64-pc-windows-gnu", os: "win32", cpu: "x64", wheel_cpu: "amd64" },
];

impl Target {
    pub fn named(triple: &str) -> Result<Self> {
        let known = ALL.map(|target| target.triple).join(", ");
        let found = ALL.into_iter().find(|target| target.triple == triple);
        found.with_context(|| format!("there is no package for {triple}. The targets are {known}"))
    }

    pub fn host() -> Result<Self> {
        Self::named(output_of(Command::new("rustc").args(["--print", "host-tuple"]))?.trim())
    }

    pub fn is_windows(self) -> bool {
        self.os == "win32"
    }

    pub fn program_name(self) -> &'static str {
        if self.is_windows() { "toolvouch.exe" } else { "toolvouch" }
    }
}
