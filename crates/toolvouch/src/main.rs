//! The command line.

mod cli;
mod commands;
mod connector_settings;
mod error;
mod exit;
mod interrupt;
mod output;
mod paths;
mod recordings;
mod remote;
mod runs;
mod server_data;
mod signals;
mod suite_writer;
mod targets;
mod variables;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use tokio::runtime::Builder;

use crate::cli::{Cli, Command};
use crate::commands::{
    audit, backup, call, check, classify, diff, exec, explain, health, init, lint, list, login,
    mcp, probe, pull, push, serve, snapshot, token, validate,
};
use crate::error::Error;
use crate::runs::reports;

/// As much as the main thread has, since the limits on nesting are set for that.
const STACK_BYTES: usize = 8 * toolvouch_core::limits::MIB;

fn main() -> ExitCode {
    toolvouch_engine::javascript::run_if_worker();
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error) => {
            if error.use_stderr() {
                reports::replace_old("The run did not finish. The command line is invalid.");
            }
            error.exit()
        }
    };
    // For the test of the manual's command lines. A release build has no such lever.
    if cfg!(debug_assertions) && std::env::var_os("TOOLVOUCH_TEST_PARSE_ONLY").is_some() {
        return ExitCode::SUCCESS;
    }
    let mut runtime = match command {
        Command::Serve(_) | Command::Worker(_) | Command::Inspect(_) | Command::Mcp(_) => {
            Builder::new_multi_thread()
        }
        // A run only waits, and starting more threads would be most of a quick check's time.
        _ => Builder::new_current_thread(),
    };
    let ended = runtime
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()
        .map_err(Error::System)
        .and_then(|runtime| {
            let ended = runtime.block_on(until_interrupted(command));
            runtime.block_on(toolvouch_engine::shut_down());
            // Drops the tasks that own child processes, and does not wait for a validation that ran
            // away.
            runtime.shutdown_background();
            ended
        });
    ExitCode::from(ended.unwrap_or_else(|error| {
        reports::replace_old(&error.summary());
        error.report()
    }))
}

async fn run(command: Command) -> Result<u8, Error> {
    match command {
        Command::Check(arguments) => check::run(&arguments).await,
        Command::Init(arguments) if arguments.proposals.asks => {
            Box::pin(commands::init_asks::run(&arguments)).await
        }
        Command::Init(arguments) => Box::pin(init::run(&arguments)).await,
        Command::Lint(arguments) => Box::pin(lint::lint(&arguments)).await,
        Command::Probe(arguments) => Box::pin(probe::probe(&arguments)).await,
        Command::Load(arguments) => Box::pin(commands::load::run(&arguments)).await,
        Command::Audit(arguments) => Box::pin(audit::run(&arguments)).await,
        Command::Review(arguments) => Box::pin(commands::review::run(&arguments)).await,
        Command::Hosts(arguments) => commands::hosts::run(&arguments),
        Command::Explain { id } => explain::run(id.as_deref()),
        Command::Snapshot(arguments) => Box::pin(snapshot::run(&arguments)).await,
        Command::Diff(arguments) => Box::pin(diff::run(&arguments)).await,
        Command::List(arguments) => list::run(&arguments).await,
        Command::Call(arguments) => call::run(&arguments).await,
        Command::Login(arguments) => Box::pin(login::run(&arguments)).await,
        Command::Exec(arguments) => exec::run(&arguments).await,
        Command::Validate(arguments) => validate::run(&arguments).await,
        Command::Health(arguments) => Box::pin(health::run(&arguments)).await,
        Command::Classify(arguments) => classify::run(&arguments).await,
        Command::Inspect(arguments) => Box::pin(commands::inspect::run(arguments)).await,
        Command::Record(arguments) => Box::pin(commands::record::run(arguments)).await,
        Command::Mock(arguments) => Box::pin(commands::mock::run(arguments)).await,
        Command::Serve(arguments) => Box::pin(serve::run(arguments)).await,
        Command::Worker(arguments) => Box::pin(serve::work(arguments)).await,
        Command::Mcp(arguments) => Box::pin(mcp::run(arguments)).await,
        Command::Push(arguments) => push::run(&arguments).await,
        Command::Pull(arguments) => pull::run(&arguments).await,
        Command::Token(arguments) => Box::pin(token::run(&arguments)).await,
        Command::Backup(arguments) => Box::pin(backup::back_up(&arguments)).await,
        Command::Restore(arguments) => Box::pin(backup::restore(&arguments)).await,
        Command::Doctor(arguments) => Box::pin(commands::doctor::run(&arguments)).await,
        Command::Openapi => {
            output::print(&format!("{:#}\n", toolvouch_server::openapi())).map(|()| 0)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "toolvouch", &mut script);
            output::print(&String::from_utf8_lossy(&script)).map(|()| 0)
        }
        Command::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map(|()| 0)
            .map_err(|error| Error::NotWritten {
                what: folder.display().to_string(),
                reason: error.to_string(),
            }),
        Command::Schema => {
            output::print(&format!("{:#}\n", toolvouch_core::suite::json_schema())).map(|()| 0)
        }
    }
}

async fn until_interrupted(command: Command) -> Result<u8, Error> {
    // A server stops in its own time.
    if matches!(command, Command::Serve(_) | Command::Worker(_) | Command::Inspect(_))
        || matches!(command, Command::Record(_) | Command::Mock(_))
    {
        return run(command).await;
    }
    interrupt::until_interrupted(run(command)).await
}
