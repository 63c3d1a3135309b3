use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use toolvouch_testkit::{Api, Reply, program};

use super::hosted::{ADMIN, Database, Hosted, call_tool, code};
use crate::harness::{Project, assert_says};
use crate::limits::runaway_schema;

on_both_databases!(schemathesis_finds_no_server_error);

/// Each thread's stack counts too, and there is a thread for each core.
fn capped(flags: &str) -> Hosted {
    Hosted::of(Project::new().capped(512).env("TOKIO_WORKER_THREADS", "2"), Database::Sqlite, flags)
}

fn at_once(count: usize, send: impl Fn() -> Reply + Sync) -> Vec<Reply> {
    std::thread::scope(|scope| {
        (0..count)
            .map(|_| scope.spawn(&send))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|sending| sending.join().unwrap())
            .collect()
    })
}

fn peak_mib(server: &Hosted) -> usize {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", server.node.process.id())).unwrap();
    status
        .lines()
        .find_map(|line| {
            line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<usize>().ok()
        })
        .unwrap()
        / 1024
}

#[test]
fn a_full_queue_gives_429_and_holds_no_other_workspace_up() {
    let server = capped("--concurrency 1 --queue 2");
    let other = server.bearing(&server.token("editor", "other"));
    let mut slow =
        code("slow", "await new Promise((done) => setTimeout(done, 2000)); return 'a'", "a");
    slow["publish"] = true.into();
    server.ok("PUT /api/connectors/slow", slow);
    let runs = at_once(10, || server.send("POST /api/runs", json!({})));
    assert_eq!(runs.iter().filter(|reply| reply.status == 200).count(), 3);
    runs.iter().find(|reply| reply.status != 200).unwrap().is_refused(429, "limit of 3 runs");
    assert_eq!(other.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "nothing_checked");
    assert!(server.all("runs").iter().any(|run| run["verdict"].is_null()));

    let calls = at_once(10, || call_tool(&server, "/mcp/gateway", "slow", json!({})));
    assert_eq!(calls.iter().filter(|reply| reply.status == 200).count(), 3);
    assert!(
        calls.iter().all(|reply| reply.status == 200
            || (reply.status, reply.header("retry-after")) == (429, "1"))
    );
}

#[test]
fn a_tokens_rate_is_its_own() {
    let server = capped("--rate-limit 1");
    let viewer = server.as_role("viewer");
    let replies = at_once(30, || viewer.send("GET /api/connectors", Value::Null));
    assert!(replies.iter().any(|reply| reply.status == 200));
    assert_eq!(
        replies
            .iter()
            .find(|reply| reply.status != 200)
            .unwrap()
            .is_refused(429, "1 requests a second")
            .header("retry-after"),
        "1"
    );
    server.get("/api/connectors");
}

