use serde_json::json;
use toolvouch_testkit::Server;

use super::hosted::{Database, Hosted, call_tool, code, rpc, text};
use crate::harness::{Project, assert_says, column, tool};

on_both_databases!(saves_at_once_each_get_a_version_of_their_own);

fn saves_at_once_each_get_a_version_of_their_own(database: Database) {
    let server = Hosted::new(database, "");
    let save = |number: u32| {
        server.ok(
            "PUT /api/connectors/caf%C3%A9%20a%2Fb",
            json!({ "url": format!("https://example.com/{number}") }),
        )["version"]
            .as_u64()
            .unwrap()
    };
    let mut versions = std::thread::scope(|scope| {
        (0..12)
            .map(|number| scope.spawn(move || save(number)))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|saving| saving.join().unwrap())
            .collect::<Vec<_>>()
    });
    versions.sort();
    assert_eq!(versions, Vec::from_iter(1..=12));
    assert_eq!(column(&server.get("/api/connectors")["data"], "name"), ["café a/b"]);
    let first = server.get("/api/connectors/caf%C3%A9%20a%2Fb/versions?limit=10");
    let rest = server.get(&format!(
        "/api/connectors/caf%C3%A9%20a%2Fb/versions?cursor={}",
        text(&first["nextCursor"])
    ));
    assert_eq!(
        json!([rest["data"][0]["version"], rest["data"][1]["version"], rest["nextCursor"]]),
        json!([2, 1, null])
    );
    server
        .send("PUT /api/connectors/caf%C3%A9%20a%2Fb?base_version=11", json!({}))
        .is_refused(409, "now at version 12");
}

#[test]
fn what_a_server_must_not_run_is_refused_at_the_save() {
    let server = Hosted::new(Database::Sqlite, "");
    let with_call = |call| json!({ "url": "https://example.com/mcp", "fixtures": { "calls": [{ "tool": "a" }, call] } });
    let cases = [
        (json!({ "command": "faulty-mcp" }), 403, "--allow-commands"),
        (json!({ "code_file": "server.log" }), 422, "`code_file` names a file"),
        (
            json!({ "url": "https://example.com", "ca_file": "server.log" }),
            422,
            "`ca_file` names a file",
        ),
        (
            with_call(json!({ "tool": "a", "test_file": "server.log" })),
            422,
            "`test_file` names a file",
        ),
        (json!({ "code": tool("return 1"), "allow_net": ["127.0.0.1"] }), 422, "has not allowed"),
        (json!({ "code": tool("return require('fs')") }), 422, "SecurityViolation at line 1"),
        (json!({ "code": "function (" }), 422, "SyntaxError"),
        (json!({ "uri": "https://example.com" }), 422, "Did you mean `url`?"),
        (json!([]), 422, "a list"),
    ];
    for (connector, status, saying) in cases {
        server.send("PUT /api/connectors/a", connector).is_refused(status, saying);
    }
    let refused = server.send(
        "PUT /api/connectors/a",
        with_call(json!({ "tool": "a", "args": { "user": { "apiKey": "x" } } })),
    );
    assert_eq!(
        refused.is_refused(422, "named like a credential").json()["error"]["details"][0]["path"],
        "/fixtures/calls/1/args/user/apiKey"
    );
    server
        .send("PUT /api/connectors/a__b", json!({ "url": "https://example.com", "publish": true }))
        .is_refused(422, "cannot be published");
    assert_eq!(server.get("/api/connectors")["data"], json!([]));
}

#[test]
fn a_command_needs_the_flag_and_an_operator_and_sees_none_of_the_servers_variables() {
    let mut server = Hosted::new(Database::Sqlite, "--allow-commands");
    let admin = server.as_role("admin");
    let connector = json!({ "command": "faulty-mcp" });
    admin.send("PUT /api/connectors/shop", connector.clone()).is_refused(403, "as an operator");
    server.ok("PUT /api/connectors/shop", connector);
    admin.ok(
        "PUT /api/connectors/shop/fixtures",
        json!({ "calls": [{ "tool": "env", "expect": { "contains": "cwd", "not_contains": "TOOLVOUCH" } }] }),
    );
    admin
        .send("POST /api/connectors/shop/versions/1/restore", json!({}))
        .is_refused(403, "as an operator");
    admin.ok(
        "PUT /api/connectors/shop/fixtures",
        json!({ "calls": [{ "tool": "env", "expect": { "not_contains": "TOOLVOUCH" } }] }),
    );
    assert_eq!(admin.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed");
    server.restart("");
    assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "could_not_run");
}

