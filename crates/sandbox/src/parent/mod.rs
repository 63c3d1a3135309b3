//! The side of the sandbox that its callers see. It owns the workers, the deadline and all I/O.

mod console;
pub(crate) mod deno;
pub(crate) mod error;
mod fetches;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
mod pool;
mod reader;
mod session;
mod spawner;
mod test_results;
mod transcript;
mod unsupported;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toolvouch_core::model::catalog::Kind;
use toolvouch_core::model::execution::{ConsoleEntry, GuestError, ScriptRun};
use toolvouch_core::model::validation::{Remark, Validation};

use crate::frame::Tag;
use crate::source::unplaced;
use crate::{Fetch, Limits, SchemaCheck, WorkerKind};
use deno::DenoProcess;
pub(crate) use error::InternalError;
use error::too_large;
use pool::Pool;
use session::Job;
use transcript::{Ending, Transcript};

const CONFINEMENT: &str = if cfg!(target_os = "macos") { "seatbelt" } else { "seccomp" };

/// Dropping it, or the future of a run, kills the workers concerned.
pub struct Sandbox {
    limits: Limits,
    pool: Pool,
}

pub struct ToolRun<'a> {
    pub code: &'a str,
    pub params: &'a Value,
    pub config: &'a BTreeMap<String, Value>,
    /// More than the limit is the limit.
    pub timeout: Option<Duration>,
    /// `false` is for the tests that show that the process confines a tool with no help from
    /// validation.
    pub validates: bool,
    pub fetch: &'a dyn Fetch,
    /// Is told of each entry as it arrives.
    pub on_console: &'a (dyn Fn(&ConsoleEntry) + Sync),
}

#[derive(Debug)]
pub struct Execution {
    pub result: Result<Value, GuestError>,
    pub console_output: Vec<ConsoleEntry>,
    pub execution_time: Duration,
    /// The peak of the engine's heap, in bytes. After a timeout it can be short by 3%, or by 128
    /// KiB.
    pub memory_used: u64,
    pub cpu_time: Duration,
    /// `seccomp` or `seatbelt` if the kernel confined the worker, and else `process`. On Deno, what
    /// the caller gave.
    pub isolation: &'static str,
    /// What the code needed that Node has and the sandbox lacks, even if it caught the error.
    pub unsupported: Option<String>,
}

impl Sandbox {
    /// `worker_program` calls [`run_if_worker`](crate::run_if_worker). Nothing is started yet.
    pub fn new(worker_program: PathBuf, limits: Limits) -> Self {
        Self { pool: Pool::new(worker_program, &limits), limits }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Starts workers in the background, for a caller that knows it will need them.
    pub fn warm_up(&self, kind: WorkerKind) {
        self.pool.refill(kind);
    }

    /// The isolation that a worker gets here.
    pub async fn isolation(&self) -> Result<&'static str, InternalError> {
        let (_slot, worker) = self.pool.take(WorkerKind::Tool).await?;
        Ok(isolation(worker.is_confined))
    }

    pub async fn run_tool(&self, run: ToolRun<'_>) -> Result<Execution, InternalError> {
        self.run_tool_on(run, None).await
    }

    /// The source is always validated.
    pub async fn run_tool_on_deno(
        &self,
        run: ToolRun<'_>,
        deno: DenoProcess<'_>,
    ) -> Result<Execution, InternalError> {
        self.run_tool_on(run, Some(deno)).await
    }

    async fn run_tool_on(
        &self,
        run: ToolRun<'_>,
        deno: Option<DenoProcess<'_>>,
    ) -> Result<Execution, InternalError> {
        let mut transcript = Transcript::new(&self.limits, WorkerKind::Tool, run.on_console);
        let ending = match self.tool_input(&run) {
            Ok(input) => {
                let tag = if run.validates { Tag::Run } else { Tag::RunUnchecked };
                let time = run
                    .timeout
                    .map_or(self.limits.tool_time, |asked| asked.min(self.limits.tool_time));
                let job = Job { tag, code: run.code, input, time, fetch: Some(run.fetch) };
                match &deno {
                    Some(deno) => deno::run(&self.pool, deno.child, job, &mut transcript).await?,
                    None => session::run(&self.pool, job, &mut transcript).await?,
                }
            }
            Err(refusal) => Ending::Failed(refusal.into()),
        };
        let result = match ending {
            Ending::Returned(value) => Ok(value),
            Ending::Failed(error) => Err(error),
            _ => return Err(wrong_ending()),
        };
        let missing_global = || match &result {
            Ok(value) => unsupported::missing_global_in(value),
            Err(error) => unsupported::missing_global(&error.message),
        };
        Ok(Execution {
            unsupported: transcript.unsupported.or_else(missing_global),
            result,
            console_output: transcript.console.entries,
            execution_time: transcript.elapsed,
            memory_used: transcript.usage.peak_heap_bytes,
            cpu_time: transcript.usage.cpu_time,
            isolation: match deno {
                Some(deno) => deno.isolation,
                None => isolation(transcript.is_confined),
            },
        })
    }

