use std::sync::Mutex;

use serde_json::{Value, json};
use toolvouch_testkit::{Api, wait_until};

use super::hosted::{Database, Hosted, code, text};

on_both_databases!(
    kill_9_under_write_load_loses_nothing_that_was_acknowledged,
    a_database_of_a_newer_version_is_left_alone
);

/// A write, and how to find what its reply acknowledged.
fn write(writer: usize, name: &str) -> (String, Value, fn(&Value) -> String) {
    match writer % 4 {
        0 => (
            format!("PUT /api/connectors/{name}?draft=true"),
            json!({ "url": "https://example.com" }),
            |reply| format!("connectors/{}", text(&reply["name"])),
        ),
        1 => (
            "POST /api/execution/test".to_owned(),
            json!({ "code": "const execute = () => 1" }),
            |reply| format!("executions/{}", text(&reply["executionId"])),
        ),
        2 => (
            "POST /api/runs".to_owned(),
            json!({ "connectors": ["quick"], "wait": true }),
            |reply| format!("runs/{}/report", text(&reply["id"])),
        ),
        _ => ("POST /api/workspaces".to_owned(), json!({ "name": name }), |reply| {
            format!("settings?workspace={}", text(&reply["name"]))
        }),
    }
}

fn kill_9_under_write_load_loses_nothing_that_was_acknowledged(database: Database) {
    let flags = "--rate-limit 100000";
    let mut server = Hosted::new(database, flags);
    server.ok("PUT /api/connectors/quick", code("quick", "return 'a'", "a"));
    server.ok(
        "PUT /api/connectors/slow",
        code("slow", "await new Promise((done) => setTimeout(done, 29000))", "a"),
    );
    let cut_off = format!(
        "/api/runs/{}",
        text(&server.ok("POST /api/runs", json!({ "connectors": ["slow"] }))["id"])
    );
    wait_until("the slow run has begun", || server.get(&cut_off)["status"] == "running");
    let acknowledged = Mutex::new(Vec::new());
    for round in 1..=3 {
        let api = &Api::clone(&server);
        let acknowledged = &acknowledged;
        std::thread::scope(|scope| {
            for writer in 0..8 {
                scope.spawn(move || {
                    for number in 0.. {
                        let (line, body, path_of) =
                            write(writer, &format!("w{round}-{writer}-{number}"));
                        let Ok(reply) = api.try_send(&line, body.to_string().as_bytes()) else {
                            return;
                        };
                        assert_eq!(reply.status, 200, "{}", reply.text);
                        acknowledged.lock().unwrap().push(path_of(&reply.json()));
                    }
                });
            }
            wait_until("there is load", || acknowledged.lock().unwrap().len() > 100 * round);
            server.kill();
        });
        server.restart(flags);
    }
    let acknowledged = acknowledged.into_inner().unwrap();
    assert!(
        ["connectors", "executions", "runs", "settings"]
            .iter()
            .all(|kind| acknowledged.iter().any(|path| path.starts_with(kind)))
    );
    for path in acknowledged {
        server.get(&format!("/api/{path}"));
    }
    wait_until("no run is left running", || {
        server.get("/api/runs?limit=1000")["data"].as_array().unwrap().iter().all(|run| {
            run["status"] == "finished"
                || run["retryOf"].as_str().is_some_and(|id| cut_off.ends_with(id))
        })
    });
    assert_eq!(server.get(&cut_off)["verdict"], "could_not_run");
}

fn a_database_of_a_newer_version_is_left_alone(database: Database) {
    let mut server = Hosted::new(database, "");
    server.kill();
    server.execute("INSERT INTO _sqlx_migrations SELECT 999, description, installed_on, success, checksum, execution_time FROM _sqlx_migrations LIMIT 1");
    server
        .project
        .run(&format!("serve --port 0 {}", server.database.flags()))
        .exits(3, &["newer version of toolvouch"]);
}

#[test]
fn a_stop_lets_a_run_end_first() {
    let mut server = Hosted::new(Database::Sqlite, "");
    server.ok(
        "PUT /api/connectors/js",
        code("js", "await new Promise((done) => setTimeout(done, 500)); return 'a'", "a"),
    );
    let id = text(&server.ok("POST /api/runs", json!({}))["id"]);
    wait_until("it has begun", || server.get(&format!("/api/runs/{id}"))["status"] != "queued");
    rustix::process::kill_process(
        rustix::process::Pid::from_child(&server.node.process),
        rustix::process::Signal::TERM,
    )
    .unwrap();
    assert!(server.node.process.wait().unwrap().success());
    server.restart("");
    assert_eq!(server.get(&format!("/api/runs/{id}"))["verdict"], "passed");
}
