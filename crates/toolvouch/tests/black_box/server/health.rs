use serde_json::{Value, json};
use toolvouch_testkit::{Api, Server};

use super::hosted::{Database, Hosted, call_tool, code, text};
use crate::harness::{Project, assert_says, column, tool};
use crate::packages::{registry, using};

const CRASH: &str = "TypeError: x is not a function";

on_both_databases!(
    each_row_of_the_health_table_holds_for_reports,
    reports_at_once_on_two_nodes_lose_no_observation,
    a_rule_is_previewed_and_then_moves_stored_errors
);

fn register(api: &Api, name: &str) -> String {
    text(
        &api.ok("POST /api/tools", json!({ "packageName": "@scope/kit", "exportName": name }))["data"]
            ["id"],
    )
}

/// An empty error is a success.
fn report(api: &Api, name: &str, error: &str) -> String {
    let reply = api.ok("POST /api/tools/report-health", json!({ "packageName": "@scope/kit", "exportName": name, "success": error.is_empty(), "error": error }));
    assert_eq!(reply["data"]["healthError"].is_string(), reply["data"]["healthStatus"] == "BROKEN");
    text(&reply["data"]["healthStatus"])
}

fn each_row_of_the_health_table_holds_for_reports(database: Database) {
    let server = Hosted::new(database, "");
    let reporter = server.as_role("reporter");
    let sound = [""; 10];
    let cases: [(&str, &[&str], &[&str], &str); 7] = [
        ("success", &[CRASH], &[""], "HEALTHY"),
        ("config", &[], &["EXA_API_KEY is required"], "HEALTHY"),
        ("input", &[CRASH], &["Invalid URL format"], "HEALTHY"),
        ("broken", &[""], &[CRASH], "BROKEN"),
        ("forgiven", &sound, &[CRASH, CRASH], "HEALTHY"),
        ("unforgiven", &sound, &[CRASH, CRASH, CRASH], "BROKEN"),
        ("transient", &[], &["429 Too Many Requests"; 3], "UNKNOWN"),
    ];
    server.set_clock("2037-01-01T12:00:00Z");
    for (name, history, observed, expected) in cases {
        register(&reporter, name);
        assert_eq!(
            history
                .iter()
                .chain(observed)
                .map(|error| report(&reporter, name, error))
                .collect::<Vec<_>>()
                .pop()
                .unwrap(),
            expected,
            "{name}"
        );
    }
    let staged = |stage: &str, code: &str| {
        let body = json!({ "packageName": "@scope/kit", "name": "success", "success": false, "error": CRASH, "errorStage": stage, "errorCode": code, "retryable": false });
        text(&reporter.ok("POST /api/tools/report-health", body)["data"]["healthStatus"])
    };
    assert_eq!(
        [staged("executor", "EXECUTOR_INTERNAL_ERROR"), staged("request", "INVALID_REQUEST")],
        ["HEALTHY"; 2]
    );
    assert_eq!(staged("load", "PACKAGE_IMPORT_FAILED"), "BROKEN");
    server.set_clock("2037-01-01T12:06:00Z");
    assert_eq!(report(&reporter, "transient", "429 Too Many Requests"), "BROKEN");

    let names = |query: &str| {
        column(&server.get(&format!("/api/tools?{query}"))["data"], "exportName").join(" ")
    };
    assert_eq!(names("broken=true"), "broken success transient unforgiven");
    assert_eq!(
        (names("importHealth=BROKEN"), names("q=FORGIVEN&executionHealth=HEALTHY")),
        ("success".to_owned(), "forgiven".to_owned())
    );
    let page = server.get("/api/tools?limit=2&offset=1&sort=anything");
    assert_eq!(page["pagination"], json!({ "limit": 2, "offset": 1, "count": 2, "hasMore": true }));
    assert_eq!(
        json!([
            page["data"][0]["status"],
            page["data"][0]["confidence"].as_f64(),
            page["data"][0]["package"]["npmPackageName"]
        ]),
        json!(["needs configuration", 0.0, "@scope/kit"])
    );
    for (body, status) in [
        (json!({ "packageName": "@scope/kit", "name": "unknown", "success": true }), 404),
        (json!({ "packageName": "@scope/kit", "success": true }), 400),
    ] {
        let reply = reporter.send("POST /api/tools/report-health", body);
        assert!(
            reply.status == status
                && reply.json()["success"] == false
                && reply.json()["error"].is_string(),
            "{}",
            reply.text
        );
    }
}

