//! Process groups and signals, on Linux and macOS.

mod descendants;
mod process;
#[cfg_attr(target_os = "macos", path = "libproc.rs")]
#[cfg_attr(not(target_os = "macos"), path = "procfs.rs")]
mod process_table;

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop, ProcessGroup};
use tokio::process::{ChildStdin, Command};

pub use descendants::{Descendants, Tag};

#[expect(clippy::disallowed_methods, reason = "this crate is the one that starts processes")]
pub fn command(program: &OsStr) -> std::process::Command {
    let mut command = std::process::Command::new(program);
    command.env_clear();
    command
}

pub fn spawn(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    spawn_in(command, ProcessGroup::leader())
}

pub fn spawn_blocking(
    command: std::process::Command,
) -> io::Result<Box<dyn process_wrap::std::ChildWrapper>> {
    use process_wrap::std::{CommandWrap, ProcessGroup};

    CommandWrap::from(command).wrap(ProcessGroup::leader()).spawn()
}

/// When we are killed, the system closes our end of a shell's input, and the shell kills the group
/// that it is in. A parent-death signal would reach only the leader, and only on Linux.
pub fn spawn_watchdog(group: u32) -> Option<Box<dyn ChildWrapper>> {
    let mut shell = Command::from(command("/bin/sh".as_ref()));
    shell.args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"]).current_dir("/");
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    // It fails only if the group is gone already, or the system has no shell.
    spawn_in(shell, ProcessGroup::attach_to(group)).ok()
}

fn spawn_in(command: Command, group: ProcessGroup) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(KillOnDrop).wrap(group).spawn()
}

pub fn signal(group: &mut dyn ChildWrapper, number: i32) -> io::Result<()> {
    group.signal(number)
}

/// Whether bytes that were written to a child's input are still waiting in the pipe. Only Linux can
/// tell.
pub fn has_unread_input(stdin: &ChildStdin) -> bool {
    rustix::io::ioctl_fionread(stdin).is_ok_and(|bytes| bytes > 0)
}

/// The signal that ended the process.
pub fn exit_signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Whether the process aborted or touched memory that it does not have, as a stack overflow does.
pub fn is_crash(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(libc::SIGSEGV | libc::SIGBUS | libc::SIGABRT))
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// The CPU time that a running process has used. Only Linux can tell.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "there is no safe way to read another process's clock")]
pub fn cpu_time(id: u32) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec::default();
    // SAFETY: both calls only write to the locals that they are given.
    let is_read = unsafe {
        libc::clock_getcpuclockid(id.cast_signed(), &raw mut clock) == 0
            && libc::clock_gettime(clock, &raw mut time) == 0
    };
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(target_os = "linux"))]
pub fn cpu_time(_: u32) -> Option<Duration> {
    None
}