#[test]
fn a_flood_of_large_bodies_takes_bounded_memory() {
    let server = Hosted::new(Database::Sqlite, "--concurrency 1");
    server.ok(
        "PUT /api/connectors/slow",
        code("slow", "await new Promise((done) => setTimeout(done, 4000))", "a"),
    );
    let api = Api::clone(&server);
    std::thread::spawn(move || {
        api.try_send("POST /api/connectors/slow/call", br#"{"tool": "slow"}"#).map(drop)
    });
    let body = json!({ "code": " ".repeat(7 << 20) }).to_string();
    let replies = at_once(100, || {
        server
            .try_send("POST /api/execution/validate", body.as_bytes())
            .unwrap_or_else(|error| panic!("{error}"))
    });
    assert!(
        replies.iter().all(|reply| [200, 429].contains(&reply.status))
            && replies.iter().any(|reply| reply.status == 429)
    );
    assert!(peak_mib(&server) < 500, "700 MiB were sent, and it took {} MiB", peak_mib(&server));
    assert_eq!(server.get("/health")["status"], "ok");
}

#[test]
fn malformed_and_oversized_bodies_get_a_clear_4xx() {
    let server = capped("");
    let deep = format!("{{\"code\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    let large = json!({ "code": " ".repeat(8 << 20) }).to_string();
    let dense = format!("{{\"code\": \"\", \"params\": [{}0]}}", "0,".repeat(4_000_000));
    let cases: [(&[u8], u16, &str); 11] = [
        (b"{\"code\": ", 400, "not valid JSON"),
        (b"{\"code\": \"\xff\"}", 400, "not UTF-8"),
        (b"", 400, "missing field `code`"),
        (b"[]", 400, "must be an object"),
        (b"{\"code\": 1}", 400, "`code` is invalid: invalid type"),
        (b"{\"code\": \"\", \"timeoutMs\": -1}", 400, "`timeoutMs` is invalid"),
        (b"{\"code\": \"\", \"timeoutMs\": 1e400}", 400, "`timeoutMs` is invalid"),
        (b"{\"code\": \"\", \"mock\": []}", 400, "unknown field `mock`"),
        (deep.as_bytes(), 400, "128 levels"),
        (dense.as_bytes(), 413, "limit of 10 times its size"),
        (large.as_bytes(), 413, "8 MiB"),
    ];
    for (body, status, saying) in cases {
        server.try_send("POST /api/execution/test", body).unwrap().is_refused(status, saying);
    }
    assert_eq!(
        server
            .try_send(
                "POST /api/execution/test",
                "\u{feff}{\"code\": \"const execute = () => 1\"}".as_bytes()
            )
            .unwrap()
            .json()["result"],
        1
    );
    Api::new(&server.base)
        .try_send("POST /api/execution/test", large.as_bytes())
        .unwrap()
        .is_refused(401, "token");
    server.send("GET /api/nothing", Value::Null).is_refused(404, "no such route");
    server.send("GET /api/execution/test", Value::Null).is_refused(405, "method");
    server.send("GET /api/connectors/%ff", Value::Null).is_refused(400, "not UTF-8");
    server
        .send("PUT /api/secrets/A?value=in-the-query", json!({}))
        .is_refused(400, "not a query parameter");
    assert_eq!(server.try_send("POST /mcp", b"{").unwrap().json()["error"]["code"], -32700);

    let mut stream = TcpStream::connect(server.base.trim_start_matches("http://")).unwrap();
    write!(stream, "POST /api/runs HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {ADMIN}\r\ncontent-length: 99999999999\r\n\r\n").unwrap();
    assert_eq!(
        BufReader::new(stream).lines().next().unwrap().unwrap(),
        "HTTP/1.1 413 Payload Too Large"
    );
}

#[test]
fn what_is_saved_or_listed_is_refused_past_its_limit() {
    let server = capped("--rate-limit 100000");
    let rule = json!({ "pattern": "x", "category": "config" });
    let channel = json!({ "type": "slack", "url": "https://chat.example" });
    for (list, limit, body) in [("rules", 200, &rule), ("alert-channels", 100, &channel)] {
        (0..limit).for_each(|number| {
            drop(server.ok(&format!("PUT /api/{list}/n{number}"), body.clone()))
        });
    }
    let long_name = "n".repeat(129);
    let url = json!({ "url": "https://shop.example" });
    let headers: Value =
        (0..100).map(|number| (format!("X-{number}-Token"), "a-literal")).collect();
    let with_101_credentials = json!({ "url": "https://shop.example", "headers": headers, "auth": { "type": "bearer", "token": "one-more" } });
    let cases = [
        ("PUT /api/connectors/shop", with_101_credentials, 422, "limit of 100 credentials"),
        ("PUT /api/rules/more", rule, 422, "limit of 200 rules"),
        ("PUT /api/alert-channels/more", channel, 422, "limit of 100 channels"),
        ("PUT /api/secrets/A", json!({ "value": "v".repeat((64 << 10) + 1) }), 422, "64 KiB"),
        (&format!("PUT /api/connectors/{long_name}"), url, 422, "128 characters"),
        ("GET /api/executions?limit=1001", Value::Null, 400, "from 1 to 1000"),
    ];
    for (line, body, status, saying) in cases {
        server.send(line, body).is_refused(status, saying);
    }
}

#[test]
fn a_page_of_large_logs_ends_early() {
    let server = capped("");
    for _ in 0..18 {
        server.ok(
            "POST /api/execution/test",
            json!({ "code": "const execute = () => 'a'.repeat(250000)" }),
        );
    }
    let page = server.get("/api/executions?limit=1000");
    assert!(page["data"].as_array().unwrap().len() < 18 && page["nextCursor"].is_string());
}

#[test]
fn a_schema_that_runs_away_does_so_outside_the_server() {
    let server = capped("");
    server.ok(
        "PUT /api/connectors/t",
        json!({ "code": "const execute = () => 1", "parameters": runaway_schema() }),
    );
    let reply = server.send("POST /api/connectors/t/call", json!({ "tool": "t" }));
    assert_says(&reply.text, &["Validating the arguments against `parameters`"]);
    assert!(peak_mib(&server) < 200, "it took {} MiB", peak_mib(&server));
}

fn schemathesis_finds_no_server_error(database: Database) {
    let server = Hosted::new(database, "--rate-limit 100000");
    server.ok("PUT /api/connectors/js", code("js", "return 'a'", "a"));
    server.ok("POST /api/runs", json!({ "wait": true }));
    let checks = "not_a_server_error,response_schema_conformance,content_type_conformance";
    let mut fuzzer = program("schemathesis");
    fuzzer.args([
        "run",
        &format!("{}/api/openapi.json", server.base),
        "--header",
        &format!("Authorization: Bearer {ADMIN}"),
        "--checks",
        checks,
    ]);
    fuzzer.args([
        "--phases",
        "coverage,fuzzing",
        "--max-examples",
        "10",
        "--seed",
        "1",
        "--no-color",
        "--suppress-health-check",
        "all",
    ]);
    fuzzer
        .env(
            "SCHEMATHESIS_HOOKS",
            toolvouch_testkit::root().join("crates/toolvouch/tests/clients/schemathesis_hooks.py"),
        )
        .env("PYTHONDONTWRITEBYTECODE", "1");
    let output = fuzzer.current_dir(server.project.path("")).output().unwrap();
    let printed = format!(
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(output.status.success() && printed.contains("passed"), "{printed}");
    assert!(
        !server.project.read("server.log").contains("ERROR"),
        "{}",
        server.project.read("server.log")
    );
}
