//! The forms that a tool can take, and the ways in which it can end.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde_json::json;
use toolvouch_core::model::execution::{ConsoleEntry, Level};
use toolvouch_sandbox::ToolRun;

use crate::harness::{check, execute, failure, outcome, plain, sandbox, tool};

#[tokio::test]
async fn every_form_of_execute_runs() {
    let forms = [
        "async function execute() { return 7 }",
        "function execute() { return 7 } // a comment with no line break after it",
        "const execute = async () => 7",
        "let execute; execute = () => 7",
        "export async function execute() { return 7 }",
        "export const execute = () => 7",
        "const run = () => 7\nexport { run as execute }",
        "const run = () => 7\nexport { run as default }",
        "export default async function execute() { return 7 }",
        "export default function run() { return 7 }",
        "export default async function () { return 7 }\n[1].length",
        "export default (async () => 7);",
        "const run = () => 7; export default run",
        "export default { seven: 7, execute() { return this.seven } }",
        "#!/usr/bin/env node\nconst execute = () => 7",
        "\u{feff}const execute = () => 7",
        "const seven = await new Promise((done) => setTimeout(done, 1, 7)); const execute = () => seven",
        "function execute() { sloppy = 07; with ({}) return sloppy }",
        "'use strict'; function execute() { return (function () { return this ?? 7 })() }",
        "export function execute() { return (function () { return this ?? 7 })() }",
        r"function execute() { return 'a]{1-_ b'.match(/^[\w-.]+]{\d\-\_\ /)[0].length }",
        "const JSON = 3, Promise = 4; function execute() { return JSON + Promise }",
        "interface P { a?: number }\nasync function execute(p: P): Promise<number> { return 7 as number }",
        "import type { P } from './p'; import { type Q } from 'q'; export const execute = (p: P, q: Q) => 7",
        "enum E { A = 6, B } class C { constructor(private e: E) {} } const execute = () => new C(E.B)['e']",
        "namespace N { export const n = 7 } export default function <T>(p: T) { return N.n! }",
        "const seven: number = await Promise.resolve(7); function execute() { return seven }",
    ];
    check(&sandbox(), &forms.map(|code| (code, json!(7)))).await;
}

#[tokio::test]
async fn a_tool_gets_its_params_and_config_and_is_measured() {
    let code = tool("const held = new Uint8Array(5e6); return [params, config, held.length]");
    let params = json!({ "city": "Tromsø" });
    let config = BTreeMap::from([("KEY".to_owned(), json!("k"))]);
    let execution =
        execute(&sandbox(), ToolRun { params: &params, config: &config, ..plain(&code) }).await;
    assert_eq!(outcome(&execution), json!([params, config, 5_000_000]));
    assert!((5_000_000..7_000_000).contains(&execution.memory_used), "{execution:?}");
    assert!(!execution.execution_time.is_zero());
    assert_eq!(execution.cpu_time.is_zero(), !cfg!(unix));
}

#[tokio::test]
async fn console_entries_are_stamped_and_streamed() {
    let heard = Mutex::new(Vec::new());
    let on_console =
        |entry: &ConsoleEntry| heard.lock().unwrap().push((entry.level, entry.message.clone()));
    let code = tool("console.log('a'); console.error('b')");
    let execution = execute(&sandbox(), ToolRun { on_console: &on_console, ..plain(&code) }).await;
    assert_eq!(
        *heard.lock().unwrap(),
        [(Level::Log, "a".to_owned()), (Level::Error, "b".to_owned())]
    );
    let timestamp = &execution.console_output[0].timestamp;
    assert_eq!(timestamp.len(), "2026-01-15T10:30:00.000Z".len());
    humantime::parse_rfc3339(timestamp).unwrap();
}

#[tokio::test]
async fn the_event_loop_runs_jobs_then_timers() {
    let order = "const seen = [];
        setTimeout(() => seen.push('late'), 30); setTimeout(() => seen.push('soon'), 0);
        Promise.resolve().then(() => seen.push('job'));
        await new Promise((done) => setTimeout(done, 60)); return seen";
    let table = [
        (tool(order), json!(["job", "soon", "late"])),
        (
            tool("const p = Promise.reject(1); await 0; return p.catch(() => 'caught')"),
            json!("caught"),
        ),
        (tool("return new Date(0).getHours() + new Date(0).getTimezoneOffset()"), json!(0)),
    ];
    check(&sandbox(), &table).await;
}

#[tokio::test]
async fn only_the_sandbox_speaks_for_the_sandbox() {
    let table = [
        ("throw new TypeError('no')", "TypeError", false),
        ("throw Object.assign(new Error('no'), { name: 'Timeout' })", "Timeout", false),
        ("JSON.parse('{')", "SyntaxError", false),
        ("const again = () => 1 + again(); again()", "RangeError", false),
        (
            "Promise.reject(new URIError('no')); await new Promise((done) => setTimeout(done, 50))",
            "URIError",
            false,
        ),
        (
            "queueMicrotask(() => { throw new URIError('no') }); await new Promise(() => {})",
            "URIError",
            false,
        ),
        ("await new Promise(() => setTimeout(() => 'a'.repeat(2 ** 31)))", "RangeError", false),
        (
            "await new Promise(() => setTimeout(() => { throw new InternalError('no') }))",
            "InternalError",
            false,
        ),
        ("await new Promise(() => {})", "Timeout", true),
        ("const loop = {}; loop.loop = loop; return loop", "StructureError", true),
        ("return )", "SyntaxError", true),
        ("return /(/", "SyntaxError", true),
        ("return process.env", "SecurityViolation", true),
    ];
    let sandbox = sandbox();
    for (body, kind, is_from_sandbox) in table {
        let error = failure(&sandbox, plain(&tool(body))).await;
        assert_eq!((error.kind.as_str(), error.is_from_sandbox), (kind, is_from_sandbox), "{body}");
    }
}

#[tokio::test]
async fn recursion_goes_thousands_of_calls_deep() {
    let code = tool("const depth = (n) => n && 1 + depth(n - 1); return depth(5000)");
    check(&sandbox(), &[(code, json!(5000))]).await;
}
