use std::collections::BTreeSet;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use toolvouch_testkit::{Postgres, wait_until};

use super::hosted::{Database, Hosted, text};
use super::receiver::Receiver;

const FLAGS: &str = "--allow-net 127.0.0.1 --concurrency 2";
const INTERVAL_MS: i64 = 2_000;
const CONNECTORS: usize = 8;

struct Worker(Child);

impl Worker {
    fn start(server: &Hosted) -> Self {
        let mut command =
            server.project.command(&format!("worker {} {FLAGS}", server.database.flags()));
        Self(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0), signal).unwrap();
    }

    /// Its runs' tools are each in a process that it started.
    fn has_run_a_tool(&self) -> bool {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.0.id())).unwrap().flatten();
        threads
            .flat_map(|thread| std::fs::read_to_string(thread.path().join("children")))
            .any(|children| !children.is_empty())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn millis(time: &Value) -> i64 {
    text(time).parse::<jiff::Timestamp>().unwrap().as_millisecond()
}

#[test]
fn no_run_or_alert_is_lost_or_doubled_as_nodes_die_and_the_database_restarts() {
    let mut server = Hosted::new(Database::Postgres(Postgres::start()), FLAGS);
    let receiver = Receiver::start();
    let mut second = server.another_node(FLAGS);
    let mut workers = [Worker::start(&server), Worker::start(&server)];
    receiver.add_channel(&server, "hook");
    let names: Vec<_> = (0..CONNECTORS).map(|number| format!("c{number}")).collect();
    for (number, name) in names.iter().enumerate() {
        let letters = if number % 2 == 0 { "P".to_owned() } else { "P".repeat(number / 2) + "F" };
        let mut connector = receiver.connector(name, &letters, json!({ "schedule": "every 2s" }));
        // Slow enough that any moment finds most of them under way.
        connector["code"] = text(&connector["code"])
            .replacen("{ ", "{ await new Promise((done) => setTimeout(done, 1500)); ", 1)
            .into();
        server.ok(&format!("PUT /api/connectors/{name}"), connector);
    }

    let mut seed = 7_u64;
    let mut at_a_seeded_moment = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        std::thread::sleep(Duration::from_millis(1_000 + (seed >> 33) % 2_000));
    };
    wait_until("the worker has had work", || workers[0].has_run_a_tool());
    workers[0].signal(Signal::STOP);
    at_a_seeded_moment();
    workers[1] = Worker::start(&server);
    at_a_seeded_moment();
    server.restart(FLAGS);
    at_a_seeded_moment();
    second.process.kill().unwrap();
    second = server.another_node(FLAGS);
    wait_until("a run has been taken over", || {
        server.all("runs").iter().any(|run| run["retryOf"].is_string())
    });
    at_a_seeded_moment();
    workers[0].signal(Signal::CONT);
    at_a_seeded_moment();
    let Database::Postgres(postgres) = &mut server.database else { unreachable!() };
    postgres.restart();
    wait_until("the server is back", || server.send("GET /health", Value::Null).status == 200);

    let open = || {
        server
            .all("incidents?open=true")
            .iter()
            .filter(|incident| incident["kind"] == "failed")
            .count()
    };
    wait_until("each broken connector has an incident", || open() == CONNECTORS / 2);
    names.iter().for_each(|name| receiver.play(name, "P"));
    workers[1] = Worker::start(&server);
    wait_until("every incident has ended", || server.all("incidents?open=true").is_empty());
    let end = jiff::Timestamp::now().as_millisecond();
    wait_until("each schedule is up to date", || {
        names.iter().all(|name| {
            server
                .all(&format!("runs?connector={name}"))
                .iter()
                .any(|run| millis(&run["createdAt"]) >= end)
        })
    });
    names.iter().for_each(|name| {
        drop(server.ok(&format!("POST /api/connectors/{name}/deactivate"), json!({})))
    });
    wait_until("no job is left", || {
        second
            .send("GET /metrics", Value::Null)
            .text
            .contains("waiting\"} 0\ntoolvouch_jobs{state=\"running\"} 0")
    });

    for name in &names {
        let runs = server.all(&format!("runs?connector={name}"));
        let first_tries: Vec<_> = runs
            .iter()
            .filter(|run| run["retryOf"].is_null() && run["dueAt"].is_string())
            .collect();
        // Each is due at the first time after the one before was queued: none twice, and none left
        // out.
        for pair in first_tries.windows(2) {
            let due = millis(&pair[1]["dueAt"]);
            assert!(
                millis(&pair[0]["dueAt"]) < due
                    && due <= millis(&pair[0]["createdAt"]) + INTERVAL_MS,
                "{pair:#?}"
            );
        }
        for run in &runs {
            let retries = runs.iter().filter(|other| other["retryOf"] == run["id"]).count();
            assert_eq!(
                (run["status"].as_str(), retries),
                (
                    Some("finished"),
                    usize::from(run["verdict"] == "could_not_run" && run["retryOf"].is_null())
                ),
                "{run:#}"
            );
            let events = second
                .send(&format!("GET /api/runs/{}/events", text(&run["id"])), Value::Null)
                .events();
            assert_eq!(
                ["started", "finished"]
                    .map(|name| events.iter().filter(|event| event.1 == name).count()),
                [1, 1]
            );
            assert!(server.all(&format!("executions?run={}", text(&run["id"]))).len() <= 1);
        }
    }
    wait_until("every alert is delivered", || {
        server.all("alerts").iter().all(|alert| alert["status"] == "delivered")
    });
    let ids =
        |alerts: Vec<Value>| alerts.iter().map(|alert| text(&alert["id"])).collect::<BTreeSet<_>>();
    assert_eq!(ids(receiver.received("webhook")), ids(server.all("alerts")));
    assert_eq!(server.all("alerts").len(), 2 * server.all("incidents").len());
    assert!(workers.iter_mut().all(|worker| worker.0.try_wait().unwrap().is_none()));
}
