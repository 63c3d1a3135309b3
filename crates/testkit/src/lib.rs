//! What the tests share: where their programs are, and servers that end with the test.

#![expect(clippy::disallowed_methods, reason = "each child here has a guard that ends it")]

mod api;
pub mod matrix;
mod postgres;
pub mod site;

use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub use api::{Api, Reply};
pub use postgres::Postgres;

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .expect("this crate is two folders down")
        .to_owned()
}

/// The folders of the workspace's own programs and of the third-party ones, then the system's.
pub fn search_path() -> std::ffi::OsString {
    let test = std::env::current_exe().expect("a test knows its own path");
    let built = test.ancestors().nth(2).expect("tests are built into `deps`").to_owned();
    let installed = ["runtime/bin", "node/node_modules/.bin", "python/bin"]
        .map(|folder| root().join(".tools").join(folder));
    assert!(
        installed.iter().all(|folder| folder.exists()),
        "the test servers are missing: run `cargo xtask setup`"
    );
    assert!(
        built.join("faulty-mcp").exists(),
        "the test kit is not built: run `cargo build -p toolvouch-testkit`"
    );
    let system = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths([built].into_iter().chain(installed).chain(std::env::split_paths(&system)))
        .expect("no folder has a separator")
}

/// The build that npm has installed for this system.
pub fn deno() -> PathBuf {
    let builds = std::fs::read_dir(root().join(".tools/node/node_modules/@deno"))
        .expect("Deno is missing: run `cargo xtask setup`");
    builds
        .flatten()
        .map(|build| build.path().join("deno"))
        .find(|deno| deno.is_file())
        .expect("one build fits this system")
}

/// A program from [`search_path`], with a clean environment. Node servers bind to loopback only.
pub fn program(name: &str) -> Command {
    let mut command = Command::new(name);
    command.env_clear().env("PATH", search_path()).stdin(Stdio::null());
    command
        .envs(std::env::var_os("TOOLVOUCH_BROWSER").map(|browser| ("TOOLVOUCH_BROWSER", browser)));
    command.env("NODE_OPTIONS", format!("--require {:?}", root().join("tools/loopback.cjs")));
    command
}

/// Panics if `condition` does not come true within a time that only a fault would take.
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .and_then(|free| free.local_addr())
        .expect("a port is free")
        .port()
}

/// A server on a loopback port. It is killed when dropped.
pub struct Server {
    process: Child,
    pub port: u16,
}

impl Server {
    /// The faulty server over HTTP, with these switches.
    pub fn faulty(switches: &str) -> Self {
        Self::printing_its_port(
            program("faulty-mcp").arg("--listen").args(switches.split_whitespace()),
        )
    }

    pub fn printing_its_port(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().expect("the server starts");
        let mut line = String::new();
        BufReader::new(process.stdout.take().expect("it is piped"))
            .read_line(&mut line)
            .expect("it prints its port");
        Self { port: line.trim().parse().expect("it prints its port"), process }
    }

    /// A server that must be told its port.
    pub fn on_a_free_port(command_for: impl FnOnce(&str) -> Command) -> Self {
        let port = free_port();
        let process =
            command_for(&port.to_string()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let server = Self { process: process.expect("the server starts"), port };
        wait_until("the server listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
