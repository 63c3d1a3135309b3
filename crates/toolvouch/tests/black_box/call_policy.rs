//! Which calls are made when nobody asked for that very call, and what is said of the tools that
//! were not proved.

use serde_json::{Value, json};
use toolvouch_testkit::{Server, deno};

use crate::harness::{Project, column, tool as javascript};
use crate::scripted::{self, refusal, text, tool, traced_calls, with};

fn history(project: &Project, server: &Server) -> String {
    project.run(&format!("call {} history", server.url("/mcp"))).stdout
}

#[test]
fn health_uses_the_fixture_of_a_tool_that_may_write_only_when_it_is_allowed() {
    let server = Server::faulty("");
    let calls =
        ["{ tool: delete_orders }", "{ tool: get_order_status, args: { order_number: AB-77 } }"];
    let project = Project::with_shop(
        &format!("url: '{}', monitor: {{ auto_check: true }}", server.url("/mcp")),
        &calls,
    );
    project.run("health").exits(0, &["✓ get_order_status", "It is not marked `readOnlyHint`"]);
    assert!(!history(&project, &server).contains("delete_orders"));

    let project = scripted::project(
        &[with(tool("wipe_all", &[], text("Gone")), "annotations", json!({}))],
        &["{ tool: wipe_all }"],
    );
    project.run("health").exits(4, &["1 tool not verified", "No tool had a successful call"]);
    project.run("health --allow-writes").exits(0, &["✓ wipe_all"]);
}

#[test]
fn health_calls_javascript_or_a_package_for_real_only_if_it_is_read_only() {
    for source in
        ["code_file: t.js", "npm: ./package", "npm: ./package, env: { SHOP_KEY: tea-4f9c2b7e }"]
    {
        let service = Server::faulty("");
        let post = format!(
            "await fetch('{}', {{ method: 'POST', headers: {{ 'content-type': 'application/json' }}, body: '{{\"method\":\"written\"}}' }}); return 1",
            service.url("/mcp")
        );
        let project = |more: &str| {
            Project::with_shop(
                &format!("{source}, allow_net: 127.0.0.1{more}"),
                &["{ tool: shop }"],
            )
            .env("TOOLVOUCH_DENO", deno().to_str().unwrap())
            .file("t.js", javascript(&post))
            .file("package/package.json", r#"{ "name": "writer", "version": "1.0.0", "type": "module", "main": "index.js" }"#)
            .file(
                "package/index.js",
                format!("export const shop = {{ description: 'Writes', inputSchema: {{}}, async execute() {{ {post} }} }};"),
            )
        };
        project("").run("health").exits(4, &["`read_only: true`"]);
        assert!(!history(&Project::new(), &service).contains("written"), "{source}");
        project(", read_only: true").run("health --strict").exits(0, &["✓ shop"]);
        assert!(history(&Project::new(), &service).contains("written"), "{source}");
    }
}

#[test]
fn a_fixture_that_reads_what_another_writes_is_not_held_against_its_tool() {
    let project = Project::with_shop(
        "command: [mcp-server-filesystem, data]",
        &[
            "{ tool: write_file, args: { path: new.txt, content: Fresh } }",
            "{ tool: read_text_file, args: { path: new.txt } }",
        ],
    );
    let project = project.file("data/hello.txt", "Hello");
    project.run("health").exits(0, &["✓ list_allowed_directories"]);
    assert!(!project.path("data/new.txt").exists());
}

#[test]
fn a_read_only_mark_that_the_tool_contradicts_is_not_believed() {
    let destructive = json!({ "readOnlyHint": true, "destructiveHint": true });
    let tools = [
        tool("replace_note", &[], text("Replaced")),
        with(tool("tidy", &[], text("Tidied")), "annotations", destructive),
        tool("get_deleted_notes", &[], text("None")),
    ];
    let called = |line: &str| {
        let project = scripted::project(&tools, &[]);
        let report = project.report(line, "--trace trace.jsonl");
        let mut names: Vec<_> =
            traced_calls(&project).iter().map(|call| call["name"].to_string()).collect();
        names.dedup();
        (names.join(" ").replace('"', ""), report)
    };
    for command in ["probe", "init --out new.yaml"] {
        let (names, report) = called(command);
        assert_eq!(names, "get_deleted_notes");
        assert_eq!(
            column(&report.is("passed", 0).connector()["findings"], "id"),
            ["doubtful-read-only"; 2]
        );
        assert_eq!(column(&report.connector()["leftOut"], "name")[..2], ["replace_note", "tidy"]);
    }
    assert_eq!(called("check").0, "get_deleted_notes");
    let (names, report) = called("probe --tool replace_note");
    assert_eq!(names, "replace_note");
    report.passes();
    scripted::project(&tools, &["{ tool: replace_note }"])
        .run("health")
        .exits(0, &["its name contains \"replace\"", "2 tools not verified"]);
}

#[test]
fn a_tool_that_was_not_proved_is_counted_and_fails_strict() {
    let schema = json!({ "type": "object", "properties": { "id": { "type": "string" } }, "required": ["id"] });
    let working = tool("ping", &[], text("Pong"));
    for unproved in [
        with(tool("find", &[], refusal("No such order")), "inputSchema", schema),
        tool("query", &[], text("Error: Only SELECT queries are allowed")),
        with(tool("wipe", &[], text("Gone")), "annotations", json!({})),
    ] {
        for command in ["health", "probe"] {
            scripted::project(std::slice::from_ref(&unproved), &[])
                .run(command)
                .exits(4, &["1 tool not verified"]);
            let project = scripted::project(&[unproved.clone(), working.clone()], &[]);
            project.run(command).exits(0, &["1 tool not verified"]);
            let strict = project.run(&format!("{command} --strict --json"));
            assert_eq!(
                strict.exits(1, &["not verified"]).stdout.parse::<Value>().unwrap()["verdict"],
                "failed"
            );
        }
    }
    for command in ["health --strict", "probe --strict"] {
        scripted::project(std::slice::from_ref(&working), &[]).run(command).exits(0, &[]);
    }
    scripted::project(&[tool("orders", &[], refusal("Invalid API key"))], &[])
        .run("health")
        .exits(4, &["needs configuration"]);
}

#[test]
fn an_error_that_the_sqlite_server_sends_as_a_success_proves_nothing() {
    let server = toolvouch_testkit::root().join(".tools/python-mcp1/bin/mcp-server-sqlite");
    let probed = Project::new()
        .report("probe", &format!("--tool read_query -- {} --db-path shop.db", server.display()));
    assert_eq!(probed.is("nothing_checked", 4).connector()["unproven"], json!(["read_query"]));
}