#[test]
fn a_saved_url_and_saved_code_pass_the_guard() {
    let shop = Server::faulty("");
    let mut server = Hosted::new(Database::Sqlite, "");
    server.ok("PUT /api/connectors/shop", json!({ "url": shop.url("/mcp") }));
    let fetching =
        json!({ "code": tool(&format!("return (await fetch('{}')).status", shop.url("/mcp"))) });
    let run = server.ok("POST /api/runs", json!({ "wait": true }));
    assert_says(
        &run["connectors"][0]["steps"][0].to_string(),
        &["could_not_run", "loopback", "serve --allow-net"],
    );
    server.send("GET /api/connectors/shop/capabilities", json!({})).is_refused(409, "loopback");
    server
        .send("POST /api/connectors/shop/call", json!({ "tool": "echo" }))
        .is_refused(409, "loopback");
    assert_says(
        &server.ok("POST /api/execution/test", fetching.clone())["requests"].to_string(),
        &["loopback"],
    );

    server.restart(&format!("--allow-net 127.0.0.1:{}", shop.port));
    assert_eq!(server.ok("POST /api/execution/test", fetching)["success"], true);
    let history = server.ok("POST /api/connectors/shop/call", json!({ "tool": "history" }));
    assert_eq!(text(&history["result"]["content"][0]["text"]).matches("\"initialize\"").count(), 1);
}

#[test]
fn activation_is_refused_on_a_red_unless_forced() {
    let server = Hosted::new(Database::Sqlite, "");
    let answer = |draft: bool| {
        server.ok("POST /api/connectors/js/call", json!({ "tool": "js", "draft": draft }))["result"]
            ["content"][0]["text"]
            .clone()
    };
    server.ok("PUT /api/connectors/js", code("js", "return 'right'", "right"));
    server.send("POST /api/connectors/js/activate", json!({})).is_refused(409, "no draft");
    server.ok("PUT /api/connectors/js?draft=true", code("js", "return 'wrong'", "right"));
    let refused = server.send("POST /api/connectors/js/activate", json!({}));
    assert_eq!(
        refused.is_refused(409, "force: true").json()["error"]["details"]["firstFailedStep"],
        "fixture_call"
    );
    assert_eq!((answer(false), answer(true)), (json!("right"), json!("wrong")));
    assert_eq!(server.get("/api/connectors/js")["lastRun"], json!(null));
    let run = server.ok("POST /api/runs", json!({ "draft": true, "wait": true }));
    assert_eq!(json!([run["verdict"], run["connectors"][0]["version"]]), json!(["failed", 2]));
    assert_eq!(
        server.ok("POST /api/connectors/js/activate", json!({ "force": true }))["lastRun"]["verdict"],
        "failed"
    );
    assert_eq!(answer(false), "wrong");
    assert_eq!(server.ok("POST /api/connectors/js/deactivate", json!({}))["draftVersion"], 2);
    assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "nothing_checked");
    server.ok("DELETE /api/connectors/js", json!({}));
    server.send("GET /api/connectors/js/versions/1", json!({})).is_refused(404, "`js`");
}

