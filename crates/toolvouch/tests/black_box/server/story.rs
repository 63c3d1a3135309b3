use serde_json::json;

use super::hosted::{Database, ERAS, Hosted, text};
use crate::harness::{column, tool};

on_both_databases!(a_tool_goes_from_draft_to_deployed_and_back_to_an_older_version);

fn a_tool_goes_from_draft_to_deployed_and_back_to_an_older_version(database: Database) {
    let server = Hosted::new(database, "");
    let editor = server.as_role("editor");
    let assistant = server.token("assistant", "default");
    let greeter = |greeting: &str| {
        json!({
            "code": tool(&format!("\nconsole.log('key', config.KEY);\nreturn {{ said: '{greeting} ' + params.name, keyLength: config.KEY.length }};\n")),
            "parameters": { "type": "object", "required": ["name"], "properties": { "name": { "type": "string" } } },
            "secrets": { "KEY": "${GREETER_KEY}" },
            "publish": true,
            "fixtures": { "calls": [{ "tool": "greeter", "args": { "name": "Ada" }, "expect": { "contains": "Ada" } }] },
        })
    };
    let through_gateway = |era| {
        let seen = server.with_sdk(
            era,
            "/mcp/gateway",
            &assistant,
            Some(("greeter", json!({ "name": "Grace" }))),
        );
        assert_eq!(column(&seen["tools"], "name"), ["greeter"]);
        seen["result"]["structuredContent"].clone()
    };

    let saved = editor.ok("PUT /api/connectors/greeter?draft=true", greeter("Hello"));
    assert_eq!(
        json!([saved["draftVersion"], saved["activeVersion"], saved["missingSecrets"]]),
        json!([1, null, ["GREETER_KEY"]])
    );
    assert_eq!(server.with_sdk(ERAS[0], "/mcp/gateway", &assistant, None)["tools"], json!([]));
    editor.send("POST /api/connectors/greeter/activate", json!({})).is_refused(409, "GREETER_KEY");

    server.ok("PUT /api/secrets/GREETER_KEY", json!({ "value": "open-sesame-77" }));
    let allow_the_secret = || {
        let pending = text(&server.get("/api/connectors/greeter/uses")["data"][0]["id"]);
        server.ok(&format!("POST /api/connectors/greeter/uses/{pending}/allow"), json!({}));
    };
    allow_the_secret();
    let call = json!({ "tool": "greeter", "args": { "name": "Ada" } });
    editor
        .send("POST /api/connectors/greeter/call", call.clone())
        .is_refused(409, "no active version");
    let tried = editor.ok("POST /api/connectors/greeter/call?draft=true", call);
    assert_eq!(
        tried["result"]["structuredContent"],
        json!({ "said": "Hello Ada", "keyLength": 14 })
    );
    let activated = editor.ok("POST /api/connectors/greeter/activate", json!({}));
    assert_eq!(
        json!([activated["activeVersion"], activated["draftVersion"], activated["run"]["verdict"]]),
        json!([1, null, "passed"])
    );

    for era in ERAS {
        assert_eq!(through_gateway(era)["said"], "Hello Grace");
    }
    let logs = editor.get("/api/executions?source=gateway&tool=greeter&text=GRACE")["data"].clone();
    assert_eq!(column(&logs, "status"), ["success", "success"]);
    let log = editor.get(&format!("/api/executions/{}", text(&logs[0]["id"])));
    assert_eq!(
        json!([log["connector"], log["version"], log["params"]]),
        json!(["greeter", 1, { "name": "Grace" }])
    );
    assert_eq!(log["consoleOutput"][0]["message"], "key [redacted]");
    assert!(
        log["memoryUsed"].as_u64() > Some(0)
            && log["cpuTime"].is_u64()
            && text(&log["startedAt"]) <= text(&log["endedAt"]),
        "{log}"
    );

    assert_eq!(editor.ok("PUT /api/connectors/greeter", greeter("Goodbye"))["activeVersion"], 2);
    allow_the_secret();
    assert_eq!(through_gateway(ERAS[1])["said"], "Goodbye Grace");
    let changes = editor.get("/api/connectors/greeter/compare?from=1&to=2")["changes"].clone();
    assert_eq!(column(&changes, "path"), ["/code"]);
    assert!(text(&changes[0]["diff"]).contains("\n+return { said: 'Goodbye "), "{changes}");

    assert_eq!(
        editor.ok("POST /api/connectors/greeter/versions/1/restore", json!({}))["activeVersion"],
        3
    );
    assert_eq!(through_gateway(ERAS[0])["said"], "Hello Grace");
    assert_eq!(editor.get("/api/connectors/greeter/versions")["data"].as_array().unwrap().len(), 3);
    let audit = server.get("/api/audit?limit=7");
    assert_eq!(
        column(&audit["data"], "action"),
        [
            "connector.save",
            "use.allow",
            "connector.save",
            "connector.activate",
            "use.allow",
            "secret.put",
            "connector.save"
        ]
    );
    assert_eq!(audit["data"][0]["actor"], "editor");
}
