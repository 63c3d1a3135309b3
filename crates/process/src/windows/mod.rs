//! Job objects, on Windows. A job holds all that its first process starts, and ends with our handle
//! to it.

mod job;

use std::ffi::OsStr;
use std::io;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::process::ExitStatus;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, CreationFlags, JobObject, KillOnDrop};
use tokio::process::{ChildStdin, Command};
use windows_sys::Win32::Foundation::{
    HANDLE_FLAG_INHERIT, STATUS_ACCESS_VIOLATION, STATUS_STACK_BUFFER_OVERRUN,
    STATUS_STACK_OVERFLOW, SetHandleInformation,
};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS};

pub use job::{Job, JobLimits};

/// Without these, a program cannot open a socket or get random numbers.
const SYSTEM_VARIABLES: [&str; 2] = ["SYSTEMROOT", "WINDIR"];

/// A child inherits every inheritable handle, so none may start while another's handles are so.
static SPAWNING: Mutex<()> = Mutex::new(());

#[expect(clippy::disallowed_methods, reason = "this crate is the one that starts processes")]
pub fn command(program: &OsStr) -> std::process::Command {
    // The system looks only for `.exe`, and `npx` is `npx.cmd`. `which` follows PATHEXT.
    let program = which::which(program).unwrap_or_else(|_| program.into());
    let mut command = std::process::Command::new(program);
    let needed = SYSTEM_VARIABLES.map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(needed.into_iter().flatten());
    command
}

pub fn spawn(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    spawn_inheriting(command, Vec::new())
}

/// In a group of its own, the child does not get the Ctrl-C that is meant for this process.
#[expect(unsafe_code, reason = "there is no safe way to make a handle inheritable")]
pub fn spawn_inheriting(
    command: Command,
    handles: Vec<OwnedHandle>,
) -> io::Result<Box<dyn ChildWrapper>> {
    let _turn = SPAWNING.lock().unwrap_or_else(PoisonError::into_inner);
    // Moved here so that they are closed before the turn ends.
    let handles = Vec::from_iter(handles);
    for handle in handles.iter().map(AsRawHandle::as_raw_handle) {
        // SAFETY: the handle is open, and only one of its flags changes.
        job::check(unsafe {
            SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT)
        })?;
    }
    let group = CreationFlags(CREATE_NEW_PROCESS_GROUP);
    CommandWrap::from(command).wrap(KillOnDrop).wrap(group).wrap(JobObject).spawn()
}

/// The child has no console.
pub fn spawn_blocking(
    command: std::process::Command,
) -> io::Result<Box<dyn process_wrap::std::ChildWrapper>> {
    use process_wrap::std::{CommandWrap, CreationFlags, JobObject};

    let _turn = SPAWNING.lock().unwrap_or_else(PoisonError::into_inner);
    CommandWrap::from(command).wrap(CreationFlags(DETACHED_PROCESS)).wrap(JobObject).spawn()
}

/// The job needs none.
pub fn spawn_watchdog(_: u32) -> Option<Box<dyn ChildWrapper>> {
    None
}

pub fn signal(job: &mut dyn ChildWrapper, _: i32) -> io::Result<()> {
    job.start_kill()
}

/// No process can leave a job, so none needs a mark.
pub struct Tag;

impl Tag {
    pub fn put_on(_: &mut Command) -> Self {
        Self
    }
}

pub struct Descendants {
    job: Job,
    leader: u32,
}

impl Descendants {
    pub fn of(leader: &dyn ChildWrapper, _: Option<u32>, _: Tag) -> Option<Self> {
        Some(Self { job: Job::of(leader).ok()?, leader: leader.id()? })
    }

    /// The program of each that is running. The system adds a console host by itself.
    pub fn commands(&self) -> Vec<String> {
        let others = self.job.process_ids().into_iter().filter(|id| *id != self.leader);
        let programs = others.filter_map(job::program_of);
        programs.filter(|program| !program.to_lowercase().ends_with(r"\conhost.exe")).collect()
    }

    pub fn kill(&self) {
        self.job.terminate();
    }
}

pub fn has_unread_input(_: &ChildStdin) -> bool {
    false
}

pub fn exit_signal(_: ExitStatus) -> Option<i32> {
    None
}

/// Whether the process aborted or touched memory that it does not have, as a stack overflow does.
pub fn is_crash(status: ExitStatus) -> bool {
    matches!(
        status.code(),
        Some(STATUS_STACK_OVERFLOW | STATUS_ACCESS_VIOLATION | STATUS_STACK_BUFFER_OVERRUN)
    )
}

pub fn is_root() -> bool {
    false
}

pub fn cpu_time(_: u32) -> Option<Duration> {
    None
}