    pub async fn run_script(
        &self,
        source: &str,
        kind: Kind,
        result: &Value,
        response_time_ms: Option<u64>,
        vars: &Value,
    ) -> Result<ScriptRun, InternalError> {
        let mut transcript = Transcript::new(&self.limits, WorkerKind::Script, &|_| {});
        let input = self.check_source(source).and_then(|()| {
            let result = json_within(
                "The result given to the script is",
                result,
                self.limits.script_input_bytes,
            )?;
            let vars =
                json_within("The script's `vars` are", vars, self.limits.script_input_bytes)?;
            let time = Value::from(response_time_ms);
            Ok(format!(
                r#"{{"kind":"{}","result":{result},"responseTime":{time},"vars":{vars}}}"#,
                kind.name()
            ))
        });
        let ending = match input {
            Ok(input) => {
                let job = Job {
                    tag: Tag::Run,
                    code: source,
                    input,
                    time: self.limits.script_time,
                    fetch: None,
                };
                session::run(&self.pool, job, &mut transcript).await?
            }
            Err(refusal) => Ending::Failed(refusal.into()),
        };
        let error = match ending {
            Ending::TestsDone => None,
            Ending::Failed(error) => Some(error),
            _ => return Err(wrong_ending()),
        };
        let run = transcript.rows.into_run(error, transcript.console.entries);
        Ok(unsupported::blame_sandbox(run, transcript.unsupported))
    }

    /// Runs none of the code.
    pub async fn validate(&self, code: &str) -> Result<Validation, InternalError> {
        if let Err(refusal) = self.check_source(code) {
            return Ok(refusal.into());
        }
        let mut transcript = Transcript::new(&self.limits, WorkerKind::Tool, &|_| {});
        let job = Job {
            tag: Tag::Validate,
            code,
            input: String::new(),
            time: self.limits.validation_time,
            fetch: None,
        };
        match session::run(&self.pool, job, &mut transcript).await? {
            Ending::Validated(validation) => Ok(validation),
            Ending::Failed(error) => Ok(unplaced(&error.kind, error.message).into()),
            _ => Err(wrong_ending()),
        }
    }

    /// Gives nothing if it takes longer than `time`. Unlike a thread, the worker is then stopped.
    pub async fn check_schema<Found: DeserializeOwned>(
        &self,
        check: &SchemaCheck<'_>,
        value: Option<&Value>,
        time: Duration,
    ) -> Result<Option<Found>, InternalError> {
        let mut transcript = Transcript::new(&self.limits, WorkerKind::Tool, &|_| {});
        let code = &serde_json::to_string(check)?;
        let input = value.map(Value::to_string).unwrap_or_default();
        let job = Job { tag: Tag::CheckSchema, code, input, time, fetch: None };
        match session::run(&self.pool, job, &mut transcript).await? {
            Ending::SchemaChecked(found) => Ok(Some(serde_json::from_slice(&found)?)),
            Ending::Failed(error) if error.kind == GuestError::TIMEOUT => Ok(None),
            Ending::Failed(_) => {
                Err(InternalError::Worker("it ran out of memory or stack".to_owned()))
            }
            _ => Err(wrong_ending()),
        }
    }

    fn tool_input(&self, run: &ToolRun) -> Result<String, Remark> {
        self.check_source(run.code)?;
        let params = json_within("The params are", run.params, self.limits.params_bytes)?;
        let config = json_within("The config is", run.config, self.limits.params_bytes)?;
        Ok(format!(r#"{{"params":{params},"config":{config}}}"#))
    }

    fn check_source(&self, code: &str) -> Result<(), Remark> {
        let limit = self.limits.source_bytes;
        if code.len() > limit { Err(too_large("The source is", limit)) } else { Ok(()) }
    }
}

fn json_within(subject: &str, value: &impl Serialize, limit: usize) -> Result<String, Remark> {
    let json = serde_json::to_string(value).ok().filter(|json| json.len() <= limit);
    json.ok_or_else(|| too_large(subject, limit))
}

fn isolation(is_confined: bool) -> &'static str {
    if is_confined { CONFINEMENT } else { "process" }
}

fn wrong_ending() -> InternalError {
    InternalError::Protocol("its last message belongs to another kind of job".to_owned())
}
