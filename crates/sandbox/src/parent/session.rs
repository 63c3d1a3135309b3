//! One job on one worker, from sending it to the worker's end or the deadline.

use std::convert::Infallible;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{sleep, sleep_until, timeout};
use toolvouch_core::model::execution::GuestError;
use toolvouch_core::words;
use toolvouch_process::blocking::Child;
use toolvouch_process::{cpu_time, is_crash};

use super::error::InternalError;
use super::fetches::{Fetches, LANES, Reply};
use super::pool::{Pool, Worker};
use super::reader::Reader;
use super::spawner::Process;
use super::transcript::{Ending, Step, Transcript, stopped};
use crate::frame::{self, OUT_OF_MEMORY, Tag, Usage};
use crate::{Fetch, source};

/// How long to read on after a kill. The pipe closes sooner, unless the machine is very busy.
const FINAL_STDERR_TIMEOUT: Duration = Duration::from_millis(100);
/// How long the timers and requests that a tool leaves behind get to throw.
const LINGER_TIME: Duration = Duration::from_secs(1);
pub const EXIT_TIMEOUT: Duration = Duration::from_secs(5);
/// Only refusals hold no lane, so only they can come to this many.
const MAX_UNREAD_REPLIES: usize = 10_000;

pub struct Job<'a> {
    pub tag: Tag,
    pub code: &'a str,
    pub input: String,
    pub time: Duration,
    pub fetch: Option<&'a dyn Fetch>,
}

/// What a session needs from a worker's process, on either runtime.
pub trait WorkerProcess {
    fn id(&mut self) -> Option<u32>;
    fn kill(&mut self);
    /// Why the worker closed its output without a last message.
    async fn explain_exit(&mut self, transcript: &Transcript<'_>) -> Result<Ending, InternalError>;
}

/// Runs the job on a QuickJS worker from the pool.
pub async fn run(
    pool: &Pool,
    job: Job<'_>,
    transcript: &mut Transcript<'_>,
) -> Result<Ending, InternalError> {
    let (_slot, worker) = pool.take(transcript.kind).await?;
    let Worker { mut process, mut input, mut output, is_confined } = worker;
    let runs_code = matches!(job.tag, Tag::Run | Tag::RunUnchecked);
    if runs_code && transcript.limits.requires_confinement && !is_confined {
        return Err(InternalError::NotConfined);
    }
    transcript.is_confined = is_confined;
    run_on(&mut process, &mut input, &mut output, job, transcript).await
}

/// Runs the job on a worker that has said that it is ready.
pub async fn run_on(
    process: &mut impl WorkerProcess,
    input: &mut ChildStdin,
    output: &mut Reader,
    job: Job<'_>,
    transcript: &mut Transcript<'_>,
) -> Result<Ending, InternalError> {
    let cpu_before = output.usage.cpu_time;
    let started = Instant::now();

    let lanes = Semaphore::new(LANES);
    let (outbox, replies) = mpsc::channel(MAX_UNREAD_REPLIES);
    let fetches = Fetches::new(job.fetch, &lanes, transcript.limits);
    let first = frame::encode(job.tag, job.code.as_bytes(), job.input.as_bytes(), Usage::default());
    // Writing and reading go on together, or two full pipes would leave both sides waiting.
    let received = tokio::select! {
        biased;
        () = sleep(job.time) => None,
        never = speak(input, first, replies) => match never {},
        received = listen(output, transcript, fetches, outbox) => Some(received?),
    };
    transcript.elapsed = started.elapsed();

    let mut measured_cpu = Duration::ZERO;
    let ending = match received {
        Some(Some(ending)) => ending,
        Some(None) => process.explain_exit(transcript).await?,
        None => {
            measured_cpu = process.id().and_then(cpu_time).unwrap_or_default();
            process.kill();
            let in_time = timeout(FINAL_STDERR_TIMEOUT, final_stderr(output, transcript))
                .await
                .ok()
                .flatten();
            in_time.unwrap_or_else(|| {
                let subject = transcript.subject();
                let limit = words::duration(job.time);
                stopped(
                    GuestError::TIMEOUT,
                    format!("{subject} took longer than the limit of {limit}"),
                )
            })
        }
    };
    let ending = match (transcript.returned.take(), ending) {
        (None, ending) => ending,
        (Some(_), Ending::Failed(error)) if !error.is_from_sandbox => Ending::Failed(error),
        (Some((value, at)), _) => {
            transcript.elapsed = at - started;
            Ending::Returned(value)
        }
    };
    let cpu_time = output.usage.cpu_time.max(measured_cpu).saturating_sub(cpu_before);
    transcript.usage = Usage { cpu_time, ..output.usage };
    Ok(ending)
}

async fn speak(
    input: &mut ChildStdin,
    job: Vec<u8>,
    mut replies: mpsc::Receiver<Reply<'_>>,
) -> Infallible {
    // A write fails only when the worker has gone, and the listener finds out why.
    let _ = input.write_all(&job).await;
    drop(job);
    while let Some(reply) = replies.recv().await {
        let _ = input.write_all(&reply.frame).await;
    }
    std::future::pending().await
}

/// Gives nothing if the worker went without a last message.
async fn listen<'a>(
    output: &mut Reader,
    transcript: &mut Transcript<'_>,
    mut fetches: Fetches<'a>,
    outbox: mpsc::Sender<Reply<'a>>,
) -> Result<Option<Ending>, InternalError> {
    loop {
        let linger_end = transcript.returned.as_ref().map(|(_, at)| *at + LINGER_TIME);
        // Requests go first: each is begun, or dropped if aborted, before the next frame is read.
        let reply = tokio::select! {
            biased;
            () = wait_until(linger_end) => return Ok(Some(Ending::Idle)),
            reply = fetches.next() => Some(reply),
            frame = output.next() => {
                let Some(frame) = frame? else { return Ok(None) };
                match transcript.read(frame)? {
                    Step::Continue => None,
                    Step::Fetch(id, request) => fetches.start(id, request)?,
                    Step::AbortFetch(id) => {
                        fetches.abort(id);
                        None
                    }
                    Step::End(ending) => return Ok(Some(ending)),
                }
            }
        };
        if reply.is_some_and(|reply| outbox.try_send(reply).is_err()) {
            let message =
                format!("More requests were refused than the limit of {MAX_UNREAD_REPLIES}");
            return Ok(Some(stopped(GuestError::STRUCTURE, message)));
        }
    }
}

