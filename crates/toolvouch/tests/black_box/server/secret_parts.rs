//! What leaves a server holds no part of a secret.

use serde_json::{Value, json};
use toolvouch_testkit::Api;
use toolvouch_testkit::site::{Response, Site};

use super::hosted::{Database, Hosted, code, text};
use super::receiver::Receiver;
use crate::harness::assert_says;
use crate::secret_parts::{KEY, assert_shows_no_part};

const PATH_KEY: &str = "Xw4Tn8Bq2Kd7Mv5Rz9Cj3Lp6";

#[test]
fn share_links_alerts_and_logs_show_no_part_of_a_secret() {
    let server = Hosted::new(Database::Sqlite, "--allow-net 127.0.0.1");
    let receiver = Receiver::start();
    receiver.add_channel(&server, "hook");
    let site = Site::new(|request| Response {
        status: 401,
        ..Response::html(format!("No route {}", request.path))
    });
    let monitor = json!({ "schedule": "every 1s", "alerts": ["hook"] });

    let body = "const key = config.LOGIN.split(':')[1]; throw new TypeError(`No route ${key.slice(0, 20).toUpperCase()}`)";
    let mut script = code("script", body, "fine");
    script["secrets"] = json!({ "LOGIN": "${LOGIN}" });
    let remote = json!({ "url": "${MCP_URL}", "fixtures": { "calls": [{ "tool": "look" }] } });
    let connectors = [
        ("script", script, "LOGIN", format!("ada:{KEY}")),
        ("remote", remote, "MCP_URL", site.url(&format!("/s/{PATH_KEY}/mcp"))),
    ];
    for (name, mut connector, secret, value) in connectors {
        server.ok(
            &format!("PUT /api/secrets/{secret}"),
            json!({ "value": value, "connectors": [name] }),
        );
        connector["monitor"] = monitor.clone();
        server.ok(&format!("PUT /api/connectors/{name}"), connector);
    }

    let alerts = json!(receiver.wait_for("webhook", 2)).to_string();
    let run = text(&server.ok("POST /api/runs", json!({ "wait": true }))["id"]);
    let link = text(&server.ok(&format!("POST /api/runs/{run}/share"), json!({}))["url"]);
    let page = Api::new(&link).send("GET ", Value::Null).text;
    for shown in [alerts, page, server.everything_kept()] {
        assert_says(&shown, &["No route [redacted]", "No route /s/[redacted]/mcp"]);
        assert_shows_no_part(&shown, KEY);
        assert_shows_no_part(&shown, PATH_KEY);
    }
}

#[test]
fn config_keeps_its_types_in_the_test_api_and_in_a_saved_connector() {
    let server = Hosted::new(Database::Sqlite, "");
    let body = "return `${typeof config.DEBUG} ${typeof config.PIN} ${typeof config.NAME}`";
    let config = json!({ "DEBUG": false, "PIN": 90817263, "NAME": "7" });
    let mut connector = code("js", body, "boolean number string");
    let tested = server
        .ok("POST /api/execution/test", json!({ "code": connector["code"], "config": config }));
    assert_eq!(tested["result"], "boolean number string");

    connector["secrets"] = config;
    server.ok("PUT /api/connectors/js", connector);
    assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed");
    assert!(!server.everything_kept().contains("90817263"));
}
