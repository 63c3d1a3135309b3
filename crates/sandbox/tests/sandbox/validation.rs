//! Validation in both directions: what it must catch, and what it must leave alone.

use serde_json::json;
use toolvouch_core::model::validation::{Remark, Validation};
use toolvouch_sandbox::Sandbox;

use crate::harness::{sandbox, tool};

const BLOCKED: [&str; 15] = [
    "require",
    "importScripts",
    "module",
    "exports",
    "eval",
    "Function",
    "WebAssembly",
    "process",
    "Deno",
    "Bun",
    "__dirname",
    "__filename",
    "Worker",
    "XMLHttpRequest",
    "WebSocket",
];

async fn validate(sandbox: &Sandbox, code: &str) -> Validation {
    let validation = sandbox.validate(code).await.unwrap_or_else(|error| panic!("{error}\n{code}"));
    assert_eq!(validation.valid, validation.errors.is_empty(), "{code}");
    validation
}

fn kinds(remarks: &[Remark]) -> Vec<&str> {
    remarks.iter().map(|remark| remark.kind.as_str()).collect()
}

#[tokio::test]
async fn the_json_is_as_documented() {
    let validation = validate(&sandbox(), &tool("  const fs = require('fs');")).await;
    let suggestion = "A tool has no files: pass the data in `params`, or get it with `fetch`";
    let error = format!("require() is not allowed, so \"fs\" cannot be loaded. {suggestion}");
    let expected = json!({
        "valid": false,
        "errors": [{ "type": "SecurityViolation", "message": error, "line": 2, "column": 14 }],
        "warnings": [{ "type": "BlockedFeature", "message": "require() is not allowed", "line": 2, "column": 14 }],
        "blockedFeatures": ["require", "fs"],
        "suggestions": [suggestion],
    });
    assert_eq!(json!(validation), expected);
}

#[tokio::test]
async fn each_blocked_name_is_caught_once() {
    let uses = [
        "NAME(); NAME()",
        "return { NAME }",
        "{ let NAME } return `${NAME}`",
        "globalThis.NAME",
        "globalThis?.['NAME']",
        "const { NAME: mine } = globalThis",
        "(globalThis as any).NAME",
    ];
    let sandbox = sandbox();
    for name in BLOCKED {
        for body in uses.map(|body| body.replace("NAME", name)) {
            let validation = validate(&sandbox, &tool(&body)).await;
            assert_eq!(kinds(&validation.errors), ["SecurityViolation"], "{body}");
            assert_eq!(kinds(&validation.warnings), ["BlockedFeature"], "{body}");
            assert_eq!(
                (validation.blocked_features, validation.suggestions.len()),
                (vec![name.to_owned()], 1)
            );
        }
    }
}

#[tokio::test]
async fn the_same_words_are_fine_elsewhere() {
    let elsewhere =
        "// NAME('fs')\nreturn ['NAME()', `NAME`, /NAME/, params.NAME, { NAME: 1, NAME() {} }]";
    let locals =
        ["const NAME = params; NAME()", "return (NAME) => NAME.env", "NAME(); function NAME() {}"];
    let sandbox = sandbox();
    let mut bodies = vec![
        elsewhere.replace("NAME", "import"),
        "const globalThis = params; return globalThis.process".to_owned(),
        "return params.check instanceof Function".to_owned(),
        "let run: Function, env: typeof process.env; return [run, env]".to_owned(),
    ];
    for name in BLOCKED {
        bodies.extend(locals.iter().chain([&elsewhere]).map(|body| body.replace("NAME", name)));
    }
    for body in bodies {
        let validation = validate(&sandbox, &tool(&body)).await;
        assert!(validation.valid && validation.warnings.is_empty(), "{body}\n{validation:?}");
    }
}

#[tokio::test]
async fn modules_are_named() {
    let table: &[(&str, &[&str])] = &[
        ("import fs from 'node:fs'", &["import", "node:fs"]),
        ("import 'side-effect'", &["import", "side-effect"]),
        ("await import(`http`)", &["import", "http"]),
        ("await import(String(1))", &["import"]),
        ("import.meta.url", &["import"]),
        ("export * from 'a'; export { b } from 'b'", &["import", "a", "b"]),
        ("import fs = require('fs')", &["require", "fs"]),
        ("globalThis.require('fs'); require('http')", &["require", "fs", "http"]),
        ("declare const process: any; process.env", &["process"]),
        ("import type A from 'a'; import { type B } from 'b'; export type { C } from 'c'", &[]),
    ];
    let sandbox = sandbox();
    for (top, blocked) in table {
        let validation = validate(&sandbox, &format!("{top};\n{}", tool(""))).await;
        assert_eq!(
            (validation.valid, &validation.blocked_features[..] == *blocked),
            (blocked.is_empty(), true),
            "{top}\n{validation:?}"
        );
    }
    assert!(validate(&sandbox, &tool("require('https')")).await.suggestions[0].contains("`fetch`"));
}

#[tokio::test]
async fn broken_sources_have_one_error() {
    let table = [
        ("", "StructureError"),
        ("function run() { function execute() {} }", "StructureError"),
        ("const execute = 'text'", "StructureError"),
        ("export default { run() {} }", "StructureError"),
        ("type execute = () => void", "StructureError"),
        ("function execute( {", "SyntaxError"),
        ("function execute() { return /(/ }", "SyntaxError"),
        ("function execute() { @execute class A {} }", "SyntaxError"),
        ("function execute() {} return", "SyntaxError"),
        ("function execute() {} }); (async () => {", "SyntaxError"),
    ];
    let sandbox = sandbox();
    for (code, kind) in table {
        assert_eq!(kinds(&validate(&sandbox, code).await.errors), [kind], "{code}");
    }
}

#[tokio::test]
async fn warnings_leave_a_tool_valid_and_repeat_no_value() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    let table: &[(&str, &[&str])] = &[
        (&format!("return '{key}'"), &["HardCodedKey"]),
        (&format!("const token = '{key}'"), &["HardCodedKey"]),
        ("const apiKey = 'a1B2a1B2a1B2'", &["HardCodedKey"]),
        ("return { password: 'a1B2a1B2a1B2' }", &["HardCodedKey"]),
        ("const apiKey = config.API_KEY, token = '', city = 'a1B2a1B2a1B2'", &[]),
        ("console.log(config)", &["LoggedSecret"]),
        ("console.warn(`key: ${config.WEATHER_KEY}`)", &["LoggedSecret"]),
        ("const token = config.A; console.log('a' + JSON.stringify({ token }))", &["LoggedSecret"]),
        ("console.log(params, config.BASE_URL, !!config.API_KEY, config.API_KEY.length)", &[]),
        ("missing(); missing()", &["UndefinedName"]),
        (
            "return [typeof missing, arguments, undefined, fetch, URL, Buffer, Intl, crypto, Map]",
            &[],
        ),
        ("for (;;) {}", &[]),
    ];
    let sandbox = sandbox();
    for (body, expected) in table {
        let validation = validate(&sandbox, &tool(body)).await;
        assert_eq!(
            (validation.valid, &kinds(&validation.warnings)[..]),
            (true, *expected),
            "{body}"
        );
        assert!(!json!(validation).to_string().contains("a1B2"), "{body}");
    }
}

#[tokio::test]
async fn remarks_are_bounded() {
    let body: String =
        (0..5_000).map(|number| format!("missing{number}(require('m{number}'));")).collect();
    let validation = validate(&sandbox(), &tool(&body)).await;
    assert_eq!((validation.errors.len(), validation.warnings.len()), (100, 200));
}
