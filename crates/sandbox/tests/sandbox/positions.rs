//! An error is placed in the user's own source, whatever we ran in its stead.

use crate::harness::{failure, plain, sandbox};

/// In each source, `^` stands before the place where the error is expected.
const MARKED: &[&str] = &[
    "function execute() { ^missing() }",
    "function execute() {\n  const a = 1;\n  ^missing(a);\n}",
    "function execute() {\r\n  const a = 1;\r\n  ^missing(a);\r\n}",
    "function execute() { 'æøå😀'; ^missing() }",
    "function execute() {\n  'æøå😀'; ^missing() }",
    "export default async function () { ^missing() }",
    "export\ndefault\nfunction execute() { ^missing() }",
    "export const a = 1; export const execute = () => ^missing()",
    "const a = 1;\n^missing();\nfunction execute() {}",
    "interface P {\n  a: 1\n}\n\nfunction execute(p: P): void {\n  const b: string = '😀'; ^missing<P>(b);\n}",
    "enum E { A, B }\ntype T = E;\nexport default (p: T) => { if (E.B) { ^missing() } }",
    "function execute() {\n  return 1 + ^;\n}",
    "function execute() { 'æøå😀' + ^; }",
    "function execute(p: string) {\n  return 1 + ^;\n}",
    "let a;\nlet ^a;\nfunction execute() {}",
    "function execute() {\n  const fs = ^require('fs');\n}",
    "const execute = ^5",
    "function execute() { const a = {}; a.^b() }",
    "function execute() {\n  const a = {}; a.^b() }",
    "function execute() { throw new ^Error('no') }",
    "function execute() {\n  return /a^(/ }",
];

#[tokio::test]
async fn errors_have_their_line_and_column() {
    let sandbox = sandbox();
    for marked in MARKED {
        let (before, _) = marked.split_once('^').unwrap();
        let line = before.matches('\n').count() as u32 + 1;
        let column = before.rsplit('\n').next().unwrap().chars().count() as u32 + 1;
        let error = failure(&sandbox, plain(&marked.replace('^', ""))).await;
        assert_eq!((error.line, error.column), (Some(line), Some(column)), "{marked}\n{error:?}");
    }
}

#[tokio::test]
async fn a_stack_has_only_the_users_frames() {
    let code = "type T = number;\n\nfunction inner(a: T) {\n  structuredClone(missing);\n}\n\
        function execute() {\n  return new Promise(() => setTimeout(function later() { inner(1) }));\n}";
    let error = failure(&sandbox(), plain(code)).await;
    let stack = "ReferenceError: missing is not defined\n    at inner (tool.js:4:19)\n    at later (tool.js:7:58)";
    assert_eq!(error.stack.as_deref(), Some(stack));
}

#[tokio::test]
async fn an_error_from_a_global_is_placed_at_its_call() {
    let error = failure(&sandbox(), plain("function execute() {\n\n  new URL('no');\n}")).await;
    assert_eq!((error.kind.as_str(), error.line), ("TypeError", Some(3)));
    assert_eq!(error.stack.unwrap().lines().count(), 2);
}
