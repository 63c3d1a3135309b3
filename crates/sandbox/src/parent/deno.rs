//! A tool on Deno. The caller starts and confines the process, and it then speaks the frames of any
//! worker.
//!
//! QuickJS workers still read the source: one before the run, and one to place an error afterwards.

use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::time::timeout;
use toolvouch_core::model::execution::GuestError;
use toolvouch_process::{Child, Pipes};

use super::error::InternalError;
use super::pool::{Pool, START_TIMEOUT};
use super::reader::Reader;
use super::session::{self, EXIT_TIMEOUT, Job, WorkerProcess};
use super::transcript::{Ending, Transcript};
use crate::frame::{OUT_OF_MEMORY, Tag};
use crate::launch::Launch;
use crate::{Limits, WorkerKind};

const MAX_STDERR_BYTES: u64 = 16 * 1024;

/// What Deno must run to be a worker. It needs no permission.
pub struct DenoWorker {
    pub source: &'static str,
    pub argument: String,
    pub v8_flags: &'static [&'static str],
}

/// A Deno process that runs a [`DenoWorker`], and has been sent nothing yet.
pub struct DenoProcess<'a> {
    pub child: &'a Child,
    pub isolation: &'static str,
}

impl DenoWorker {
    pub fn new(limits: &Limits) -> Result<Self, InternalError> {
        Ok(Self {
            source: include_str!(concat!(env!("OUT_DIR"), "/bundles/deno-worker.mjs")),
            argument: serde_json::to_string(&Launch::new(WorkerKind::Tool, limits))?,
            // If an object of Deno's realm ever reaches the tool, its `Function` must not make code
            // there.
            v8_flags: &["--disallow-code-generation-from-strings", "--expose-gc"],
        })
    }
}

/// `job` has the source as the user wrote it.
pub async fn run(
    pool: &Pool,
    child: &Child,
    job: Job<'_>,
    transcript: &mut Transcript<'_>,
) -> Result<Ending, InternalError> {
    let limits = transcript.limits;
    let code = job.code;
    let function = match read_source(pool, limits, Tag::Prepare, code, String::new()).await? {
        Ending::Prepared(function) => function,
        refusal => return Ok(refusal),
    };

    let Pipes { mut stdin, stdout, stderr } = child.take_pipes().map_err(InternalError::Start)?;
    let mut process = Process { child, stderr };
    let mut output = Reader::new(stdout, limits);
    match timeout(START_TIMEOUT, output.next()).await {
        Ok(Ok(Some(frame))) if frame.tag == Tag::Ready => {}
        Ok(Ok(None)) => return process.explain_exit(transcript).await,
        _ => return Err(InternalError::Worker("Deno did not become ready".to_owned())),
    }
    let job = Job { tag: Tag::Run, code: &function, ..job };
    let ending = session::run_on(&mut process, &mut stdin, &mut output, job, transcript).await?;
    child.kill();

    match ending {
        Ending::Failed(error) if !error.is_from_sandbox => {
            Ok(Ending::Failed(locate(pool, limits, code, error).await?))
        }
        ending => Ok(ending),
    }
}

async fn locate(
    pool: &Pool,
    limits: &Limits,
    code: &str,
    error: GuestError,
) -> Result<GuestError, InternalError> {
    let input = serde_json::to_string(&error)?;
    Ok(match read_source(pool, limits, Tag::Locate, code, input).await? {
        Ending::Failed(located) if !located.is_from_sandbox => located,
        _ => GuestError { stack: None, ..error },
    })
}

async fn read_source(
    pool: &Pool,
    limits: &Limits,
    tag: Tag,
    code: &str,
    input: String,
) -> Result<Ending, InternalError> {
    let time = limits.validation_time;
    let mut transcript = Transcript::new(limits, WorkerKind::Tool, &|_| {});
    session::run(pool, Job { tag, code, input, time, fetch: None }, &mut transcript).await
}

struct Process<'a> {
    child: &'a Child,
    /// Only Deno itself can write to it.
    stderr: ChildStderr,
}

impl WorkerProcess for Process<'_> {
    fn id(&mut self) -> Option<u32> {
        self.child.id()
    }

    fn kill(&mut self) {
        self.child.kill();
    }

    async fn explain_exit(&mut self, transcript: &Transcript<'_>) -> Result<Ending, InternalError> {
        let mut stderr = Vec::new();
        let exit = async {
            (&mut self.stderr).take(MAX_STDERR_BYTES).read_to_end(&mut stderr).await?;
            self.child.wait().await
        };
        let Ok(Ok(status)) = timeout(EXIT_TIMEOUT, exit).await else {
            return Err(InternalError::Worker(
                "Deno closed its output and did not exit".to_owned(),
            ));
        };
        let stderr = String::from_utf8_lossy(&stderr);
        let is_heap_full = status.code().is_none()
            && ["out of memory", "memory allocation of", "invalid size error"]
                .iter()
                .any(|words| stderr.contains(words));
        if is_heap_full || status.code() == Some(OUT_OF_MEMORY) {
            return Ok(transcript.out_of_memory());
        }
        // After the job was sent, Deno's error could quote the tool's secrets.
        let reason = stderr.lines().find(|line| !line.trim().is_empty());
        let reason = reason.filter(|_| transcript.elapsed.is_zero()).unwrap_or_default();
        Err(InternalError::Worker(
            format!("Deno ended with {status} {reason}").trim_end().to_owned(),
        ))
    }
}
