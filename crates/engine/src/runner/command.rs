//! `run`: a step that is a command.

use std::io;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::{sleep, timeout};
use toolvouch_core::limits::{MESSAGE_BYTES, size};
use toolvouch_core::model::outcome::{Answer, CallFailure, Cause, Outcome};
use toolvouch_core::suite::{Action, Fixture};
use toolvouch_core::words;
use toolvouch_mcp::Launch;
use toolvouch_process::Pipes;

use super::attempt::Attempt;
use super::call::Prepared;
use super::state::{Current, Runner};
use super::tally::StepResult;
use crate::settings::command;

/// How long its pipes get to empty after an exit. A grandchild may hold them open for ever.
const DRAIN: Duration = Duration::from_millis(250);
const OUTPUT_LINES: usize = 5;
const OUTPUT_BYTES: usize = 300;

impl Runner<'_> {
    pub async fn run_command(&self, current: Current<'_>) -> StepResult {
        let prepared = match self.prepare(current, current.step.fixture).await {
            Ok(prepared) => prepared,
            Err(check) => return (*check).into(),
        };
        let once = || self.try_once(current, &prepared, self.attempt_command(&prepared));
        let mut result = match &prepared.fixture.until {
            Some(until) => self.repeat(current, &prepared.fixture, until, once).await,
            None => once().await,
        };
        // The categories are for a tool's errors.
        result.check.category = None;
        result.check.rule = None;
        result
    }

    async fn attempt_command(&self, Prepared { fixture, vars, .. }: &Prepared) -> Attempt {
        let started = Instant::now();
        let answer = self.output_of(fixture).await;
        let mut attempt = Attempt::of(Outcome::new(started.elapsed(), answer));
        attempt.examine(&self.first, fixture, vars).await;
        attempt
    }

    /// Its standard output is its answer.
    async fn output_of(&self, fixture: &Fixture) -> Result<Answer, CallFailure> {
        let Action::Run { words, folder } = &fixture.action else { return Ok(Answer::of_text("")) };
        let redactor = &self.first.redactor;
        let launch = command::resolve_step(words, folder, &self.first.job, redactor)?;
        let limit = self.first.timeout_of(&fixture.request);
        let mut stdout = Vec::new();
        let mut stderr = Vec::new();
        let ended = timeout(limit, run(&launch, &mut stdout, &mut stderr)).await;
        let (cause, message, fix) = match ended {
            _ if stdout.len().max(stderr.len()) > MESSAGE_BYTES => (
                Cause::Unusable,
                format!("The command wrote more than the limit of {}", size(MESSAGE_BYTES)),
                "Make it write less.",
            ),
            Ok(Ok(status)) if status.success() => {
                return Ok(Answer::of_text(
                    String::from_utf8_lossy(&stdout).trim_end_matches(['\r', '\n']),
                ));
            }
            Ok(Ok(status)) => (
                Cause::Unusable,
                format!("The command failed ({status})"),
                "Correct the command in `run`, or what it works on. This is not an answer of the tool's.",
            ),
            Ok(Err(error)) => (
                Cause::Checker,
                format!("The command could not be started: {error}"),
                "Check that it is executable, and that the interpreter on its `#!` line exists.",
            ),
            Err(_) => (
                Cause::TimedOut,
                format!("The command did not end within {}", words::duration(limit)),
                "Raise this step's `timeout`. A command that keeps running belongs in `start`.",
            ),
        };
        let output = String::from_utf8_lossy(if stderr.is_empty() { &stdout } else { &stderr });
        let output = anstream::adapter::strip_str(&output).to_string();
        Err(CallFailure::new(cause, message, fix).quoting(redactor.ending(
            &output,
            OUTPUT_LINES,
            OUTPUT_BYTES,
        )))
    }
}

/// Whatever it leaves running is ended with it.
async fn run(
    launch: &Launch,
    stdout: &mut Vec<u8>,
    stderr: &mut Vec<u8>,
) -> io::Result<ExitStatus> {
    let child = launch.spawn()?;
    let Pipes { stdin, stdout: stdout_pipe, stderr: stderr_pipe } = child.take_pipes()?;
    drop(stdin);
    let reading = async {
        tokio::join!(read(stdout_pipe, stdout), read(stderr_pipe, stderr));
    };
    let draining = async {
        let _ = child.wait().await;
        sleep(DRAIN).await;
    };
    tokio::select! {
        () = reading => {}
        () = draining => {}
    }
    child.wait().await
}

async fn read(pipe: impl AsyncRead + Unpin, bytes: &mut Vec<u8>) {
    let _ = pipe.take(MESSAGE_BYTES as u64 + 1).read_to_end(bytes).await;
}
