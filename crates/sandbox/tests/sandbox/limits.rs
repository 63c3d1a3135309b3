//! Each limit lets through what is at it, and names itself for what is past it.

use std::time::Duration;

use serde_json::json;
use toolvouch_sandbox::{Limits, ToolRun};

use crate::harness::{
    check, execute, failure, messages, outcome, plain, sandbox, sandbox_with, tool, within,
};

#[tokio::test]
async fn source_and_params_are_refused_with_no_worker() {
    let sandbox = toolvouch_sandbox::Sandbox::new("no-such-program".into(), Limits::default());
    let long = " ".repeat((1 << 20) + 1);
    let params = json!("a".repeat(4 << 20));
    let table = [
        (plain(&long), "The source is larger than the limit of 1 MiB"),
        (ToolRun { params: &params, ..plain("") }, "The params are larger than the limit of 4 MiB"),
    ];
    for (run, message) in table {
        let error = failure(&sandbox, run).await;
        assert_eq!((error.message.as_str(), error.is_from_sandbox), (message, true));
    }
    let validation = sandbox.validate(&long).await.unwrap();
    assert!(!validation.valid && validation.errors[0].message.contains("1 MiB"));
}

#[tokio::test]
async fn source_and_params_at_their_limits_run() {
    let mut code = tool("return params.length");
    code += &" ".repeat((1 << 20) - code.len());
    let params = json!("a".repeat((4 << 20) - 2));
    assert_eq!(
        outcome(&execute(&sandbox(), ToolRun { params: &params, ..plain(&code) }).await),
        (4 << 20) - 2
    );
}

#[tokio::test]
async fn results_are_limited() {
    let sandbox =
        sandbox_with(Limits { result_bytes: 1024, console_bytes: 1024, ..Limits::default() });
    let too_large = json!("StructureError: The result is larger than the limit of 1 KiB");
    let table = [
        (tool("return 'a'.repeat(1022)"), json!("a".repeat(1022))),
        (tool("return 'a'.repeat(1023)"), too_large.clone()),
        (tool("return 'a'.repeat(3e6)"), too_large),
        (
            tool("return JSON.parse('['.repeat(128) + ']'.repeat(128))"),
            json!("StructureError: The result is nested deeper than the limit of 127 levels"),
        ),
    ];
    check(&sandbox, &table).await;
    let error = failure(&sandbox, plain(&tool("throw new Error('a'.repeat(3e6))"))).await;
    assert!(error.kind == "Error" && error.message.len() < 40_000);
}

#[tokio::test]
async fn console_output_is_cut_once() {
    let table = [
        ("for (let i = 0; i < 1000; i++) console.log('a')", 1000, "a"),
        ("for (let i = 0; i < 3000; i++) console.log('a')", 1001, "limit of 1000 entries"),
        ("for (let i = 0; i < 9; i++) console.log('a'.repeat(2 ** 18))", 5, "limit of 1 MiB"),
        ("console.log('a'); console.log('a'.repeat(1e7)); console.log('b')", 2, "limit of 1 MiB"),
    ];
    let sandbox = sandbox();
    for (body, count, ending) in table {
        let execution = execute(&sandbox, plain(&tool(&format!("{body}; return 1")))).await;
        let messages = messages(&execution.console_output);
        assert_eq!((outcome(&execution), messages.len()), (json!(1), count), "{body}");
        assert!(messages[count - 1].ends_with(ending), "{body}");
    }
}

#[tokio::test]
async fn a_run_cannot_ask_for_more_time_than_the_limit() {
    let sandbox =
        sandbox_with(Limits { tool_time: Duration::from_millis(300), ..Limits::default() });
    let error = failure(&sandbox, within(60_000, &tool("for (;;) {}"))).await;
    assert!(error.kind == "Timeout" && error.message.contains("limit of 300"), "{error:?}");
}

#[tokio::test]
async fn a_promise_that_cannot_settle_does_not_wait_for_the_limit() {
    let execution = execute(&sandbox(), plain(&tool("await new Promise(() => {})"))).await;
    assert_eq!(
        outcome(&execution),
        "Timeout: The tool waits for a promise that nothing can settle"
    );
    assert!(execution.execution_time < Duration::from_secs(10));
}
