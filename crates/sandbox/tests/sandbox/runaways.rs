//! Code that would never end, or never stop growing.

use std::time::Duration;

use serde_json::json;
use toolvouch_core::limits::MIB;
use toolvouch_sandbox::{Limits, Sandbox};

use crate::harness::{
    check, execute, failure, messages, plain, sandbox, sandbox_with, tool, within,
};

const ENDLESS: &[&str] = &[
    "for (;;) {}",
    "for (;;) try { for (;;) {} } catch {}",
    "for (;;) new Promise(() => { while (1) {} })",
    "for (;;) await 0",
    "for (;;) 7n ** 300000n",
    "const text = JSON.stringify(Array(100000).fill(1234567)); for (;;) JSON.parse(text)",
    "for (;;) 'a'.repeat(4e6).indexOf('a'.repeat(2e6) + 'b')",
    "for (;;) new Array(2 ** 32 - 1).join('')",
    "for (;;) Array.from({ length: 5e5 }, Math.random).sort()",
    "/(a+)+$/.test('a'.repeat(64) + 'b')",
    "await new Promise(() => setInterval(() => {}, 1))",
    "await new Promise((done) => setTimeout(done, 1e9))",
];

const GREEDY: &[&str] = &[
    "new ArrayBuffer(2 ** 30)",
    "'a'.repeat(2 ** 28).toUpperCase()",
    "const all = []; for (;;) all.push(new Uint8Array(1e6))",
    "let list = null; for (;;) list = { list }",
    "const all = []; for (;;) try { all.push('a' + all.length) } catch {}",
    "const all = new Map(); for (;;) all.set(all.size, [])",
    "for (;;) Promise.reject(1)",
    "const all = []; for (;;) all.push(new TextEncoder().encode('a'.repeat(1e6)))",
];

fn leaving_traces(body: &str) -> String {
    tool(&format!("globalThis.left = Object.prototype.behind = 1; console.log('before'); {body}"))
}

async fn assert_next_is_clean(sandbox: &Sandbox) {
    check(
        sandbox,
        &[(tool("return [typeof left, typeof {}.behind]"), json!(["undefined", "undefined"]))],
    )
    .await;
}

#[tokio::test]
async fn endless_code_times_out() {
    let sandbox = sandbox();
    for body in ENDLESS {
        let execution = execute(&sandbox, within(400, &leaving_traces(body))).await;
        assert_eq!(messages(&execution.console_output), ["before"], "{body}");
        assert!(
            (400..4_000).contains(&execution.execution_time.as_millis()),
            "{body}\n{execution:?}"
        );
        let error = execution.result.unwrap_err();
        assert_eq!((error.kind.as_str(), error.is_from_sandbox), ("Timeout", true), "{body}");
        assert_next_is_clean(&sandbox).await;
    }
}

#[tokio::test]
async fn greedy_code_hits_the_memory_limit() {
    let sandbox = sandbox_with(Limits { tool_memory_bytes: 16 * MIB, ..Limits::default() });
    for body in GREEDY {
        let execution = execute(&sandbox, plain(&leaving_traces(body))).await;
        assert_eq!(messages(&execution.console_output), ["before"], "{body}");
        assert!(
            (1..=16 * MIB as u64 + 8).contains(&execution.memory_used),
            "{body}\n{execution:?}"
        );
        let error = execution.result.unwrap_err();
        assert_eq!((error.kind.as_str(), error.is_from_sandbox), ("MemoryLimit", true), "{body}");
        assert_eq!(error.message, "The tool needed more memory than the limit of 16 MiB");
        assert_next_is_clean(&sandbox).await;
    }
}

#[tokio::test]
async fn garbage_does_not_count_against_the_limit() {
    let sandbox = sandbox_with(Limits { tool_memory_bytes: 32 * MIB, ..Limits::default() });
    let cycles =
        "for (let i = 0; i < 1000; i++) { const a = { b: new Uint8Array(1e5) }; a.a = a } return 1";
    let beside_much_live_data = format!("globalThis.held = new Uint8Array(24 * 2 ** 20); {cycles}");
    check(&sandbox, &[(tool(cycles), json!(1)), (tool(&beside_much_live_data), json!(1))]).await;
}

#[tokio::test]
async fn a_timeout_still_has_measurements() {
    let execution =
        execute(&sandbox(), within(1_000, &tool("const held = new Uint8Array(2e7); for (;;) {}")))
            .await;
    assert!(execution.memory_used >= 20_000_000, "{execution:?}");
    assert!(
        !cfg!(target_os = "linux") || execution.cpu_time > Duration::from_millis(30),
        "{execution:?}"
    );
}

#[tokio::test]
async fn a_flood_of_console_output_does_not_hold_off_the_deadline() {
    let execution =
        execute(&sandbox(), within(400, &tool("for (;;) console.log('a'.repeat(5000))"))).await;
    assert!(execution.execution_time < Duration::from_secs(4));
    assert_eq!(execution.result.unwrap_err().kind, "Timeout");
}

#[tokio::test]
async fn deep_source_is_a_syntax_error() {
    let nested = |open: &str, close: &str| {
        tool(&format!("return {}1{}", open.repeat(100_000), close.repeat(100_000)))
    };
    let sandbox = sandbox();
    for code in [
        nested("[", "]"),
        nested("(", ")"),
        nested("{a:", "}"),
        nested("a=>", ""),
        nested("!", ""),
        nested("[", ""),
    ] {
        let error = failure(&sandbox, plain(&code)).await;
        assert_eq!(
            (error.kind.as_str(), error.message.as_str()),
            ("SyntaxError", "The source is nested too deeply")
        );
        assert_eq!(sandbox.validate(&code).await.unwrap().errors[0].message, error.message);
    }
    assert_next_is_clean(&sandbox).await;
}

#[tokio::test]
async fn deep_values_throw_or_are_refused() {
    let deep = "let deep = []; for (let i = 0; i < 200000; i++) deep = [deep];";
    let sandbox = sandbox();
    for body in [
        "return deep",
        "JSON.stringify(deep)",
        "String(deep)",
        "deep.flat(Infinity)",
        "JSON.parse('['.repeat(1e6))",
    ] {
        let error = failure(&sandbox, plain(&tool(&format!("{deep} {body}")))).await;
        assert!(
            ["RangeError", "StructureError"].contains(&error.kind.as_str()),
            "{body}\n{error:?}"
        );
    }
}
