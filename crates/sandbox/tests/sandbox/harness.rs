use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use toolvouch_core::model::execution::{ConsoleEntry, GuestError};
use toolvouch_sandbox::{
    BoxFuture, Execution, Fetch, FetchFailure, FetchRequest, FetchResponse, Limits, Sandbox,
    ToolRun,
};

pub const DRIVER: &str = env!("CARGO_BIN_EXE_sandbox-driver");

pub fn sandbox() -> Sandbox {
    sandbox_with(Limits::default())
}

pub fn sandbox_with(limits: Limits) -> Sandbox {
    Sandbox::new(DRIVER.into(), limits)
}

/// The source of a tool with this body, which starts on line 2.
pub fn tool(body: &str) -> String {
    format!("async function execute(params, config) {{\n{body}\n}}")
}

/// A run with nothing given, for a test to change.
pub fn plain(code: &str) -> ToolRun<'_> {
    static NO_CONFIG: BTreeMap<String, Value> = BTreeMap::new();
    ToolRun {
        code,
        params: &Value::Null,
        config: &NO_CONFIG,
        timeout: None,
        validates: true,
        fetch: &EchoBody,
        on_console: &|_| {},
    }
}

pub fn within(millis: u64, code: &str) -> ToolRun<'_> {
    ToolRun { timeout: Some(Duration::from_millis(millis)), ..plain(code) }
}

/// A tool's value, or its error as `type: message`.
pub fn outcome(execution: &Execution) -> Value {
    match &execution.result {
        Ok(value) => value.clone(),
        Err(error) => json!(format!("{}: {}", error.kind, error.message)),
    }
}

pub async fn execute(sandbox: &Sandbox, run: ToolRun<'_>) -> Execution {
    let start: String = run.code.chars().take(200).collect();
    sandbox.run_tool(run).await.unwrap_or_else(|error| panic!("{error}\n{start}"))
}

pub async fn failure(sandbox: &Sandbox, run: ToolRun<'_>) -> GuestError {
    execute(sandbox, run).await.result.expect_err("the tool should fail")
}

/// Each source must have its [`outcome`].
pub async fn check(sandbox: &Sandbox, table: &[(impl AsRef<str>, Value)]) {
    for (code, expected) in table {
        let code = code.as_ref();
        assert_eq!(&outcome(&execute(sandbox, plain(code)).await), expected, "{code}");
    }
}

pub fn messages(entries: &[ConsoleEntry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.message.as_str()).collect()
}

pub fn response(url: String, body: Vec<u8>) -> FetchResponse {
    FetchResponse {
        status: 200,
        status_text: "OK".to_owned(),
        headers: Vec::new(),
        url,
        redirected: false,
        body,
    }
}

struct EchoBody;

impl Fetch for EchoBody {
    fn fetch(&self, request: FetchRequest) -> BoxFuture<'_, Result<FetchResponse, FetchFailure>> {
        Box::pin(async { Ok(response(request.url, request.body)) })
    }
}
