use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use toolvouch_testkit::{Server, program, root};

use super::hosted::{ADMIN, Database, ERAS, Hosted, call_tool, rpc, sdk, text};
use crate::harness::{Project, SHIPPED, assert_says, column};

#[test]
fn the_sdk_the_api_and_the_command_line_get_the_same_verdict() {
    let cases = [
        ("", "passed", 0),
        ("breaks-output-schema", "failed", 1),
        ("--token ${UNSET}", "could_not_run", 3),
    ];
    for (switches, verdict, exit_code) in cases {
        let project = Project::with_shop(&format!("command: 'faulty-mcp {switches}'"), &[SHIPPED]);
        let server = Hosted::of(project, Database::Sqlite, "--suite toolvouch.yaml");
        let local = server.project.check("");
        let step = local.is(verdict, exit_code).connector()["firstFailedStep"].clone();
        let fix = step.as_str().map_or(Value::Null, |step| local.step(step)["fix"].clone());
        let by_api = server.ok("POST /api/runs", json!({ "wait": true }));
        assert_eq!(
            json!([
                by_api["verdict"],
                by_api["summary"],
                by_api["connectors"][0]["firstFailedStep"]
            ]),
            json!([verdict, local.report["summary"], step])
        );
        for (era, target) in ERAS.into_iter().flat_map(|era| {
            [format!("{}/mcp", server.base), json!(["toolvouch", "mcp"]).to_string()]
                .map(|target| (era, target))
        }) {
            let seen = sdk(
                &server.project,
                era,
                &target,
                ADMIN,
                Some(("verify_tenant_private_tools", json!({}))),
            );
            let said = &seen["result"]["structuredContent"];
            assert_eq!(
                json!([said["verdict"], said["firstFailedStep"], said["fix"]]),
                json!([verdict, step, fix]),
                "{era} {target}"
            );
            assert_eq!(
                column(&seen["tools"], "name").contains(&"list_runs"),
                target.starts_with("http")
            );
            // Over stdio the SDK drops a notification that it reads together with the response.
            assert!(
                !target.starts_with("http")
                    || seen["progress"]
                        .as_array()
                        .unwrap()
                        .contains(&json!(format!("shop: {verdict}"))),
                "{seen}"
            );
        }
    }
}

#[test]
fn our_own_server_passes_our_own_check_in_every_revision() {
    let server = Hosted::new(Database::Sqlite, "");
    server.ok("PUT /api/connectors/js", json!({ "code": "const execute = () => 'four'" }));
    let calls = [
        "{ tool: set_fixtures, args: { connector: js, fixtures: { calls: [{ tool: js, expect: { contains: four } }] } } }",
        "{ tool: verify_tenant_private_tools, args: { connectors: [js] }, select: $.verdict, expect: { equals: passed }, capture: { run: $.runId } }",
        "{ tool: get_run, args: { id: '{{run}}' }, select: $.source, expect: { equals: mcp } }",
        "{ tool: get_run_report, args: { id: '{{run}}' }, expect: { contains: '1 of 1 fixture passed' } }",
        "{ tool: list_runs, select: '$.data[0].id', expect: { equals: '{{run}}' } }",
        "{ tool: list_executions, args: { run: '{{run}}' }, expect: { contains: four } }",
        "{ tool: list_connectors, select: '$.data[0].lastRun.verdict', expect: { equals: passed } }",
        "{ tool: validate_tool_code, args: { code: 'x(' }, expect: { contains: SyntaxError } }",
        "{ tool: test_tool_code, args: { code: 'const execute = () => 2 + 2' }, select: $.result, expect: { equals: 4 } }",
        "{ tool: run_test_script, args: { test: 'test(1 + ``, () => assert.ok(res))', result: {} }, select: $.passed, expect: { equals: true } }",
        "{ tool: get_run, args: { id: 7 }, expect_error: true, expect: { contains: '`id` is invalid' } }",
    ];
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        let settings = format!(
            "url: '{}/mcp', protocol: '{revision}', headers: {{ Authorization: Bearer {ADMIN} }}",
            server.base
        );
        Project::with_shop(&settings, &calls).check("--strict").passes();
    }
}

