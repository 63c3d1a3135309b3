use serde_json::{Value, json};
use toolvouch_testkit::wait_until;

use super::hosted::{Database, Hosted, call_tool, code, text};

on_both_databases!(
    clock_changes_and_downtime_give_the_runs_that_a_person_expects,
    a_burst_of_edits_gives_one_run
);

fn monitored(monitor: Value) -> Value {
    let mut connector = code("js", "return 'fine'", "fine");
    connector["monitor"] = monitor;
    connector
}

fn next_run(server: &Hosted) -> String {
    text(&server.get("/api/connectors/js/monitoring")["nextRunAt"])
}

/// Moves the clock, and waits until the schedule has moved past it and all that it brought has
/// ended.
fn go_to(server: &Hosted, time: &str) {
    server.set_clock(time);
    wait_until("the schedule has caught up", || {
        let is_idle = server
            .send("GET /metrics", Value::Null)
            .text
            .contains("waiting\"} 0\ntoolvouch_jobs{state=\"running\"} 0");
        next_run(server).as_str() > time
            && is_idle
            && server.all("runs").iter().all(|run| run["verdict"] == "passed")
    });
}

fn clock_changes_and_downtime_give_the_runs_that_a_person_expects(database: Database) {
    let mut server = Hosted::new(database, "");
    let other = server.another_node("");
    server.ok("PUT /api/settings", json!({ "retention_days": 365 }));
    server.set_clock("2037-03-28T00:00:00Z");
    server.ok(
        "PUT /api/connectors/js",
        monitored(json!({ "schedule": "30 2 * * *", "timezone": "Europe/Oslo" })),
    );
    // In Oslo there is no 02:30 on 29 March, and there are two on 25 October.
    for time in
        ["03-28T01:30:01", "03-29T00:45:00", "03-29T01:00:01", "03-29T01:30:01", "03-30T00:30:01"]
    {
        go_to(&server, &format!("2037-{time}Z"));
    }
    drop(other);
    server.kill();
    server.set_clock("2037-10-24T12:00:00Z");
    server.restart("");
    for time in ["10-24T12:00:00", "10-25T00:30:01", "10-25T01:30:01", "10-26T01:30:01"] {
        go_to(&server, &format!("2037-{time}Z"));
    }
    let due: Vec<_> = server
        .all("runs")
        .iter()
        .filter(|run| run["retryOf"].is_null())
        .map(|run| text(&run["dueAt"])[5..16].to_owned())
        .collect();
    assert_eq!(
        due,
        ["03-28T01:30", "03-29T01:00", "03-30T00:30", "03-31T00:30", "10-25T00:30", "10-26T01:30"]
    );
}

#[test]
fn a_secret_of_a_named_account_counts_as_a_change() {
    let shop = toolvouch_testkit::Server::faulty("--token a-new-token");
    let server = Hosted::new(Database::Sqlite, "--allow-net 127.0.0.1");
    server.set_clock("2037-01-01T12:00:00Z");
    server.ok(
        "PUT /api/test-accounts/customer",
        json!({ "type": "bearer", "token": "${SHOP_TOKEN}" }),
    );
    let connector =
        json!({ "url": shop.url("/mcp"), "auth": "customer", "monitor": { "auto_check": true } });
    server.ok("PUT /api/connectors/shop", connector);
    let changes = || server.all("runs").iter().filter(|run| run["source"] == "change").count();
    server.set_clock("2037-01-01T12:01:00Z");
    wait_until("the new connector has run", || changes() == 1);
    server.ok("PUT /api/secrets/SHOP_TOKEN", json!({ "value": "a-new-token" }));
    server.set_clock("2037-01-01T12:02:00Z");
    wait_until("the secret has made it run again", || changes() == 2);
}

fn a_burst_of_edits_gives_one_run(database: Database) {
    let server = Hosted::new(database, "");
    let mut connector = monitored(json!({ "timezone": "Asia/Tokyo" }));
    connector["secrets"] = json!({ "K": "${USED}" });
    server.ok("PUT /api/secrets/USED", json!({ "value": "first" }));
    server.ok("PUT /api/connectors/js", connector.clone());
    assert!(server.get("/api/connectors/js/monitoring")["nextRunAt"].is_null());
    let runs = || {
        server
            .all("runs")
            .iter()
            .map(|run| json!([run["source"], run["connectors"][0]["version"]]))
            .collect::<Vec<_>>()
    };

    // The clock is held back, so that the edits are a burst however slow this machine is.
    server.set_clock("2037-01-01T12:00:00Z");
    assert_eq!(
        call_tool(&server, "/mcp", "set_auto_check", json!({ "connector": "js", "enabled": true }))
            .json()["result"]["isError"],
        false
    );
    connector["monitor"]["auto_check"] = true.into();
    for number in 0..5 {
        server.set_clock("2037-01-01T12:00:00Z");
        connector["description"] = number.to_string().into();
        server.ok("PUT /api/connectors/js", connector.clone());
    }
    go_to(&server, "2037-01-01T12:01:00Z");
    assert_eq!(runs(), [json!(["change", 7])]);

    server.ok("PUT /api/secrets/used", json!({ "value": "another secret" }));
    server.ok("PUT /api/connectors/js", connector.clone());
    server.ok("PUT /api/connectors/js?draft=true", json!({}));
    assert!(next_run(&server).starts_with("2037-01-01T19:"));
    server.ok("PUT /api/secrets/USED", json!({ "value": "second" }));
    go_to(&server, "2037-01-01T12:02:00Z");
    go_to(&server, "2037-01-01T20:00:00Z");
    assert_eq!(runs(), [json!(["change", 7]), json!(["change", 7]), json!(["schedule", 7])]);
    server.ok("POST /api/connectors/js/deactivate", json!({}));
    assert!(server.get("/api/connectors/js/monitoring")["nextRunAt"].is_null());
}

#[test]
fn a_broken_tool_is_rechecked_with_its_fixture_and_never_with_a_users_call() {
    let server = Hosted::new(Database::Sqlite, "");
    server.set_clock("2037-01-01T12:00:00Z");
    let mut connector = code("js", "if (params.mine) params.missing.length; return 'fine'", "fine");
    connector["read_only"] = true.into();
    server.ok("PUT /api/connectors/js", connector);
    server.ok("POST /api/connectors/js/call", json!({ "tool": "js", "args": { "mine": true } }));
    let health = || text(&server.all("tools")[0]["executionHealth"]);
    assert_eq!(health(), "BROKEN");
    server.set_clock("2037-01-01T12:06:00Z");
    wait_until("it is rechecked", || health() == "HEALTHY");
    server.set_clock("2037-01-08T13:00:00Z");
    wait_until("a week later it is rechecked again", || {
        server.all("executions?source=recheck").len() == 2
    });
    assert!(server.all("executions?source=recheck").iter().all(|log| log["params"] == json!({})));
}

#[test]
fn a_slip_in_a_schedule_is_refused_with_its_fix() {
    let server = Hosted::new(Database::Sqlite, "");
    let cases = [
        (json!({ "schedule": "daily" }), "every 5m"),
        (json!({ "schedule": "0 0 31 2 *" }), "never occurs"),
        (json!({ "timezone": "Oslo" }), "Europe/Oslo"),
    ];
    for (monitor, fix) in cases {
        server.send("PUT /api/connectors/js", monitored(monitor)).is_refused(422, fix);
    }
}
