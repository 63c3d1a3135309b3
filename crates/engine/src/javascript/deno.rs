//! Runs a tool with `runtime: deno`: the sandbox's worker, in the confinement of an npm package.

use toolvouch_npm::{Fault, Npm, Script};
use toolvouch_sandbox::{DenoProcess, DenoWorker, Execution, InternalError, Sandbox, ToolRun};

/// `npm` is `None` if there is no cache folder.
pub async fn run_tool(
    sandbox: &Sandbox,
    npm: Option<Npm>,
    run: ToolRun<'_>,
) -> Result<Execution, InternalError> {
    let npm = npm.ok_or_else(|| InternalError::DenoUnavailable {
        message: "Deno needs a cache folder, and this user has none".to_owned(),
        fix: "Set `TOOLVOUCH_CACHE` to a folder.",
    })?;
    let limits = sandbox.limits();
    let worker = DenoWorker::new(limits)?;
    let script = Script {
        source: worker.source,
        argument: &worker.argument,
        v8_flags: worker.v8_flags,
        heap_bytes: limits.tool_memory_bytes,
        time: limits.tool_time,
    };
    let unavailable = |fault: Fault| InternalError::DenoUnavailable {
        message: fault.to_string(),
        fix: fault.fix(),
    };
    let running = npm.start_script(script).await.map_err(unavailable)?;
    let deno = DenoProcess { child: &running.child, isolation: running.isolation.name() };
    sandbox.run_tool_on_deno(run, deno).await
}
