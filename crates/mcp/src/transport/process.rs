//! A server's process, in a group of its own, so that whatever it starts ends with it.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use tokio::process::{Child, Command};

/// What to run. It has no `Debug`, since its arguments and variables may hold secrets.
#[derive(Clone)]
pub struct Launch {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// The whole environment: nothing is inherited.
    pub env: Vec<(OsString, OsString)>,
    pub cwd: PathBuf,
}

/// Kills the group when dropped, which covers a timeout, Ctrl-C and a panic alike.
pub struct Group {
    leader: Option<rustix::process::Pid>,
    _watchdog: Option<Child>,
}

#[expect(clippy::disallowed_methods, reason = "this is the owner that ends the process group")]
pub fn spawn(launch: &Launch) -> io::Result<(Child, Group)> {
    let mut command = Command::new(&launch.program);
    command
        .args(&launch.args)
        .env_clear()
        .envs(launch.env.iter().cloned())
        .current_dir(&launch.cwd);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command.process_group(0);
    let child = command.spawn()?;
    let id = child.id().map(u32::cast_signed);
    // It fails only if the group is gone already, or the system has no shell.
    let watchdog = id.and_then(|id| spawn_watchdog(id).ok());
    Ok((child, Group { leader: id.and_then(rustix::process::Pid::from_raw), _watchdog: watchdog }))
}

/// Nothing is dropped if we get SIGKILL, but the system closes our end of this shell's input. The shell then
/// kills the group that it is in. A parent-death signal would reach only the leader, and only on Linux.
#[expect(clippy::disallowed_methods, reason = "it joins a group that has an owner")]
fn spawn_watchdog(group: i32) -> io::Result<Child> {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
        .env_clear()
        .current_dir("/");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    command.process_group(group).spawn()
}

impl Group {
    pub fn ask_to_stop(&self) {
        self.signal(rustix::process::Signal::TERM);
    }

    pub fn kill(&self) {
        self.signal(rustix::process::Signal::KILL);
    }

    fn signal(&self, signal: rustix::process::Signal) {
        if let Some(leader) = self.leader {
            // It fails only when the group is empty already.
            let _ = rustix::process::kill_process_group(leader, signal);
        }
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Whether bytes that were written to a child's input are still waiting in the pipe.
pub fn has_unread_input(stdin: &tokio::process::ChildStdin) -> bool {
    rustix::io::ioctl_fionread(stdin).is_ok_and(|bytes| bytes > 0)
}
