//! `check` and `health` on published tool packages, and on tools that are made with published
//! frameworks.

use serde_json::{Value, json};
use toolvouch_testkit::{deno, root};

use crate::harness::{Project, assert_says, column};
use crate::javascript_outcomes::{HIDES_WRONG_URL, MOCKS_RIGHT_URL};

fn suite(settings: &str, calls: &[&str]) -> Project {
    Project::with_shop(settings, calls).env("TOOLVOUCH_DENO", deno().to_str().unwrap())
}

fn published(name: &str, settings: &str, calls: &[&str]) -> Project {
    let folder = root().join(".tools/node/node_modules").join(name);
    suite(&format!("npm: '{}', {settings}", folder.display()), calls)
}

/// A package with this source, whose dependencies are the installed ones.
fn own_package(manifest: Value, source: &str, calls: &[&str]) -> Project {
    let mut manifest = manifest;
    manifest["name"] = "own".into();
    manifest["type"] = "module".into();
    manifest["main"] = "index.js".into();
    let project = suite("npm: ./own", calls)
        .file("own/package.json", manifest.to_string())
        .file("own/index.js", source);
    std::os::unix::fs::symlink(
        root().join(".tools/node/node_modules"),
        project.path("node_modules"),
    )
    .unwrap();
    project
}

fn health(project: &Project, flags: &str) -> Value {
    let ran = project.run(&format!("health --json {flags}"));
    ran.stdout.parse::<Value>().unwrap_or_else(|_| panic!("{}", ran.stderr))["tools"].take()
}

#[test]
fn search_packages_pass_on_their_services_answer_and_fail_on_its_errors() {
    let packages = [
        ("@exalabs/ai-sdk", "webSearch", "EXA_API_KEY", "https://api.exa.ai/*"),
        (
            "@perplexity-ai/ai-sdk",
            "perplexitySearch",
            "PERPLEXITY_API_KEY",
            "https://api.perplexity.ai/*",
        ),
        ("@valyu/ai-sdk", "webSearch", "VALYU_API_KEY", "https://api.valyu.ai/*"),
        ("@langchain/tavily", "TavilySearch", "TAVILY_API_KEY", "https://api.tavily.com/*"),
    ];
    for (name, tool, variable, url) in packages {
        let call = |mock: Value, withhold: &[&str]| {
            let expect = json!({ "contains": "Brown Betty" });
            json!({ "tool": tool, "args": { "query": "teapots" }, "mocks": [mock], "withhold": withhold, "expect": expect })
                .to_string()
        };
        let found =
            json!({ "results": [{ "title": "Brown Betty", "url": "https://pots.example/" }] });
        let calls = [
            call(json!({ "url": url, "json": found }), &[]),
            call(
                json!({ "url": url, "status": 503, "json": { "detail": { "error": "Service Unavailable" } } }),
                &[],
            ),
            call(json!({ "url": url, "json": found }), &[variable]),
        ];
        let settings = format!("exports: {tool}, env: {{ {variable}: key-of-the-test }}");
        let checked = published(name, &settings, &calls.each_ref().map(String::as_str)).check("");
        assert_eq!(
            checked.fixture_statuses(),
            ["passed", "failed", "failed"],
            "{name}: {:#}",
            checked.report
        );
        let categories = [1, 2].map(|position| &checked.fixture(position)["category"]);
        assert_eq!(categories, ["transient", "config"], "{name}: {:#}", checked.report);
    }
}

#[test]
fn search_packages_with_no_key_need_configuration() {
    for (name, tool) in
        [("@perplexity-ai/ai-sdk", "perplexitySearch"), ("@valyu/ai-sdk", "webSearch")]
    {
        let tools = health(&published(name, &format!("exports: {tool}"), &[]), "--offline");
        assert_eq!(column(&tools, "status"), ["needs configuration"], "{tools:#}");
    }
}

#[test]
fn a_langchain_tool_is_healthy() {
    let source = "import { tool } from '@langchain/core/tools';
        import { z } from 'zod';
        export const add = tool(({ a }) => `${a + 1}`, { name: 'add', description: 'Adds', schema: z.object({ a: z.number() }) });";
    let manifest = json!({ "dependencies": { "@langchain/core": "1.5.1", "zod": "*" } });
    let project =
        own_package(manifest, source, &["{ tool: add, args: { a: 1 }, expect: { equals: 2 } }"]);
    project.check("").passes();
    assert_eq!(column(&health(&project, "--allow-writes"), "status"), ["healthy"]);
}

#[test]
fn an_openai_agents_tool_that_throws_has_crashed() {
    let source = "import { tool } from '@openai/agents-core';
        import { z } from 'zod';
        const make = (name, execute, more) => tool({ name, description: name, parameters: z.object({ a: z.number() }), execute, ...more });
        export const add = make('add', ({ a }) => Promise.reject(new Error()).catch(() => a + 1));
        export const crash = make('crash', async () => null.id);
        export const excused = make('excused', () => null.id, { errorFunction: () => 'Sorry', timeoutMs: 60000 });";
    let calls = [
        "{ tool: add, args: { a: 1 }, expect: { equals: 2 } }",
        "{ tool: add, args: { a: one }, expect_error: true }",
        "{ tool: crash, args: { a: 1 } }",
        "{ tool: excused, args: { a: 1 } }",
    ];
    let project = own_package(
        json!({ "dependencies": { "@openai/agents-core": "0.20.0", "zod": "*" } }),
        source,
        &calls,
    );
    let checked = project.check("");
    assert_eq!(
        checked.fixture_statuses(),
        ["passed", "passed", "failed", "failed"],
        "{:#}",
        checked.report
    );
    checked.fails_at(
        "fixture_call",
        &["TypeError: Cannot read properties of null", "a bug in the tool"],
    );
    assert_eq!(
        column(&health(&project, "--allow-writes"), "status"),
        ["healthy", "broken", "broken"]
    );
}

#[test]
fn a_package_that_hides_its_failure_fails() {
    let bodies = [
        "setInterval(() => {}, 5); return 'fine'",
        "return { isError: true, content: [] }",
        "Promise.reject(new TypeError('lost')); return 'fine'",
        "setTimeout(() => { throw new TypeError('lost') }); return 'fine'",
        HIDES_WRONG_URL,
    ];
    let tools = bodies.iter().enumerate().map(|(at, body)| {
        format!("export const t{at} = {{ description: 'd', async execute() {{ {body} }} }};")
    });
    let calls = [0, 1, 2, 3, 4].map(|at| format!("{{ tool: t{at}, {MOCKS_RIGHT_URL} }}"));
    let checked =
        own_package(json!({}), &tools.collect::<String>(), &calls.each_ref().map(String::as_str))
            .check("");
    assert_eq!(checked.fixture_statuses(), ["passed", "failed", "failed", "failed", "failed"]);
    for (position, saying) in [(2, "lost"), (3, "lost"), (4, "never used the mock")] {
        assert_says(checked.fixture(position)["message"].as_str().unwrap(), &[saying]);
    }
}

#[test]
fn a_tpmjs_entry_goes_by_its_name_before_its_export_name() {
    let manifest = json!({ "tpmjs": { "tools": [{ "name": "current", "exportName": "former" }] } });
    let source = "export const current = { description: 'd', execute: () => 1 };";
    let tools = health(&own_package(manifest, source, &[]), "--allow-writes");
    assert_eq!(
        [column(&tools, "exportName"), column(&tools, "status")],
        [["current"], ["healthy"]]
    );
}
