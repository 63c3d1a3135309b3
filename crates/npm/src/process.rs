//! A Deno process, in a group of its own that ends with its owner.

use std::ffi::OsStr;
use std::io;
use std::process::{Output, Stdio};

use tokio::process::{Child, Command};

/// With no variables but those that keep Deno quiet.
#[expect(
    clippy::disallowed_methods,
    reason = "`spawn` gives each of these an owner that ends its group"
)]
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("DENO_NO_UPDATE_CHECK", "1").env("NO_COLOR", "1");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    command.process_group(0);
    command
}

/// Kills the group when dropped, which covers a timeout, a dropped future and a panic alike.
pub struct Group(Option<u32>);

pub fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
    let child = command.spawn()?;
    let group = Group(child.id());
    Ok((child, group))
}

pub async fn output(command: &mut Command) -> io::Result<Output> {
    let (child, _group) = spawn(command)?;
    child.wait_with_output().await
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(leader) = self.0.and_then(|id| rustix::process::Pid::from_raw(id.cast_signed()))
        {
            // It fails only when the group is empty already.
            let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
        }
    }
}

/// What Deno complained of, on one line.
pub fn complaint(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let error = text.split_once("error: ").map_or(&*text, |(_, error)| error);
    error.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(1_000).collect()
}
