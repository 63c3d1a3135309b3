use serde_json::{Value, json};
use toolvouch_testkit::wait_until;

use super::hosted::{Database, Hosted, text};
use crate::harness::Project;
use crate::packages::{registry, using};

on_both_databases!(an_npm_tool_has_one_record_whoever_runs_it);

fn an_npm_tool_has_one_record_whoever_runs_it(database: Database) {
    let registry = registry();
    let server = Hosted::of(using(&registry, Project::new()), database, "");
    let only_record = || {
        let mut tools = server.all("tools");
        assert_eq!(tools.len(), 1, "{tools:#?}");
        tools.remove(0)
    };
    let executions = |id: &Value| {
        let history = server.all(&format!("tools/{}/history", text(id)));
        history
            .iter()
            .filter(|observed| observed["stage"] == "execute")
            .map(|observed| text(&observed["source"]))
            .collect::<Vec<_>>()
    };
    let execute =
        || server.ok("POST /execute-tool", json!({ "packageName": "crash", "name": "crash" }));
    let save_connector = || {
        server.ok("PUT /api/connectors/crasher", json!({ "npm": "crash" }));
        wait_until("the connector is listed", || server.all("tools?connector=crasher").len() == 1);
    };

    execute();
    let first_id = only_record()["id"].take();
    save_connector();
    assert_eq!(only_record()["executionHealth"], "BROKEN");
    server.ok("POST /api/connectors/crasher/call", json!({ "tool": "crash" }));
    execute();
    let registered = server.ok(
        "POST /api/tools",
        json!({ "packageName": "crash", "name": "crash", "official": true }),
    );
    assert_eq!(registered["data"]["id"], only_record()["id"]);
    assert_eq!(server.all("incidents?open=true").len(), 1);
    server.ok(
        "POST /api/tools/report-health",
        json!({ "packageName": "crash", "name": "crash", "success": true }),
    );
    assert_eq!(executions(&first_id), ["executor", "api", "executor", "report"]);
    assert_eq!(server.all("incidents?open=true").len(), 0);

    // The tool still runs elsewhere, so its history outlives the connector.
    server.ok("DELETE /api/connectors/crasher", Value::Null);
    let record = only_record();
    assert_eq!(json!([record["connector"], record["package"]["isOfficial"]]), json!([null, true]));
    assert_eq!(executions(&first_id).len(), 4);

    server.ok(&format!("DELETE /api/tools/{}", text(&first_id)), Value::Null);
    save_connector();
    execute();
    assert_eq!(executions(&only_record()["id"]), ["executor"]);
    server.ok("DELETE /api/connectors/crasher", Value::Null);
    execute();
    assert_eq!(only_record()["connector"], Value::Null);
}