fn reports_at_once_on_two_nodes_lose_no_observation(database: Database) {
    let server = Hosted::new(database, "");
    let other = server.another_node("");
    let id = register(&server, "busy");
    std::thread::scope(|scope| {
        for node in [&server.node, &other].into_iter().cycle().take(10) {
            scope.spawn(move || (0..10).for_each(|_| drop(report(node, "busy", ""))));
        }
    });
    assert_eq!(server.all(&format!("tools/{id}/history")).len(), 100);
    // The lower end of Wilson's interval for 100 of 100. For 99 it is 0.9626.
    assert_eq!(server.get(&format!("/api/tools/{id}"))["confidence"].as_f64(), Some(0.963));
}

fn a_rule_is_previewed_and_then_moves_stored_errors(database: Database) {
    let server = Hosted::new(database, "");
    let id = register(&server, "odd");
    ["Flurb 17 went sideways", "Flurb 2048 went sideways"]
        .iter()
        .for_each(|error| drop(report(&server, "odd", error)));
    let health = || text(&server.get(&format!("/api/tools/{id}"))["executionHealth"]);
    let group = server.all("errors?rule=unrecognised").remove(0);
    assert_eq!(
        json!([group["fingerprint"], group["count"], group["tools"]]),
        json!(["Flurb <id> went sideways", 2, 1])
    );

    let rule = json!({ "pattern": "flurb \\d+", "category": "input" });
    let preview = server.ok("PUT /api/rules/flurb?dry_run=true", rule.clone());
    assert_eq!(
        json!([
            preview["errorsMoved"],
            preview["tools"][0]["healthAfter"],
            health(),
            server.get("/api/rules")["data"]
        ]),
        json!([2, "HEALTHY", "BROKEN", []])
    );
    assert_eq!(server.ok("PUT /api/rules/flurb", rule), preview);
    assert_eq!((health(), server.all("incidents?open=true").len()), ("HEALTHY".to_owned(), 0));
    server
        .ok("PUT /api/connectors/js", code("js", "throw new Error('Flurb 3 went sideways')", "a"));
    let check = &server.ok("POST /api/runs", json!({ "wait": true }))["connectors"][0]["steps"][5]
        ["checks"][0];
    assert_eq!(json!([check["category"], check["rule"]]), json!(["input", "flurb"]));
    assert_eq!(server.ok("DELETE /api/rules/flurb", Value::Null)["errorsMoved"], 3);
    assert_eq!(health(), "BROKEN");
    server
        .send("PUT /api/rules/bad", json!({ "pattern": "(", "category": "input" }))
        .is_refused(422, "regular expression");
}

#[test]
fn every_source_feeds_health_but_mocks_drafts_and_expected_refusals_do_not() {
    let server = Hosted::new(Database::Sqlite, "");
    let connector = |calls: Value| {
        json!({
            "code": tool("if (params.crash) params.missing.length; if (params.refuse) throw new Error('Invalid city'); return 'fine'"),
            "parameters": { "type": "object", "additionalProperties": { "type": "boolean" } }, "publish": true, "read_only": true, "fixtures": { "calls": calls },
        })
    };
    let silent = json!([{ "tool": "js", "args": { "crash": true }, "mocks": [] }, { "tool": "js", "args": { "refuse": true }, "expect_error": true }, { "tool": "js", "args": { "crash": 1 } }]);
    server.ok("PUT /api/connectors/js", connector(silent));
    server.ok("PUT /api/connectors/js?draft=true", connector(json!([])));
    server.ok("POST /api/runs", json!({ "wait": true }));
    server.ok(
        "POST /api/connectors/js/call",
        json!({ "tool": "js", "args": { "crash": true }, "draft": true }),
    );
    let tool = server.all("tools").remove(0);
    assert_eq!(
        json!([tool["importHealth"], tool["executionHealth"], server.all("executions").len()]),
        json!(["HEALTHY", "UNKNOWN", 4])
    );
    assert_says(
        &text(
            &server.ok(&format!("POST /api/tools/{}/recheck", text(&tool["id"])), json!({}))["notCalled"],
        ),
        &["give it a fixture"],
    );

    server.ok("POST /api/connectors/js/activate", json!({}));
    server.ok("POST /api/connectors/js/call", json!({ "tool": "js" }));
    call_tool(&server, "/mcp/gateway", "js", json!({ "crash": true }));
    server.ok(
        "POST /api/tools/report-health",
        json!({ "packageName": "js", "exportName": "js", "success": true }),
    );
    server.ok("POST /api/connectors/js/recheck", json!({ "allow_writes": true }));
    let history = server.all(&format!("tools/{}/history", text(&tool["id"])));
    let executed = history
        .iter()
        .filter(|seen| seen["stage"] == "execute")
        .map(|seen| json!([seen["source"], seen["success"]]));
    assert_eq!(
        Value::from_iter(executed),
        json!([["api", true], ["gateway", false], ["report", true], ["recheck", true]])
    );
    assert_eq!(
        call_tool(&server, "/mcp", "list_tool_health", json!({})).json()["result"]["structuredContent"]
            ["data"][0]["status"],
        "healthy"
    );
    server.ok("DELETE /api/connectors/js", Value::Null);
    assert_eq!(server.all("tools"), [Value::Null; 0]);
}

