//! What a server calls for the sake of health, and what it makes of a refusal.

use serde_json::json;
use toolvouch_testkit::wait_until;

use super::hosted::{Database, Hosted};
use crate::harness::tool;

#[test]
fn five_refusals_bring_a_recheck_with_the_fixtures_arguments() {
    let server = Hosted::new(Database::Sqlite, "");
    let definition = json!({
        "code": tool("return { error: 'Invalid params' }"),
        "read_only": true,
        "fixtures": { "calls": [{ "tool": "orders", "args": { "id": "AB-77" } }] },
    });
    server.ok("PUT /api/connectors/orders", definition);
    let health = || server.get("/api/tools")["data"][0]["executionHealth"].clone();
    let refuse = || {
        let report = json!({ "packageName": "orders", "name": "orders", "success": false, "error": "Invalid params" });
        server.ok("POST /api/tools/report-health", report)["data"]["healthStatus"].clone()
    };
    for _ in 0..5 {
        assert_eq!(server.all("executions").len(), 0);
        assert_eq!(refuse(), "HEALTHY");
    }
    wait_until("the recheck has failed", || health() == "BROKEN");
    assert_eq!(server.get("/api/tools")["data"][0]["lastError"]["rule"], "known-good-refused");
}

#[test]
fn a_recheck_does_not_run_the_fixture_of_a_tool_that_may_write() {
    let server = Hosted::new(Database::Sqlite, "");
    let definition =
        json!({ "code": tool("return 'gone'"), "fixtures": { "calls": [{ "tool": "wipe_all" }] } });
    server.ok("PUT /api/connectors/wipe_all", definition);
    let rechecked = server.ok("POST /api/connectors/wipe_all/recheck", json!({}));
    assert!(rechecked["data"][0]["notCalled"].as_str().unwrap().contains("read_only"));
    assert_eq!(server.all("executions").len(), 0);
    server.ok("POST /api/connectors/wipe_all/recheck", json!({ "allow_writes": true }));
    assert_eq!(server.all("executions").len(), 1);
}

#[test]
fn a_reported_schema_error_is_broken_unless_its_path_is_a_parameter() {
    let server = Hosted::new(Database::Sqlite, "");
    let schema = json!({ "type": "object", "properties": { "city": { "type": "string" } } });
    server.ok(
        "POST /api/tools",
        json!({ "packageName": "kit", "name": "weather", "inputSchema": schema }),
    );
    for (path, health) in [("city", "HEALTHY"), ("temperature", "BROKEN")] {
        let issues = json!([{ "code": "invalid_type", "expected": "string", "path": [path], "message": "Required" }]);
        let report = json!({ "packageName": "kit", "name": "weather", "success": false, "error": issues.to_string() });
        assert_eq!(
            server.ok("POST /api/tools/report-health", report)["data"]["healthStatus"],
            health
        );
    }
}
