//! The command line and the permissions of a Deno process.

use std::ffi::OsString;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use toolvouch_core::limits::MIB;
use toolvouch_net::Proxy;
use toolvouch_process::{self as process, Child, Command};

use crate::{Isolation, Package, deno};

/// What a package may ask about the system. SDKs put these into their `User-Agent`, or size their pools by them.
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

pub struct Plan<'a> {
    pub package: &'a Package,
    pub runner: PathBuf,
    pub state: PathBuf,
    /// The CAs that this machine trusts, as a PEM file.
    pub roots: Option<PathBuf>,
    #[cfg_attr(
        not(target_os = "linux"),
        allow(dead_code, reason = "only Linux limits its CPU time")
    )]
    pub time: Duration,
}

impl Plan<'_> {
    /// Deno itself lets the package reach only the guard's port. `confine` says whether it added Landlock.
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
        Ok(Launched { child, listener, proxy, isolation })
    }

    pub fn command(&self, proxy: &ProxyAddress) -> Command {
        let installation = &self.package.installation;
        let port = proxy.port;
        let heap = self.package.shared.settings.limits.heap_bytes / MIB;
        let mut command = deno::command(&self.package.deno.program);
        command.args([
            "run",
            "--quiet",
            "--no-prompt",
            "--no-config",
            "--no-lock",
            "--cached-only",
        ]);
        command.args(["--node-modules-dir=manual", "--allow-env", SYSTEM_FACTS]);
        command.arg(format!("--v8-flags=--max-old-space-size={heap}"));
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
        match &self.roots {
            Some(roots) if cfg!(target_os = "linux") => command.arg("--cert").arg(roots),
            _ => command.env("DENO_TLS_CA_STORE", "mozilla,system"),
        };
        // Deno reads `.npmrc` in the home folder, which it would find in the list of users.
        command
            .env("HOME", &self.runner)
            .env("DENO_DIR", &self.state)
            .env("DENO_NO_PACKAGE_JSON", "1");
        command.env("DENO_CACHE_DB_MODE", "memory");
        command.arg(self.runner.join("main.mjs")).current_dir(&self.runner);
        command
    }

    pub fn readable(&self) -> impl Iterator<Item = &PathBuf> {
        self.package.installation.readable.iter().chain([&self.runner])
    }
}

/// Relative to the working folder, since Deno splits the flag at each comma, and the cache's path may have one.
pub(crate) fn allow_read(path: &Path, from: &Path) -> OsString {
    let shared =
        path.components().zip(from.components()).take_while(|(left, right)| left == right).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf =
        [Component::CurDir].into_iter().chain(up).chain(path.components().skip(shared)).collect();
    OsString::from_iter(["--allow-read=".as_ref(), relative.as_os_str()])
}
