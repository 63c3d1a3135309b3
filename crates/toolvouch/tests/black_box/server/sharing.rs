use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};
use toolvouch_testkit::{Api, Reply, program};

use super::hosted::{Database, Hosted, code, text};
use crate::harness::assert_says;

on_both_databases!(
    a_shared_report_opens_with_no_token_until_it_is_revoked_or_expires,
    metrics_are_read_by_prometheus_own_parser
);

fn open(server: &Hosted, url: &Value) -> Reply {
    Api::new(&server.base)
        .send(&format!("GET {}", text(url).strip_prefix(&server.base).unwrap()), Value::Null)
}

fn a_shared_report_opens_with_no_token_until_it_is_revoked_or_expires(database: Database) {
    let server = Hosted::new(database, "");
    let mut connector =
        code("js", "return `ada@example.com has ${config.KEY}, order AB-77`", "shipped");
    connector["secrets"] = json!({ "KEY": "planted-in-a-share" });
    server.ok("PUT /api/connectors/js", connector);
    server.set_clock("2037-01-01T12:00:00Z");
    let run = text(&server.ok("POST /api/runs", json!({ "wait": true }))["id"]);
    let [revoked, brief, long] = ["1h", "1h", "90d"].map(|length| {
        server.ok(&format!("POST /api/runs/{run}/share"), json!({ "expires_in": length }))
    });
    let page = open(&server, &revoked["url"]).text;
    assert!(
        page.contains("order AB-77") && !page.contains("planted-in") && !page.contains("ada@"),
        "{page}"
    );
    assert!(
        !(server.everything_kept() + &server.get("/api/shares").to_string())
            .contains(text(&long["url"]).rsplit('/').next().unwrap())
    );

    server.ok(&format!("DELETE /api/shares/{}", text(&revoked["id"])), Value::Null);
    assert_eq!([&revoked, &brief].map(|share| open(&server, &share["url"]).status), [404, 200]);
    let in_a_browser =
        Api::new(&text(&revoked["url"])).with("accept", "text/html").send("GET ", Value::Null);
    assert!(in_a_browser.status == 404 && in_a_browser.text.contains("<p>This link is unknown"));
    server.set_clock("2037-03-01T12:00:00Z");
    server.ok("PUT /api/settings", json!({ "retention_days": 1 }));
    assert_eq!([&brief, &long].map(|share| open(&server, &share["url"]).status), [404, 200]);
}

#[test]
fn a_badge_shows_only_what_a_whole_run_of_the_active_version_proved() {
    let server = Hosted::new(Database::Sqlite, "");
    server.ok("PUT /api/connectors/js", code("js", "return 'fine'", "fine"));
    let url = server.ok("POST /api/connectors/js/badge", json!({}))["url"].clone();
    let shown = || {
        roxmltree::Document::parse(&open(&server, &url).text)
            .unwrap()
            .root_element()
            .attribute("aria-label")
            .unwrap()
            .to_owned()
    };
    server.ok("POST /api/runs", json!({ "wait": true, "filter": "js" }));
    assert_eq!(shown(), "toolvouch: not checked");
    server.ok("POST /api/runs", json!({ "wait": true }));
    assert_eq!(shown(), "toolvouch: passed");
    server.ok("PUT /api/connectors/js", json!({ "code": "const execute = () => 1" }));
    assert_eq!(shown(), "toolvouch: not checked");
    server.ok("POST /api/runs", json!({ "wait": true }));
    assert_eq!(shown(), "toolvouch: reachability only");
    server.ok("DELETE /api/connectors/js/badge", Value::Null);
    open(&server, &url).is_refused(404, "revoked");
}

fn metrics_are_read_by_prometheus_own_parser(database: Database) {
    let server = Hosted::new(database, "--log-format json");
    server.ok("PUT /api/connectors/js", code("js", "params.missing.length", "fine"));
    server.ok("POST /api/runs", json!({ "wait": true }));
    let script = "import sys; from prometheus_client.parser import text_string_to_metric_families as read\n\
        for family in read(sys.stdin.read()): [print(sample.name, *sample.labels.values(), sample.value) for sample in family.samples]";
    let mut python = program("python")
        .args(["-c", script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    python
        .stdin
        .take()
        .unwrap()
        .write_all(server.send("GET /metrics", Value::Null).text.as_bytes())
        .unwrap();
    let samples = String::from_utf8(python.wait_with_output().unwrap().stdout).unwrap();
    assert_says(
        &samples,
        &[
            "execution_errors_total default 1",
            "runs_last_day default failed 1",
            "tools default BROKEN 1",
            "incidents_open default 1",
            "job_delay_seconds",
        ],
    );
    toolvouch_testkit::wait_until("the run is logged", || {
        server
            .project
            .read("server.log")
            .lines()
            .flat_map(str::parse::<Value>)
            .any(|line| line["verdict"] == "failed" && line["level"] == "INFO")
    });
}
