//! Runs the sandbox alone, for its tests, the benchmarks and work on the guest's JavaScript. It is
//! not shipped.

use std::collections::BTreeMap;
use std::error::Error;
use std::io::{self, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::{Value, json};
use toolvouch_core::json::parse;
use toolvouch_core::model::catalog::Kind;
use toolvouch_sandbox::{
    BoxFuture, Fetch, FetchFailure, FetchRequest, FetchResponse, Limits, Sandbox, ToolRun,
};

const USAGE: &str = "usage: sandbox-driver tool FILE [PARAMS_JSON]
       sandbox-driver script FILE tool|prompt|resource RESULT_JSON
       sandbox-driver validate FILE
       sandbox-driver time FILE ROUNDS WORKER_PROGRAM
       sandbox-driver seccomp FILE ADDRESS";

type Outcome = Result<Value, Box<dyn Error>>;

fn main() -> ExitCode {
    toolvouch_sandbox::run_if_worker();
    let args: Vec<String> =
        env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let reply = run(&args.iter().map(String::as_str).collect::<Vec<_>>());
    match reply.and_then(|reply| Ok(writeln!(io::stdout(), "{reply:#}")?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[&str]) -> Outcome {
    if let ["seccomp", file, address] = args {
        return Ok(try_before_and_after_seccomp(file, address.parse()?));
    }
    let sandbox = Sandbox::new(env::current_exe()?, Limits::default());
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        match args {
            ["tool", file] => run_tool(&sandbox, file, "{}").await,
            ["tool", file, params] => run_tool(&sandbox, file, params).await,
            ["script", file, kind, result] => {
                let kind =
                    Kind::ALL.into_iter().find(|known| known.name() == *kind).ok_or(USAGE)?;
                let source = fs::read_to_string(file)?;
                let result = parse(result.as_bytes())?;
                Ok(json!(sandbox.run_script(&source, kind, &result, None, &json!({})).await?))
            }
            ["time", file, rounds, worker] => {
                time_on_a_warm_pool(
                    &Sandbox::new(worker.into(), Limits::default()),
                    file,
                    rounds.parse()?,
                )
                .await
            }
            ["validate", file] => Ok(json!(sandbox.validate(&fs::read_to_string(file)?).await?)),
            _ => Err(USAGE.into()),
        }
    })
}

async fn run_tool(sandbox: &Sandbox, file: &str, params: &str) -> Outcome {
    let run = ToolRun {
        code: &fs::read_to_string(file)?,
        params: &parse(params.as_bytes())?,
        config: &BTreeMap::new(),
        timeout: None,
        validates: true,
        fetch: &Echo,
        on_console: &|_| {},
    };
    let execution = sandbox.run_tool(run).await?;
    let mut reply = match execution.result {
        Ok(result) => json!({ "success": true, "result": result }),
        Err(error) => json!({ "success": false, "error": error }),
    };
    reply["consoleOutput"] = json!(execution.console_output);
    reply["executionTime"] = json!(execution.execution_time.as_secs_f64() * 1_000.0);
    reply["memoryUsed"] = json!(execution.memory_used);
    reply["cpuTime"] = json!(execution.cpu_time.as_secs_f64() * 1_000.0);
    reply["isolation"] = json!(execution.isolation);
    Ok(reply)
}

async fn time_on_a_warm_pool(sandbox: &Sandbox, file: &str, rounds: usize) -> Outcome {
    let mut times = Vec::new();
    let mut reply = run_tool(sandbox, file, "{}").await?;
    for _ in 0..rounds {
        tokio::time::sleep(Duration::from_millis(20)).await;
        let started = Instant::now();
        reply = run_tool(sandbox, file, "{}").await?;
        times.push(started.elapsed());
    }
    times.sort();
    Ok(
        json!({ "medianMs": times.get(rounds / 2).ok_or(USAGE)?.as_secs_f64() * 1_000.0, "result": reply["result"] }),
    )
}

/// Does what native code could try in a worker, and gives the kind of each error.
fn try_before_and_after_seccomp(file: &str, address: SocketAddr) -> Value {
    let attempt = || {
        let kind = |error: io::Error| format!("{:?}", error.kind());
        json!({ "file": fs::read(file).err().map(kind), "socket": TcpStream::connect(address).err().map(kind) })
    };
    let before = attempt();
    let is_applied = toolvouch_sandbox::restrict_system_calls();
    json!({ "before": before, "applied": is_applied, "after": attempt() })
}

/// Answers each request with a description of it, and touches no network.
struct Echo;

impl Fetch for Echo {
    fn fetch(&self, request: FetchRequest) -> BoxFuture<'_, Result<FetchResponse, FetchFailure>> {
        let FetchRequest { method, url, headers, body, .. } = request;
        let echo = json!({ "method": method, "url": url, "headers": headers, "body": String::from_utf8_lossy(&body) });
        Box::pin(std::future::ready(Ok(FetchResponse {
            status: 200,
            status_text: "OK".to_owned(),
            headers: vec![("content-type".to_owned(), "application/json".to_owned())],
            url,
            redirected: false,
            body: echo.to_string().into_bytes(),
        })))
    }
}
