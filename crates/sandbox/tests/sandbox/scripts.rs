//! What the parent makes of a test script's rows.

use std::time::Duration;

use serde_json::json;
use toolvouch_core::model::catalog::Kind;
use toolvouch_core::model::execution::{ScriptRun, TestStatus};
use toolvouch_sandbox::{Limits, Sandbox};

use crate::harness::{messages, sandbox, sandbox_with};

async fn run(sandbox: &Sandbox, source: &str) -> ScriptRun {
    let result = json!({ "content": [{ "type": "text", "text": "4" }] });
    sandbox
        .run_script(source, Kind::Tool, &result, Some(12), &json!({}))
        .await
        .unwrap_or_else(|error| panic!("{error}\n{source}"))
}

#[tokio::test]
async fn rows_and_errors_survive_each_ending() {
    let table: &[(&str, &[bool], Option<&str>)] = &[
        ("test('a', () => expect([res.body, res.responseTime]).to.eql([4, 12]))", &[true], None),
        (
            "const n: number = await res.body; test('a', (): void => assert.equal(n, 4))",
            &[true],
            None,
        ),
        ("test('a', () => expect(typeof process).to.equal('undefined'))", &[true], None),
        ("test('a', () => assert.fail()); test('b', async () => assert(1))", &[false, true], None),
        (
            "test('a', () => new Promise(() => {})); test('b', () => assert(1))",
            &[false, true],
            None,
        ),
        (
            "test('a', () => assert(1)); test('b', () => { for (;;) {} })",
            &[true, false],
            Some("Timeout"),
        ),
        (
            "test('a', () => assert(1)); test('b', () => new ArrayBuffer(2 ** 30))",
            &[true, false],
            Some("MemoryLimit"),
        ),
        (
            "test('a', () => assert(1)); test('b'.repeat(1024), () => assert(1))",
            &[true],
            Some("StructureError"),
        ),
        ("test('a', () => fetch('https://mock.test'))", &[false], None),
        (
            "test('a', () => { throw new InternalError('no') }); test('b', () => assert(1))",
            &[false, true],
            None,
        ),
        ("", &[], Some("StructureError")),
        ("throw new RangeError('no')", &[], Some("RangeError")),
    ];
    let sandbox = sandbox_with(Limits {
        script_time: Duration::from_secs(2),
        result_bytes: 1024,
        ..Limits::default()
    });
    for (source, passes, error) in table {
        let run = run(&sandbox, &format!("console.log('before'); {source}")).await;
        let passed: Vec<_> =
            run.tests.iter().map(|test| test.status == TestStatus::Passed).collect();
        assert_eq!(
            (&passed[..], run.error.as_ref().map(|error| error.kind.as_str())),
            (*passes, *error),
            "{source}"
        );
        assert_eq!(run.passed, error.is_none() && !passes.contains(&false), "{source}");
        assert_eq!(messages(&run.console_output), ["before"], "{source}");
    }
}

#[tokio::test]
async fn a_null_is_kept_apart_from_no_value() {
    let run =
        run(&sandbox(), "test('a', () => expect(null).to.equal(1.5)); test('b', () => {})").await;
    let values: Vec<_> = run.tests.into_iter().map(|test| (test.actual, test.expected)).collect();
    assert_eq!(values, [(Some(json!(null)), Some(json!(1.5))), (None, None)]);
}

#[tokio::test]
async fn errors_in_a_script_have_positions() {
    let table = [
        ("test('a', () => {\n  1 + ;\n})", "SyntaxError", 2, 7),
        ("\nimport { expect } from 'chai'; expect()", "SyntaxError", 2, 1),
        ("type T = 1;\n\nconst a: T = missing;", "ReferenceError", 3, 14),
    ];
    let sandbox = sandbox();
    for (source, kind, line, column) in table {
        let error = run(&sandbox, source).await.error.unwrap();
        assert_eq!(
            (error.kind.as_str(), error.line, error.column),
            (kind, Some(line), Some(column)),
            "{source}"
        );
    }
}
