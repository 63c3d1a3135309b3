//! The command line.

mod call;
mod check;
mod classify;
mod cli;
mod error;
mod exec;
mod list;
mod output;
mod targets;
mod validate;
mod variables;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use cli::{Cli, Command};
use error::Error;

fn main() -> ExitCode {
    toolvouch_engine::javascript::run_if_worker();
    let command = Cli::parse().command;
    // One thread: a run only waits, and starting more would be most of a quick check's time.
    let ended =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::System).and_then(
            |runtime| {
                let ended = runtime.block_on(until_interrupted(run(command)));
                // Drops the tasks that own child processes, and does not wait for a validation that ran away.
                runtime.shutdown_background();
                ended
            },
        );
    ExitCode::from(ended.unwrap_or_else(|error| error.report()))
}

async fn run(command: Command) -> Result<u8, Error> {
    match command {
        Command::Check(arguments) => check::run(&arguments).await,
        Command::List(arguments) => list::run(&arguments).await,
        Command::Call(arguments) => call::run(&arguments).await,
        Command::Exec(arguments) => exec::run(&arguments).await,
        Command::Validate(arguments) => validate::run(&arguments).await,
        Command::Classify(arguments) => classify::run(&arguments).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "toolvouch", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| 0)
        }
        Command::Schema => {
            output::print(&format!("{:#}\n", toolvouch_core::suite::json_schema())).map(|()| 0)
        }
    }
}

#[cfg(unix)]
async fn until_interrupted(work: impl Future<Output = Result<u8, Error>>) -> Result<u8, Error> {
    use tokio::signal::unix::{SignalKind, signal};
    // Servers run in groups of their own, so no signal reaches them unless we are still here to end them.
    let listen = |kind| signal(kind).map_err(Error::System);
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let (mut interrupt, mut terminate, mut hangup) =
        (listen(kinds[0])?, listen(kinds[1])?, listen(kinds[2])?);
    let received = tokio::select! {
        ended = work => return ended,
        _ = interrupt.recv() => kinds[0],
        _ = terminate.recv() => kinds[1],
        _ = hangup.recv() => kinds[2],
    };
    Err(Error::Interrupted { signal: received.as_raw_value() as u8 })
}

#[cfg(not(unix))]
async fn until_interrupted(work: impl Future<Output = Result<u8, Error>>) -> Result<u8, Error> {
    tokio::select! {
        ended = work => ended,
        _ = tokio::signal::ctrl_c() => Err(Error::Interrupted { signal: 2 }),
    }
}
