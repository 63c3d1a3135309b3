//! A throwaway PostgreSQL, on loopback.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;

use crate::{free_port, root, wait_until};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;

pub struct Postgres {
    process: Child,
    port: u16,
    folder: TempDir,
}

fn program(name: &str, folder: &TempDir) -> Command {
    let programs: PathBuf = root()
        .join(".tools/postgres/bin")
        .canonicalize()
        .expect("PostgreSQL is missing: run `cargo xtask setup`");
    let mut command = Command::new(programs.join(name));
    command.env_clear().current_dir(folder).stdin(Stdio::null());
    if geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn launch(port: u16, folder: &TempDir) -> Child {
    let mut server = program("postgres", folder);
    server
        .args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-F", "-p", &port.to_string()])
        .stderr(Stdio::null());
    server.spawn().expect("postgres starts")
}

impl Postgres {
    pub fn start() -> Self {
        let folder = TempDir::new().expect("there is a temporary folder");
        let port = free_port();
        if geteuid().is_root() {
            std::os::unix::fs::chown(&folder, Some(NOBODY), Some(NOBODY))
                .expect("root may give a folder away");
        }
        let made = program("initdb", &folder)
            .args(["-D", "data", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-sync"])
            .output()
            .expect("initdb runs");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
        let postgres = Self { process: launch(port, &folder), port, folder };
        postgres.wait_until_ready();
        postgres
    }

    /// It stops as in a crash, and recovers from its journal.
    pub fn restart(&mut self) {
        self.stop();
        self.process = launch(self.port, &self.folder);
        self.wait_until_ready();
    }

    /// Unlike a kill, this also ends its children and frees its shared memory.
    fn stop(&mut self) {
        let _ = kill_process(Pid::from_child(&self.process), Signal::QUIT)
            .map(|()| self.process.wait());
    }

    fn wait_until_ready(&self) {
        wait_until("PostgreSQL answers", || {
            self.client("pg_isready").output().is_ok_and(|ready| ready.status.success())
        });
    }

    pub fn url(&self) -> String {
        format!("postgres://tests@127.0.0.1:{}/postgres", self.port)
    }

    fn client(&self, name: &str) -> Command {
        let mut command = program(name, &self.folder);
        command.args(["-d", &self.url()]);
        command
    }

    pub fn execute(&self, sql: &str) {
        let ran = self
            .client("psql")
            .args(["-v", "ON_ERROR_STOP=1", "-c", sql])
            .output()
            .expect("psql runs");
        assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    }

    /// All that it holds, as text. Its files would hide long values, which are compressed.
    pub fn dump(&self) -> Vec<u8> {
        let dumped = self.client("pg_dump").output().expect("pg_dump runs");
        assert!(dumped.status.success(), "{}", String::from_utf8_lossy(&dumped.stderr));
        dumped.stdout
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}
