//! The command line and the permissions of a Deno process.

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use toolvouch_core::limits::MIB;
use toolvouch_net::Proxy;
use toolvouch_process::{self as process, Child, Command};

use crate::Isolation;
use crate::deno::{self, Deno};
use crate::install::Installation;
use crate::package::Shared;

/// What a package may ask about the system. SDKs put these into their `User-Agent`, or size their
/// pools by them.
const SYSTEM_FACTS: &str = "--allow-sys=hostname,osRelease,cpus,systemMemoryInfo,homedir,uid,gid";
pub(crate) const SYSTEM_ROOTS: [&str; 3] =
    ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

pub struct Launched {
    pub child: Child,
    /// Where the package's requests arrive.
    pub listener: TcpListener,
    pub proxy: ProxyAddress,
    pub isolation: Isolation,
}

/// The guard's place on loopback, as the package sees it.
pub struct ProxyAddress {
    pub port: u16,
    /// Only without a namespace, where other programs can reach the port too.
    pub token: Option<String>,
}

impl ProxyAddress {
    pub fn credentials(&self) -> Option<String> {
        self.token.as_ref().map(|token| format!("{}:{token}", Proxy::USER))
    }
}

pub struct Script<'a> {
    /// One ES module with no imports.
    pub source: &'a str,
    pub argument: &'a str,
    pub v8_flags: &'a [&'a str],
    pub heap_bytes: usize,
    /// It sets the limit on CPU time. The caller keeps the deadline.
    pub time: Duration,
}

/// What the process runs, which decides its permissions.
pub enum Program<'a> {
    Package {
        installation: &'a Installation,
        /// The CAs that this machine trusts, as a PEM file.
        roots: Option<PathBuf>,
    },
    Script(&'a Script<'a>),
}

pub struct Plan<'a> {
    pub shared: &'a Shared,
    pub deno: &'a Deno,
    pub program: Program<'a>,
    /// The folder that holds `main.mjs`.
    pub runner: PathBuf,
    pub state: PathBuf,
    pub heap_bytes: usize,
    #[cfg_attr(target_os = "macos", expect(dead_code, reason = "macOS has no such limits"))]
    pub time: Duration,
}

impl Plan<'_> {
    /// Deno itself lets the package reach only the guard's port. `confine` says whether it added
    /// Landlock.
    pub fn on_shared_network(
        &self,
        confine: impl FnOnce(&mut Command, u16) -> io::Result<bool>,
    ) -> io::Result<Launched> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let token = Some(uuid::Uuid::new_v4().simple().to_string());
        let proxy = ProxyAddress { port: listener.local_addr()?.port(), token };
        let mut command = self.command(&proxy);
        let isolation =
            Isolation { namespaces: false, landlock: confine(&mut command, proxy.port)? };
        let child = process::spawn(command)?;
        // The second process is the console host that the system may add.
        #[cfg(windows)]
        child.limit(process::JobLimits {
            memory_bytes: self.memory_bytes(),
            cpu_seconds: self.cpu_seconds(),
            processes: 2,
        })?;
        Ok(Launched { child, listener, proxy, isolation })
    }

    /// V8 bounds its heap. This bounds buffers, WebAssembly and workers too.
    #[cfg(not(target_os = "macos"))]
    pub fn memory_bytes(&self) -> u64 {
        /// What Deno maps before it runs any code, with room to spare.
        const RUNTIME_BYTES: u64 = 768 * MIB as u64;
        (self.heap_bytes as u64).saturating_mul(2).saturating_add(RUNTIME_BYTES)
    }

    /// Room for V8's helper threads, and none for a package that keeps every core busy.
    #[cfg(not(target_os = "macos"))]
    pub fn cpu_seconds(&self) -> u64 {
        self.time.as_secs().saturating_mul(4).saturating_add(10)
    }

    pub fn command(&self, proxy: &ProxyAddress) -> Command {
        let mut command = deno::command(&self.deno.program);
        command.args([
            "run",
            "--quiet",
            "--no-prompt",
            "--no-config",
            "--no-lock",
            "--cached-only",
        ]);
        command.arg("--node-modules-dir=manual");
        // Deno reads `.npmrc` in the home folder, which it would find in the list of users.
        command.env(if cfg!(windows) { "USERPROFILE" } else { "HOME" }, &self.runner);
        command.env("DENO_DIR", &self.state);
        command.env("DENO_NO_PACKAGE_JSON", "1").env("DENO_CACHE_DB_MODE", "memory");
        command.current_dir(&self.runner);
        let v8_flags = format!("--v8-flags=--max-old-space-size={}", self.heap_bytes / MIB);
        let main = self.runner.join("main.mjs");
        match &self.program {
            Program::Package { installation, .. } => {
                self.permit_package(&mut command, installation, proxy);
                command.arg(v8_flags).arg(main);
            }
            Program::Script(script) => {
                let v8_flags = [&[v8_flags.as_str()], script.v8_flags].concat().join(",");
                command.args(["--no-remote", "--no-npm", &v8_flags]).arg(main).arg(script.argument);
                // The same defaults on every machine.
                command.env("TZ", "UTC").env("LANG", "en_US.UTF-8");
            }
        }
        command
    }

    fn permit_package(
        &self,
        command: &mut Command,
        installation: &Installation,
        proxy: &ProxyAddress,
    ) {
        let port = proxy.port;
        command.args(["--allow-env", SYSTEM_FACTS]);
        command.arg(match &installation.esm_host {
            Some(host) => format!("--allow-import={host}"),
            None => "--no-remote".to_owned(),
        });
        command.args(self.readable().map(|path| allow_read(path, &self.runner)));
        match proxy.credentials() {
            Some(_) => {
                command.arg(format!("--allow-net=127.0.0.1:{port}")).env("NO_PROXY", "127.0.0.1")
            }
            None => command.arg("--allow-net"),
        };
        let credentials =
            proxy.credentials().map(|credentials| credentials + "@").unwrap_or_default();
        command.envs(
            ["HTTP_PROXY", "HTTPS_PROXY"]
                .map(|name| (name, format!("http://{credentials}127.0.0.1:{port}"))),
        );
        match self.roots() {
            Some(roots) if cfg!(target_os = "linux") => command.arg("--cert").arg(roots),
            _ => command.env("DENO_TLS_CA_STORE", "mozilla,system"),
        };
    }

    pub fn readable(&self) -> impl Iterator<Item = &PathBuf> {
        let installed = match &self.program {
            Program::Package { installation, .. } => &installation.readable[..],
            Program::Script(_) => &[],
        };
        installed.iter().chain([&self.runner])
    }

    pub fn roots(&self) -> Option<&Path> {
        match &self.program {
            Program::Package { roots, .. } => roots.as_deref(),
            Program::Script(_) => None,
        }
    }
}

/// Relative to the working folder, since Deno splits the flag at each comma, and the cache's path
/// may have one.
pub(crate) fn allow_read(path: &Path, from: &Path) -> OsString {
    let shared =
        path.components().zip(from.components()).take_while(|(left, right)| left == right).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf =
        [Component::CurDir].into_iter().chain(up).chain(path.components().skip(shared)).collect();
    OsString::from_iter(["--allow-read=".as_ref(), relative.as_os_str()])
}
