//! A child for a thread that has no async runtime. Its owner must kill it and wait for it.

use std::ffi::OsStr;
use std::io;
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

use process_wrap::std::ChildWrapper;

use crate::system;

pub struct Child(Box<dyn ChildWrapper>);

/// A command with an empty environment, pipes for its input and output, and no standard error.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = system::command(program.as_ref());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

/// In a group of its own, the child does not get the Ctrl-C that is meant for this process.
pub fn spawn(command: Command) -> io::Result<Child> {
    system::spawn_blocking(command).map(Child)
}

impl Child {
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    #[cfg(windows)]
    pub fn limit(&self, limits: crate::JobLimits) -> io::Result<()> {
        system::Job::of_blocking(&*self.0)?.limit(limits)
    }

    pub fn take_stdin_and_stdout(&mut self) -> io::Result<(ChildStdin, ChildStdout)> {
        let stdin = self.0.stdin().take();
        let stdout = self.0.stdout().take();
        Ok(stdin.zip(stdout).ok_or(io::ErrorKind::BrokenPipe)?)
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.0.inner_mut().try_wait()
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait()
    }

    pub fn kill(&mut self) {
        // After a successful wait, the group's id may belong to another program.
        if !matches!(self.try_wait(), Ok(Some(_))) {
            let _ = self.0.start_kill();
        }
    }
}
