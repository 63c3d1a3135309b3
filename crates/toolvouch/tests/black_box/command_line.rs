//! Verdicts, exit codes, and the flags that choose what is checked.

use serde_json::json;
use toolvouch_testkit::Server;

use crate::harness::{Project, SHIPPED, assert_says, check_stdio, column};

fn mixed() -> Project {
    let suite = format!(
        "connectors:
  good: {{ command: faulty-mcp, fixtures: {{ calls: [{SHIPPED}] }} }}
  bare: {{ command: faulty-mcp }}
  empty:
  blocked: {{ command: no-such-program }}
  bad: {{ command: faulty-mcp crashes-at-start }}"
    );
    Project::new().file("toolvouch.yaml", suite)
}

#[test]
fn the_worst_verdict_decides() {
    let project = mixed();
    let mut flags = String::new();
    let order = [
        ("good", "passed", 0),
        ("bare", "reachable_only", 0),
        ("empty", "nothing_checked", 4),
        ("blocked", "could_not_run", 3),
        ("bad", "failed", 1),
    ];
    for (name, verdict, code) in order {
        flags += &format!(" --only {name}");
        project.check(&flags).is(verdict, code);
    }
    let all = project.check("");
    assert_eq!(column(&all.report["connectors"], "verdict"), order.map(|(_, verdict, _)| verdict));
    assert_says(
        all.report["summary"].as_str().unwrap(),
        &["bad at reachable", "reachability only (bare)"],
    );
    project.check("--only good --only bare --strict").is("failed", 1);
}

#[test]
fn nothing_to_check_is_never_green() {
    for flags in ["--only god", "--only good --only god", "--filter no-such-label"] {
        mixed().check(flags).is("nothing_checked", 4);
    }
    for suite in ["", "# only a comment\n", "connectors: {}"] {
        Project::new().file("toolvouch.yaml", suite).check("").is("nothing_checked", 4);
    }
    check_stdio("offers-nothing", &[]).is("nothing_checked", 4);
    Project::new().run("check").exits(2, &["no toolvouch.yaml"]);
    Project::new().run("check suites/*.yaml").exits(2, &["There is no file suites/*.yaml"]);
}

#[test]
fn with_no_fixtures_only_a_harmless_tool_is_called() {
    for (switches, status, calls) in [
        ("", "passed", json!(["list_orders", "history"])),
        ("nothing-read-only", "not_applicable", json!(["history"])),
    ] {
        let server = Server::faulty(switches);
        let checked = Project::new().check(&server.url("/mcp"));
        assert_eq!(checked.is("reachable_only", 0).step("smoke_call")["status"], status);
        let history: Vec<String> = serde_json::from_str(
            &Project::new().run(&format!("call {} history", server.url("/mcp"))).stdout,
        )
        .unwrap();
        assert_eq!(
            json!(
                history
                    .windows(2)
                    .filter(|pair| pair[0] == "tools/call")
                    .map(|pair| &pair[1])
                    .collect::<Vec<_>>()
            ),
            calls
        );
    }
    Project::new()
        .check("--timeout 200ms -- faulty-mcp hangs")
        .fails_at("smoke_call", &["No answer in 200 ms"]);
}

#[test]
fn a_filter_keeps_the_captures_that_its_fixtures_need() {
    let calls = [
        "{ tool: list_orders, capture: { id: '$.orders[0].id' } }",
        "{ tool: crash }",
        "{ tool: echo, label: Second Step, args: { message: '{{id}}' } }",
    ];
    let checked = Project::with_shop("command: faulty-mcp", &calls).check("--filter 'second step'");
    assert_eq!(
        column(&checked.passes().step("fixture_call")["checks"], "target"),
        ["list_orders", "echo"]
    );
}

#[test]
fn a_direct_target_takes_fixtures_and_headers() {
    let server = Server::faulty("--token right-token");
    let project = Project::new()
        .file("calls.json", r#"{"calls": [{"tool": "list_orders", "expect": {"min_items": 2}}]}"#)
        .env("T", "right-token");
    project.check("--fixtures calls.json -- faulty-mcp").passes();
    project
        .check(&format!(
            "{} --fixtures calls.json --header 'Authorization: Bearer ${{T}}'",
            server.url("/mcp")
        ))
        .passes();
}

#[test]
fn connectors_come_from_the_config_of_each_client() {
    let server = Server::faulty("--token right-token");
    let configs = [
        (
            "claude_desktop_config.json",
            json!({ "theme": "dark", "mcpServers": { "shop": { "command": "faulty-mcp", "args": ["--revision", "2025-06-18"] }, "off": { "command": "false", "disabled": true } } }),
        ),
        (
            ".claude.json",
            json!({ "projects": { "/": { "mcpServers": { "shop": { "type": "sse", "url": server.url("/sse"), "headers": { "Authorization": "Bearer ${API_KEY}" } } } } } }),
        ),
        (
            ".cursor/mcp.json",
            json!({ "mcpServers": { "shop": { "url": server.url("/mcp"), "headers": { "Authorization": "Bearer ${env:API_KEY}" } } } }),
        ),
        (
            ".vscode/mcp.json",
            json!({ "inputs": [], "servers": { "shop": { "type": "http", "url": server.url("/mcp"), "headers": { "Authorization": "Bearer ${input:api-key}" } } } }),
        ),
        (
            ".vscode/settings.json",
            json!({ "mcp": { "servers": { "shop": { "command": "faulty-mcp", "envFile": "${workspaceFolder}/local.env" } } } }),
        ),
    ];
    for (name, config) in configs {
        let project = Project::new()
            .file(name, format!("// A comment\n{config:#}"))
            .file("local.env", "A=1")
            .env("API_KEY", "right-token");
        assert_eq!(
            column(
                &project.check(&format!("--from {name}")).is("reachable_only", 0).report["connectors"],
                "name"
            ),
            ["shop"]
        );
    }
}

#[test]
fn a_command_line_that_cannot_be_honoured_is_refused() {
    let project = mixed()
        .file("calls.json", r#"{"calls": [{"tool": "echo"}]}"#)
        .file("other.json", r#"{"mcpServers": {}}"#);
    let cases = [
        ("check --timeout 5", "with its unit"),
        ("check --header 'hunter2hunter2'", "Name: value"),
        ("check --header 'A: b' -- faulty-mcp", "has no effect for a command"),
        ("check --header 'A: b' http://127.0.0.1:1 http://127.0.0.1:2", "several servers"),
        ("check --env hunter2hunter2", "NAME=value"),
        ("check --fixtures calls.json", "one target"),
        ("check --from calls.json", "lists no MCP servers"),
        ("check other.json", "--from"),
        ("check ftp://127.0.0.1", "not a valid URL"),
        ("check npm:git+ssh://example.com/a", "not the name of an npm package"),
        ("check --junit toolvouch.yaml", "would overwrite"),
        ("check --html toolvouch.yaml/report.html", "cannot be written"),
    ];
    for (line, saying) in cases {
        assert!(!project.run(line).exits(2, &[saying]).stderr.contains("hunter2"));
    }
    assert_says(&project.read("toolvouch.yaml"), &["connectors:"]);
}

#[test]
fn completions_are_printed_for_each_shell() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        Project::new().run(&format!("completions {shell}")).exits(0, &["toolvouch", "junit"]);
    }
}
