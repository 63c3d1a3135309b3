//! A child that is spoken to over two pipes beside its standard streams, as Chromium is.

use std::io;
use std::path::Path;

use tokio::process::{ChildStdin, ChildStdout, Command};

use crate::child::{Child, command};

/// The child reads descriptor 3 and writes descriptor 4. Windows has no such numbers, so there it
/// gets the argument `HANDLES_FLAG=READ,WRITE`.
#[cfg(unix)]
pub fn spawn_with_side_pipes(
    program: &Path,
    _handles_flag: &str,
    configure: impl FnOnce(&mut Command),
) -> io::Result<(Child, ChildStdin, ChildStdout)> {
    // A shell can move the pipes with no unsafe code of ours.
    let mut shell = command("/bin/sh");
    shell.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#]).arg(program);
    configure(&mut shell);
    let child = crate::child::spawn(shell)?;
    let (input, output) = child.take_stdin_and_stdout()?;
    Ok((child, input, output))
}

#[cfg(windows)]
pub fn spawn_with_side_pipes(
    program: &Path,
    handles_flag: &str,
    configure: impl FnOnce(&mut Command),
) -> io::Result<(Child, ChildStdin, ChildStdout)> {
    use std::os::windows::io::{AsRawHandle, OwnedHandle};
    use std::process::Stdio;

    let (their_input, input) = io::pipe()?;
    let (output, their_output) = io::pipe()?;
    let theirs = [OwnedHandle::from(their_input), OwnedHandle::from(their_output)];
    let [read, write] = theirs.each_ref().map(|handle| handle.as_raw_handle().addr());
    let mut command = command(program);
    command.arg(format!("{handles_flag}={read},{write}"));
    command.stdin(Stdio::null()).stdout(Stdio::null());
    configure(&mut command);
    let child = Child::new(crate::windows::spawn_inheriting(command, theirs.into())?);
    let input = ChildStdin::from_std(OwnedHandle::from(input).into())?;
    Ok((child, input, ChildStdout::from_std(OwnedHandle::from(output).into())?))
}
