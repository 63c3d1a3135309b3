//! The command that starts a local server.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use toolvouch_process::{self as process, Child};

/// What to run. It has no `Debug`, since its arguments and variables may hold secrets.
#[derive(Clone)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// The whole environment: nothing is inherited.
    pub env: Vec<(OsString, OsString)>,
    pub cwd: PathBuf,
    /// Whether the processes that leave its group are found, and ended with it.
    pub tracks_descendants: bool,
}

impl Launch {
    pub fn spawn(&self) -> io::Result<Child> {
        let mut command = process::command(&self.program);
        command.args(&self.args).envs(self.env.iter().cloned()).current_dir(&self.cwd);
        if self.tracks_descendants {
            process::spawn_tracked(command)
        } else {
            process::spawn_with_watchdog(command)
        }
    }
}
