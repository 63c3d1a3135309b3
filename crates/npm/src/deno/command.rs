//! What every Deno command starts from, and how its errors are read.

use std::path::Path;

use toolvouch_process::Command;

/// With no variables but those that keep Deno quiet.
pub fn command(program: &Path) -> Command {
    let mut command = toolvouch_process::command(program);
    command.env("DENO_NO_UPDATE_CHECK", "1").env("NO_COLOR", "1");
    command
}

/// The error that Deno printed, on one line.
pub fn error_message(stderr: &[u8]) -> String {
    let text = String::from_utf8_lossy(stderr);
    let error = text.split_once("error: ").map_or(&*text, |(_, error)| error);
    error.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(1_000).collect()
}
