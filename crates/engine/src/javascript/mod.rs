//! JavaScript tools and test scripts, on top of the sandbox: their network, their secrets, and their results.

mod fetch;
mod limits;
mod operations;
mod sealed;
mod tool;

use std::sync::OnceLock;

use toolvouch_core::catalog::Kind;
use toolvouch_core::execution::ScriptRun;
use toolvouch_core::outcome::{Answer, Cause, NoAnswer};
use toolvouch_sandbox::Sandbox;

pub use limits::Limits;
pub use operations::{TestExecution, TestReply};
pub(crate) use sealed::Secret;
pub(crate) use tool::CodeTool;
pub use toolvouch_sandbox::{InternalError, WorkerKind, run_if_worker};

/// The pool of workers that a process's connectors share. It starts nothing until JavaScript is run.
pub struct JavaScript {
    limits: Limits,
    sandbox: OnceLock<Sandbox>,
}

impl JavaScript {
    /// The workers are this same program, so its `main` must begin with [`run_if_worker`].
    pub fn new(limits: Limits) -> Self {
        Self { limits, sandbox: OnceLock::new() }
    }

    fn sandbox(&self) -> &Sandbox {
        // With no path, starting a worker fails, and is reported as our own fault.
        self.sandbox.get_or_init(|| {
            Sandbox::new(std::env::current_exe().unwrap_or_default(), self.limits.sandbox.clone())
        })
    }

    pub fn warm_up(&self, kind: WorkerKind) {
        self.sandbox().warm_up(kind);
    }

    /// A JSON-RPC error has no result, so a script sees it as a tool's refusal with the error as its body.
    pub(crate) async fn test_answer(
        &self,
        script: &str,
        answer: &Answer,
        duration_ms: u64,
    ) -> Result<ScriptRun, InternalError> {
        match answer {
            Answer::Result { kind, raw } => self.run_tests(script, *kind, raw, Some(duration_ms)).await,
            Answer::Error(error) => {
                let result = tool::call_result(&answer.text(), Some(error), true);
                self.run_tests(script, Kind::Tool, &result, Some(duration_ms)).await
            }
        }
    }
}

pub(crate) fn our_fault(error: &InternalError) -> NoAnswer {
    let fix = "This is a fault in toolvouch or in this machine, not in the tool. Check that processes can be started here.";
    NoAnswer::new(Cause::Checker, format!("JavaScript could not be run, as {error}"), fix)
}