#[test]
fn each_kind_of_call_gives_its_answer_or_says_why_not() {
    let shop = Server::faulty("");
    let server = Hosted::new(Database::Sqlite, "--allow-net 127.0.0.1");
    server.ok("PUT /api/connectors/shop", json!({ "url": shop.url("/mcp") }));
    let listed = server.get("/api/connectors/shop/capabilities");
    assert_eq!(
        ["prompts", "resources", "resourceTemplates"].map(|list| text(&listed[list][0]["name"])),
        ["greet", "policy", "order"]
    );
    let call = |body| server.send("POST /api/connectors/shop/call", body);
    assert_says(
        &call(json!({ "prompt": "greet", "args": { "name": "Ada" } })).text,
        &["Say hello to Ada"],
    );
    assert_says(&call(json!({ "resource": "shop://policy" })).text, &["refund"]);
    let thrown = call(json!({ "tool": "throw" })).json();
    assert_eq!(
        json!([thrown["isError"], thrown["result"], thrown["error"]["code"]]),
        json!([true, null, -32602])
    );
    call(json!({ "tool": "ecko" })).is_refused(404, "Did you mean `echo`?");
    call(json!({ "tool": "echo", "prompt": "greet" })).is_refused(400, "exactly one");

    let script = json!({ "test": "test('greets', () => expect(res.getText()).to.contain('Ada'))", "connector": "shop", "kind": "prompt", "name": "greet" });
    assert_eq!(server.ok("POST /api/tests/run", script.clone())["passed"], true);
    server
        .as_role("editor")
        .send("POST /api/tests/run", script)
        .is_refused(404, "no recent result");

    drop(shop);
    let unanswered = call(json!({ "tool": "echo" })).json();
    assert_eq!(
        json!([unanswered["isError"], unanswered["error"]["step"]]),
        json!([true, "reachable"])
    );
    assert_eq!(
        server.get(&format!("/api/executions/{}", text(&unanswered["executionId"])))["error"]["type"],
        "ConnectionError"
    );
    server.send("GET /api/connectors/shop/capabilities", json!({})).is_refused(424, "");
}

#[test]
fn the_suites_connectors_follow_their_file() {
    let suite = "connectors:\n  js: { code_file: t.js, secrets: { K: '${FROM_ENV}' }, publish: true, fixtures: { calls: [{ tool: js, expect: { contains: one 4 } }] } }\n";
    let project = Project::new()
        .file("s.yaml", suite)
        .file("t.js", tool("return 'one ' + config.K.length"))
        .env("FROM_ENV", "four");
    let mut server = Hosted::of(project, Database::Sqlite, "--suite s.yaml");
    let run = |server: &Hosted| {
        let run = server.ok("POST /api/runs", json!({ "wait": true }));
        json!([run["verdict"], run["connectors"][0]["version"]])
    };
    assert_eq!(run(&server), json!(["passed", 1]));
    assert_eq!(server.get("/api/connectors/js")["readOnly"], true);
    for line in [
        "PUT /api/connectors/js",
        "PUT /api/connectors/js/fixtures",
        "DELETE /api/connectors/js",
        "POST /api/connectors/js/deactivate",
    ] {
        server.send(line, json!({})).is_refused(409, "suite file");
    }
    std::fs::write(server.project.path("t.js"), tool("return 'two'")).unwrap();
    assert_eq!(run(&server), json!(["failed", 2]));

    std::fs::write(server.project.path("s.yaml"), suite.replace("publish", "pubilsh")).unwrap();
    assert_eq!(run(&server), json!(["could_not_run", 2]));
    assert_says(&call_tool(&server, "/mcp/gateway", "js", json!({})).text, &["two"]);
    server
        .project
        .run("serve --port 0 --data other --suite s.yaml")
        .exits(2, &["Did you mean `publish`?"]);

    server.restart("");
    assert_eq!(
        rpc(&server, "/mcp/gateway", "tools/list", json!({})).json()["result"]["tools"],
        json!([])
    );
}

#[test]
fn activating_an_older_draft_keeps_the_fixtures_and_monitoring_that_were_set_since() {
    let server = Hosted::new(Database::Sqlite, "");
    let answering = |answer: u32| json!({ "code": format!("const execute = () => {answer}") });
    server.ok("PUT /api/connectors/sum", answering(1));
    server.ok("PUT /api/connectors/sum?draft=true", answering(2));
    server.ok("PUT /api/connectors/sum/auto-check", json!({ "enabled": true }));
    let set = server.ok(
        "PUT /api/connectors/sum/fixtures",
        json!({ "calls": [{ "tool": "sum", "expect": { "equals": 1 } }] }),
    );
    assert_eq!(set["draftVersion"], server.get("/api/connectors/sum")["draftVersion"]);
    server
        .send("POST /api/connectors/sum/activate", json!({}))
        .is_refused(409, "0 of 1 fixture passed");
    let forced = server.ok("POST /api/connectors/sum/activate", json!({ "force": true }));
    assert_eq!(forced["definition"]["monitor"]["auto_check"], true);
    assert_eq!(forced["definition"]["code"], answering(2)["code"]);
}