#[test]
fn a_fault_in_our_executor_leaves_health_untouched() {
    let registry = registry();
    let shop = Server::faulty("");
    let mut server =
        Hosted::of(using(&registry, Project::new()), Database::Sqlite, "--allow-net 127.0.0.1");
    server.ok("PUT /api/connectors/notes", json!({ "npm": "notes@1.0.0", "publish": true }));
    server.ok("PUT /api/connectors/shop", json!({ "url": shop.url("/mcp") }));
    toolvouch_testkit::wait_until("the package is listed", || server.all("tools").len() == 2);
    assert_says(
        &call_tool(&server, "/mcp/gateway", "notes__addNote", json!({ "text": "hello" })).text,
        &["n1"],
    );
    server.ok("POST /api/connectors/notes/recheck", json!({}));
    assert_eq!(
        server.all("executions?tool=deleteNote")[0]["params"],
        json!({ "force": true, "id": "n1" })
    );
    server.ok("POST /api/connectors/shop/recheck", json!({}));
    let before = server.all("tools");

    server.project = server.project.env("TOOLVOUCH_DENO", "/bin/false");
    server.restart("");
    for (connector, tool) in [("notes", "addNote"), ("shop", "list_orders")] {
        server
            .send(&format!("POST /api/connectors/{connector}/call"), json!({ "tool": tool }))
            .is_refused(409, "");
        server
            .send(&format!("POST /api/connectors/{connector}/recheck"), json!({}))
            .is_refused(409, "");
        assert_eq!(server.all("executions").pop().unwrap()["error"]["category"], "checker");
    }
    assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "could_not_run");
    assert_eq!(server.all("tools"), before);
}

#[test]
fn a_workspace_can_open_its_tools_and_their_badges_and_nothing_else() {
    let server = Hosted::new(Database::Sqlite, "");
    let nobody = Api::new(&server.base);
    let id = register(&server, "open");
    report(&server, "open", CRASH);
    let statuses = || {
        [
            "tools".to_owned(),
            format!("tools/{id}/badge.svg"),
            format!("tools/{id}/history"),
            "errors".to_owned(),
            "tools?workspace=other".to_owned(),
        ]
        .map(|path| nobody.send(&format!("GET /api/{path}"), Value::Null).status)
    };
    server.token("viewer", "other");
    assert_eq!(statuses(), [401; 5]);
    server.ok("PUT /api/settings", json!({ "public_health": true }));
    assert_eq!(statuses(), [200, 200, 401, 401, 401]);
    assert_says(
        &nobody.send(&format!("GET /api/tools/{id}/badge.svg"), Value::Null).text,
        &["health: broken"],
    );
    assert_eq!(
        nobody
            .send(
                "POST /api/tools/report-health",
                json!({ "packageName": "@scope/kit", "name": "open", "success": true })
            )
            .status,
        401
    );
    server.send("POST /api/tokens", json!({ "role": "public" })).is_refused(400, "`role`");
}
