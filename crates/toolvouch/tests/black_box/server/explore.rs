use serde_json::{Value, json};

use super::hosted::{ADMIN, Database, ERAS, Hosted, text};
use super::receiver::Receiver;
use crate::harness::{Project, assert_says, column};

on_both_databases!(drift_gives_an_alert_and_ends_when_it_is_accepted);

fn offer(server: &Hosted, description: &str, required: &[&str]) {
    let tool = json!({ "name": "find", "description": description, "inputSchema": { "type": "object", "required": required } });
    std::fs::write(server.project.path("tools.json"), json!([tool]).to_string()).unwrap();
}

fn drift_gives_an_alert_and_ends_when_it_is_accepted(database: Database) {
    let server = Hosted::new(database, "--allow-commands --allow-net 127.0.0.1");
    let receiver = Receiver::start();
    receiver.add_channel(&server, "hook");
    offer(&server, "Finds orders", &[]);
    let connector =
        json!({ "command": "faulty-mcp --tools tools.json", "monitor": { "auto_check": false } });
    server.ok("PUT /api/connectors/shop", connector.clone());
    let drift = || server.ok("GET /api/connectors/shop/drift", Value::Null);
    let run = || server.ok("POST /api/runs?wait=true", json!({}));
    assert_eq!(drift()["acceptedAt"], Value::Null);
    run();
    assert!(drift()["acceptedAt"].is_string() && drift()["changes"] == json!([]));

    offer(&server, "Finds orders of ada@example.com", &[]);
    run();
    run();
    let notable = drift();
    assert_eq!(
        json!([notable["level"], notable["changes"][0]["after"]]),
        json!(["notable", "Finds orders of [redacted]"])
    );
    offer(&server, "Finds orders", &["id"]);
    assert_eq!(server.ok("POST /api/connectors/shop/diff", json!({}))["level"], "breaking");
    let alerts = receiver.wait_for("webhook", 2);
    assert_eq!(server.all("alerts").len(), 2);
    assert_eq!(alerts[0]["body"]["title"], "shop has changed its capabilities");
    assert_says(
        &json!(alerts).to_string(),
        &["1 breaking change. The tool `find` now requires the input `id`"],
    );

    // Neither a new fixture nor an accept of what has since changed lets it through.
    server.ok(
        "PUT /api/connectors/shop/fixtures",
        json!({ "calls": [{ "resource": "shop://policy" }] }),
    );
    let accept = |read: &Value| {
        server.send(
            "POST /api/connectors/shop/drift/accept",
            json!({ "fingerprint": read["fingerprint"] }),
        )
    };
    assert_eq!(accept(&notable).status, 409);
    assert_eq!(accept(&drift()).status, 200);
    run();
    assert_eq!(
        (drift()["level"].clone(), server.all("incidents?open=true").len()),
        (Value::Null, 0)
    );
    assert_eq!(server.all("alerts").len(), 2);

    server.ok("DELETE /api/connectors/shop", Value::Null);
    server.ok("PUT /api/connectors/shop", connector);
    assert_eq!(drift()["acceptedAt"], Value::Null);
}

#[test]
fn the_api_and_the_mcp_tools_explore_as_the_command_line_does() {
    let project = Project::with_shop("command: faulty-mcp crashes-in-tool", &[]);
    let server = Hosted::of(project, Database::Sqlite, "--allow-commands");
    server.cli("push").exits(0, &[]);
    for (command, tool) in
        [("lint", "lint_connector"), ("probe", "probe_connector"), ("init", "generate_fixtures")]
    {
        let out = if command == "init" { "--out more.yaml" } else { "" };
        let local = server.project.report(command, out).report;
        let by_api = server.ok(&format!("POST /api/connectors/shop/{command}"), json!({}));
        let by_mcp =
            server.with_sdk(ERAS[1], "/mcp", ADMIN, Some((tool, json!({ "name": "shop" }))));
        for report in [&by_api, &by_mcp["result"]["structuredContent"]] {
            for key in ["verdict", "findings", "fixtures", "leftOut"] {
                assert_eq!(
                    report["connectors"][0][key], local["connectors"][0][key],
                    "{command} {key}"
                );
            }
        }
    }
    let logs = json!(server.all("executions"));
    assert!(
        column(&logs, "tool").contains(&"list_orders")
            && !column(&logs, "tool").contains(&"delete_orders")
    );
    assert!(server.all("tools").iter().all(|tool| text(&tool["executionHealth"]) != "BROKEN"));

    let fixtures =
        server.ok("POST /api/connectors/shop/init", json!({}))["connectors"][0]["fixtures"].clone();
    server.ok("PUT /api/connectors/shop/fixtures", json!({ "calls": fixtures }));
    assert_eq!(server.ok("POST /api/runs?wait=true", json!({}))["verdict"], "passed");
}