async fn wait_until(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline.into()).await,
        None => std::future::pending().await,
    }
}

/// What a killed worker had already written. If this runtime was busy, even its result may be
/// there.
async fn final_stderr(output: &mut Reader, transcript: &mut Transcript<'_>) -> Option<Ending> {
    loop {
        if let Step::End(ending) = transcript.read(output.next().await.ok()??).ok()? {
            return Some(ending);
        }
    }
}

/// A process closes its pipes a moment before it can be waited for.
async fn exit_status(child: &mut Child) -> Result<ExitStatus, InternalError> {
    let started = Instant::now();
    while started.elapsed() < EXIT_TIMEOUT {
        match child.try_wait() {
            Ok(Some(status)) => return Ok(status),
            Ok(None) => sleep(Duration::from_millis(1)).await,
            Err(error) => {
                return Err(InternalError::Worker(format!(
                    "cannot determine why it ended: {error}"
                )));
            }
        }
    }
    Err(InternalError::Protocol("it closed its output and kept running".to_owned()))
}

impl WorkerProcess for Process {
    fn id(&mut self) -> Option<u32> {
        Some(self.child().id())
    }

    fn kill(&mut self) {
        self.child().kill();
    }

    async fn explain_exit(&mut self, transcript: &Transcript<'_>) -> Result<Ending, InternalError> {
        let status = exit_status(self.child()).await?;
        if status.code() == Some(OUT_OF_MEMORY) {
            Ok(transcript.out_of_memory())
        } else if !transcript.has_started && is_crash(status) {
            Ok(Ending::Failed(source::nested_too_deeply().into()))
        } else {
            Err(InternalError::Worker(format!("it ended with {status}")))
        }
    }
}
