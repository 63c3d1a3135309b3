use serde_json::json;
use toolvouch_testkit::Api;

use super::hosted::{Database, Hosted};
use crate::harness::{Project, column};
use crate::packages::{registry, using};

#[test]
fn the_executor_protocol_is_spoken_in_both_versions() {
    let registry = registry();
    let old = Hosted::of(using(&registry, Project::new()), Database::Sqlite, "");
    let nobody = Api::new(&old.base);
    let new = old.with("x-tpmjs-protocol-version", "1.1");
    assert_eq!(
        [&nobody, &new].map(|api| api.get("/health")["protocolVersion"].clone()),
        ["1.0", "1.1"]
    );
    assert!(nobody.get("/info")["capabilities"]["maxExecutionTimeMs"].as_u64() >= Some(60_000));

    let ran = old.ok("POST /execute-tool", json!({ "packageName": "notes", "name": "addNote", "version": "1.0.0", "params": { "text": "hello" } }));
    assert!(
        ran["success"] == true
            && ran["output"] == json!({ "note": { "id": "n1", "text": "hello" } })
            && ran["executionTimeMs"].is_u64(),
        "{ran}"
    );
    let keyed = new.ok(
        "POST /execute-tool",
        json!({ "packageName": "factories", "name": "fromApiKey", "env": { "DEMO_API_KEY": "planted-key" } }),
    );
    assert_eq!(keyed["output"], json!({ "key": "[redacted]" }));
    old.ok("PUT /api/secrets/A", json!({ "value": "a workspace's secret" }));
    assert_eq!(
        new.ok(
            "POST /execute-tool",
            json!({ "packageName": "factories", "name": "fromValue", "env": { "K": "${A}" } })
        )["output"]["key"],
        "${A}"
    );

    let failures = [
        ("no-such-package", "a", "PACKAGE_NOT_FOUND", "load", "PACKAGE_IMPORT_FAILED"),
        ("notes", "nothing", "TOOL_NOT_FOUND", "load", "TOOL_NOT_FOUND"),
        ("factories", "VERSION", "TOOL_INVALID", "load", "INVALID_TOOL"),
        ("factories", "fromKey", "TOOL_EXECUTION_ERROR", "load", "TOOL_CONFIGURATION_REQUIRED"),
        ("crash", "crash", "TOOL_EXECUTION_ERROR", "execute", "TOOL_EXECUTION_FAILED"),
    ];
    for (package, name, old_code, stage, code) in failures {
        let request = json!({ "packageName": package, "name": name, "params": {} });
        assert_eq!(old.ok("POST /execute-tool", request.clone())["error"]["code"], old_code);
        let reply = new.ok("POST /execute-tool", request);
        assert_eq!(
            json!([
                reply["success"],
                reply["errorStage"],
                reply["errorCode"],
                reply["retryable"],
                reply["error"].is_string()
            ]),
            json!([false, stage, code, false, true])
        );
    }
    assert_eq!(column(&old.get("/api/tools?broken=true")["data"], "name"), ["crash"]);

    let described =
        new.ok("POST /load-and-describe", json!({ "packageName": "notes", "name": "addNote" }));
    assert_eq!(
        json!([described["tool"]["description"], described["tool"]["inputSchema"]["required"]]),
        json!(["Adds a note", ["text"]])
    );
    let listed = new.ok("POST /list-exports", json!({ "packageName": "crash" }));
    assert_eq!(
        json!([listed["exports"], listed["tools"]]),
        json!([["crash"], [{ "name": "crash", "isValidTool": true, "description": "Has a bug" }]])
    );

    let unsigned = nobody.send("POST /execute-tool", json!({}));
    let folder = new.send("POST /execute-tool", json!({ "packageName": "./data", "name": "a" }));
    assert_eq!(
        json!([
            unsigned.status,
            unsigned.json()["error"]["code"],
            folder.status,
            folder.json()["errorCode"]
        ]),
        json!([401, "UNAUTHORIZED", 400, "INVALID_REQUEST"])
    );
    old.send("PUT /api/connectors/a", json!({ "npm": "./data" })).is_refused(422, "suite file");
    assert!(!old.everything_kept().contains("planted-key"));
}
