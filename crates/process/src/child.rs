//! A child for async code. Whatever it starts ends with it.

use std::ffi::OsStr;
use std::future::poll_fn;
use std::io;
use std::process::{ExitStatus, Output, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use process_wrap::tokio::ChildWrapper;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use crate::system::{self, Descendants, Tag};

/// Dropping it kills the whole group, which covers a timeout, Ctrl-C and a panic alike.
pub struct Child {
    /// Locked, so that one task can wait for the child while another stops it.
    group: Mutex<Box<dyn ChildWrapper>>,
    watchdog: Option<Box<dyn ChildWrapper>>,
    descendants: Option<Descendants>,
}

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

/// A command with pipes for its three standard streams, and no variables but those without which
/// the system runs no program.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::from(system::command(program.as_ref()));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn spawn(command: Command) -> io::Result<Child> {
    system::spawn(command).map(Child::new)
}

/// As [`spawn`], and the group also ends if this process is killed and so drops nothing.
pub fn spawn_with_watchdog(leader: Command) -> io::Result<Child> {
    let mut child = spawn(leader)?;
    child.watchdog = child.id().and_then(system::spawn_watchdog);
    Ok(child)
}

/// As [`spawn_with_watchdog`], and killing the child also kills the descendants that have left its
/// group.
pub fn spawn_tracked(mut leader: Command) -> io::Result<Child> {
    let tag = Tag::put_on(&mut leader);
    let mut child = spawn_with_watchdog(leader)?;
    let watchdog = child.watchdog.as_ref().and_then(|watchdog| watchdog.id());
    let descendants = Descendants::of(&**child.group(), watchdog, tag);
    child.descendants = descendants;
    Ok(child)
}

/// Runs the command to its end, with no input.
pub async fn output(command: Command) -> io::Result<Output> {
    let child = spawn(command)?;
    let Pipes { stdin, stdout: mut stdout_pipe, stderr: mut stderr_pipe } = child.take_pipes()?;
    drop(stdin);
    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    let (status, ..) = tokio::try_join!(
        child.wait(),
        stdout_pipe.read_to_end(&mut stdout),
        stderr_pipe.read_to_end(&mut stderr)
    )?;
    Ok(Output { status, stdout, stderr })
}

impl Child {
    pub(crate) fn new(group: Box<dyn ChildWrapper>) -> Self {
        Self { group: Mutex::new(group), watchdog: None, descendants: None }
    }

    #[cfg(windows)]
    pub fn limit(&self, limits: crate::JobLimits) -> io::Result<()> {
        system::Job::of(&**self.group())?.limit(limits)
    }

    /// `None` once the child has been waited for.
    pub fn id(&self) -> Option<u32> {
        self.group().id()
    }

    pub fn take_pipes(&self) -> io::Result<Pipes> {
        let (stdin, stdout) = self.take_stdin_and_stdout()?;
        let stderr = self.group().stderr().take().ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Pipes { stdin, stdout, stderr })
    }

    /// For a child whose standard error goes somewhere else.
    pub fn take_stdin_and_stdout(&self) -> io::Result<(ChildStdin, ChildStdout)> {
        let mut group = self.group();
        let stdin = group.stdin().take();
        let stdout = group.stdout().take();
        Ok(stdin.zip(stdout).ok_or(io::ErrorKind::BrokenPipe)?)
    }

    /// Waits for the leader only, because the watchdog stays until it is killed. One task may wait
    /// at a time.
    pub async fn wait(&self) -> io::Result<ExitStatus> {
        // Tokio keeps the state of a wait in the child, so each poll can use a new future.
        poll_fn(|context| self.group().inner_mut().wait().as_mut().poll(context)).await
    }

    /// Asks every process in the group to exit.
    pub fn terminate(&self) {
        const SIGTERM: i32 = 15;
        self.signal(SIGTERM);
    }

    /// Sends it to every process in the group. Windows has no signals, so there it ends them.
    pub fn signal(&self, number: i32) {
        // It fails only when the group is empty already.
        let _ = system::signal(&mut **self.group(), number);
    }

    /// The command line of each running descendant, or `None` if they are not tracked. One that has
    /// been listed once is known even after it loses its parent.
    pub fn descendants(&self) -> Option<Vec<String>> {
        self.descendants.as_ref().map(Descendants::commands)
    }

    pub fn kill(&self) {
        // First, while each still has its parent.
        if let Some(descendants) = &self.descendants {
            descendants.kill();
        }
        // It fails only when the group is empty already.
        let _ = self.group().start_kill();
    }

    fn group(&self) -> MutexGuard<'_, Box<dyn ChildWrapper>> {
        self.group.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}
