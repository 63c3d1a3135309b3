use serde_json::{Value, json};
use toolvouch_testkit::wait_until;

use super::hosted::{Database, Hosted, code, text};
use crate::harness::{assert_says, column, tool};

on_both_databases!(
    a_run_can_be_followed_resumed_and_reported_from_any_node,
    a_run_is_cancelled_while_it_waits_or_runs_on_another_node,
);

fn a_run_can_be_followed_resumed_and_reported_from_any_node(database: Database) {
    let server = Hosted::new(database, "--concurrency 1");
    let other = server.another_node("");
    server.ok("PUT /api/connectors/good", code("good", "return 'fine'", "fine"));
    server.ok(
        "PUT /api/connectors/bad",
        code(
            "bad",
            "await new Promise((done) => setTimeout(done, 1500)); return '<script>'",
            "fine",
        ),
    );
    let first = server.ok("POST /api/runs", json!({}));
    let second = server.ok("POST /api/runs", json!({ "connectors": ["good"] }));
    assert_eq!(
        json!([first["verdict"], second["verdict"], second["status"]]),
        json!([null, null, "queued"])
    );
    let path = format!("/api/runs/{}", text(&first["id"]));
    server
        .send(&format!("GET /api/runs/{}/report", text(&second["id"])), Value::Null)
        .is_refused(409, "not finished");

    let events = other.send(&format!("GET {path}/events"), Value::Null).events();
    let named = |name: &'static str| {
        events.iter().filter(move |event| event.1 == name).map(|event| &event.2)
    };
    assert_eq!(
        named("connector").map(|data| text(&data["report"]["verdict"])).collect::<Vec<_>>(),
        ["passed", "failed"]
    );
    assert!(named("step").any(|data| data["connector"] == "bad" && data["step"] == "fixture_call"));
    assert_eq!(
        (events[0].1.as_str(), &events.last().unwrap().2["verdict"]),
        ("started", &json!("failed"))
    );
    let resumed =
        server.with("last-event-id", &events[2].0).send(&format!("GET {path}/events"), Value::Null);
    assert_eq!(resumed.events(), events[3..]);

    let report =
        |format: &str| other.send(&format!("GET {path}/report?format={format}"), Value::Null);
    assert!(
        !report("html").text.contains("<script>")
            && report("html").header("content-security-policy").contains("default-src 'none'")
    );
    assert_says(&report("markdown").text, &["bad", "fixture_call"]);
    assert_eq!(
        roxmltree::Document::parse(&report("junit").text)
            .unwrap()
            .root_element()
            .attribute("failures")
            .map(|count| count != "0"),
        Some(true)
    );

    wait_until("the second run has ended", || {
        other.get("/api/runs?verdict=passed")["data"][0]["id"] == second["id"]
    });
    assert_eq!(
        column(&other.get("/api/runs?connector=good&verdict=passed")["data"], "verdict"),
        ["passed", "failed"]
    );
    assert_eq!(
        column(
            &other.get(&format!("/api/executions?run={}", text(&first["id"])))["data"],
            "source"
        ),
        ["run", "run"]
    );
    server
        .send("POST /api/runs", json!({ "connectors": ["good", "god"] }))
        .is_refused(404, "`god`");
}

fn a_run_is_cancelled_while_it_waits_or_runs_on_another_node(database: Database) {
    let server = Hosted::new(database, "--concurrency 1");
    let other = server.another_node("");
    let body = "await new Promise((done) => setTimeout(done, 25000)); return 'late'";
    server.ok("PUT /api/connectors/slow", code("slow", body, "late"));
    let [running, waiting] = [(); 2]
        .map(|()| format!("/api/runs/{}", text(&server.ok("POST /api/runs", json!({}))["id"])));
    wait_until("the first run has begun", || other.get(&running)["status"] == "running");

    for path in [&waiting, &running] {
        other.ok(&format!("POST {path}/cancel"), json!({}));
        wait_until("the run has ended", || other.get(path)["verdict"] == "could_not_run");
        other.send(&format!("POST {path}/cancel"), json!({})).is_refused(409, "finished");
    }
    assert_eq!(other.get("/api/connectors/slow")["lastRun"], Value::Null);
}

#[test]
fn code_is_tried_streamed_validated_and_tested() {
    let server = Hosted::new(Database::Sqlite, "");
    let request = json!({
        "code": tool("console.log('a', config.N); console.warn('b'); return (await fetch('https://api.example/' + params.id)).json()"),
        "params": { "id": 7 }, "config": { "N": 5 }, "mocks": [{ "url": "https://api.example/7", "json": { "temp": 4 } }],
    });
    let tried = server.ok("POST /api/execution/test", request.clone());
    assert_eq!(
        json!([tried["success"], tried["result"], tried["requests"][0]["status"]]),
        json!([true, { "temp": 4 }, 200])
    );
    let streaming = server.with("accept", "text/event-stream");
    let events = streaming.send("POST /api/execution/test", request).events();
    assert_eq!(
        events.iter().map(|event| event.1.as_str()).collect::<Vec<_>>(),
        ["console", "console", "result"]
    );
    assert_eq!(
        (&events[0].2["message"], &events[2].2["result"]),
        (&json!("a 5"), &tried["result"])
    );
    streaming
        .send("POST /api/execution/test", json!({ "code": "", "mocks": [{}] }))
        .is_refused(422, "no `url`");

    let looped = server.ok(
        "POST /api/execution/test",
        json!({ "code": tool("console.log('before'); for (;;);"), "timeoutMs": 300 }),
    );
    assert_eq!(
        json!([looped["success"], looped["error"]["type"], looped["consoleOutput"][0]["message"]]),
        json!([false, "Timeout", "before"])
    );
    assert_eq!(
        server.get(&format!("/api/executions/{}", text(&looped["executionId"])))["status"],
        "timeout"
    );
    assert_eq!(
        server.ok("POST /api/execution/validate", json!({ "code": tool("require('fs')") }))["blockedFeatures"],
        json!(["require", "fs"])
    );
    let script = json!({ "test": "test('time', () => expect(res.responseTime).to.equal(13))", "kind": "tool", "result": { "content": [] }, "responseTime": 12 });
    let row = &server.ok("POST /api/tests/run", script)["tests"][0];
    assert_eq!(json!([row["status"], row["actual"], row["expected"]]), json!(["failed", 12, 13]));
}