#[test]
fn the_gateway_serves_published_servers_in_either_era() {
    let server = Hosted::new(Database::Sqlite, "--allow-net 127.0.0.1");
    let shops = ERAS.map(|era| Server::faulty(&format!("--revision {era}")));
    for (name, shop, publish) in
        [("old", &shops[0], true), ("new", &shops[1], true), ("private", &shops[0], false)]
    {
        server.ok(
            &format!("PUT /api/connectors/{name}"),
            json!({ "url": shop.url("/mcp"), "publish": publish }),
        );
    }
    let token = server.token("assistant", "default");
    for (era, name) in [(ERAS[0], "new"), (ERAS[1], "old")] {
        let seen = server.with_sdk(
            era,
            "/mcp/gateway",
            &token,
            Some((&format!("{name}__sleep"), json!({ "ms": 200 }))),
        );
        assert_eq!(
            json!([seen["result"]["content"][0]["text"], seen["progress"]]),
            json!(["Awake", ["1 of 2"]])
        );
        let names = column(&seen["tools"], "name");
        assert!(
            names.contains(&"old__echo")
                && names.contains(&"new__echo")
                && !names.concat().contains("private")
        );
    }
    let call = |name: &str, arguments| {
        call_tool(&server.bearing(&token), "/mcp/gateway", name, arguments).json()
    };
    let unusual = json!({ "content": [{ "type": "text", "text": "ada@example.com" }], "unheardOf": 12345678901234567890123_u128 });
    assert_eq!(call("new__reply", json!({ "result": unusual }))["result"], unusual);
    assert_eq!(call("old__throw", json!({}))["result"]["isError"], true);
    for name in ["private__echo", "old", "old__nothing"] {
        assert_eq!(call(name, json!({}))["error"]["code"], -32602, "{name}");
    }
    server.ok("PUT /api/connectors/unset", json!({ "url": "${NOWHERE}", "publish": true }));
    assert!(!call("unset__echo", json!({})).to_string().contains("NOWHERE"));
    assert_says(&rpc(&server, "/mcp/gateway", "tools/list", json!({})).text, &["old__echo"]);
}

#[test]
fn the_conformance_suites_server_scenarios_that_need_no_fixture_tools_pass() {
    let server = Hosted::new(Database::Sqlite, "");
    let port = server.base.rsplit(':').next().unwrap();
    let proxy = Server::printing_its_port(
        program("node")
            .arg(root().join("crates/toolvouch/tests/clients/add-token.mjs"))
            .args([port, ADMIN]),
    );
    let in_both = [
        "tools-list",
        "prompts-list",
        "resources-list",
        "completion-complete",
        "dns-rebinding-protection",
    ];
    let older = ["server-initialize", "ping", "logging-set-level"];
    let newer = [
        "server-stateless",
        "caching",
        "http-header-validation",
        "sep-2164-resource-not-found",
        "server-sse-multiple-streams",
    ];
    for (revision, own) in [(ERAS[0], &older[..]), (ERAS[1], &newer[..])] {
        for scenario in in_both.iter().chain(own) {
            let mut suite = program("conformance");
            suite.args([
                "server",
                "--url",
                &proxy.url("/mcp"),
                "--scenario",
                scenario,
                "--spec-version",
                revision,
            ]);
            let printed = String::from_utf8(
                suite.current_dir(server.project.path("")).output().unwrap().stdout,
            )
            .unwrap();
            // Four of this scenario's checks call the suite's own fixture tools.
            let untestable = if *scenario == "server-stateless" { 4 } else { 0 };
            assert_eq!(
                printed.matches("Not testable: server does not list the diagnostic tool").count(),
                untestable,
                "{printed}"
            );
            assert!(
                printed.contains(&format!(", {untestable} failed, 0 warnings"))
                    && !printed.contains("Passed: 0/"),
                "{revision} {scenario}:\n{printed}"
            );
        }
    }
}

#[test]
fn bad_lines_on_stdio_are_answered_and_the_next_request_works() {
    let project = Project::new();
    let mut process = project
        .command("mcp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let verify = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "verify_tenant_private_tools" } });
    let input = format!("{{\n[]\n\r\n{}\n{verify}\r\n", "x".repeat(9 << 20));
    process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = String::from_utf8(process.wait_with_output().unwrap().stdout).unwrap();
    let last = output.lines().last().unwrap().parse::<Value>().unwrap();
    let refusals = output.matches("\"error\"").count();
    assert_eq!(
        (text(&last["result"]["structuredContent"]["verdict"]).as_str(), refusals),
        ("nothing_checked", 3),
        "{output}"
    );
}

#[test]
fn our_own_server_passes_lint() {
    let project = Project::with_shop("command: faulty-mcp", &[SHIPPED]);
    let own = format!("-- '{}' mcp", env!("CARGO_BIN_EXE_toolvouch"));
    project.report("lint", &own).passes();
}
