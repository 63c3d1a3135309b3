use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};
use toolvouch_testkit::wait_until;

use super::hosted::{ADMIN, Database, Hosted, code, text};
use crate::harness::{assert_says, column, tool};

on_both_databases!(
    logs_are_filtered_paged_compared_exported_and_totalled,
    retention_deletes_logs_and_runs_but_keeps_totals
);

fn logs_are_filtered_paged_compared_exported_and_totalled(database: Database) {
    let server = Hosted::new(database, "");
    server.ok(
        "PUT /api/connectors/js",
        json!({ "code": tool("if (params.say.startsWith('=')) throw new TypeError(params.say); return params.say") }),
    );
    let ids = ["Ærlig 100%", "nul\u{0}_", "=cmd() is not a function", "plain"].map(|say| {
        text(
            &server.ok(
                "POST /api/connectors/js/call",
                json!({ "tool": "js", "args": { "say": say } }),
            )["executionId"],
        )
    });
    let found = |query: &str| {
        column(&server.get(&format!("/api/executions?{query}"))["data"], "id")
            .iter()
            .map(|id| ids.iter().position(|known| known == id).unwrap())
            .collect::<Vec<_>>()
    };
    let failed = server.get(&format!("/api/executions/{}", ids[2]));
    let cases: [(&str, &[usize]); 10] = [
        ("connector=js&tool=js&source=api", &[3, 2, 1, 0]),
        ("status=error", &[2]),
        ("text=%C3%A6rlig", &[0]),
        ("text=%25", &[0]),
        ("text=_", &[1]),
        ("q=%00", &[1]),
        ("tool=js'--", &[]),
        ("source=gateway", &[]),
        (&format!("since={}", text(&failed["startedAt"])), &[3, 2]),
        (&format!("until={}", text(&failed["startedAt"])), &[1, 0]),
    ];
    for (query, expected) in cases {
        assert_eq!(found(query), expected, "{query}");
    }
    assert_eq!(
        found(&format!(
            "limit=3&cursor={}",
            text(&server.get("/api/executions?limit=3")["nextCursor"])
        )),
        [0]
    );
    server
        .send("GET /api/executions?staus=error", Value::Null)
        .is_refused(400, "unknown field `staus`");
    assert_eq!(
        json!([failed["error"]["type"], failed["error"]["category"]]),
        json!(["TypeError", "broken"])
    );
    assert_says(&text(&failed["error"]["stack"]), &["execute"]);

    let compared = server.get(&format!("/api/executions/compare?from={}&to={}", ids[3], ids[2]));
    assert_eq!(
        column(&compared["changes"], "path"),
        ["/status", "/params/say", "/result", "/error"]
    );
    assert_eq!(
        server.send("GET /api/executions/export?status=error", Value::Null).text,
        format!("{failed}\n")
    );
    let csv = server.send("GET /api/executions/export?format=csv", Value::Null).text;
    assert!(
        csv.starts_with("id,startedAt,")
            && csv.lines().count() == 5
            && csv.contains(",\"TypeError\",\"'=cmd()"),
        "{csv}"
    );
    let totals = server.get("/api/executions/totals?tool=js");
    let sum = |key: &str| {
        totals["data"]
            .as_array()
            .unwrap()
            .iter()
            .map(|hour| hour[key].as_u64().unwrap())
            .sum::<u64>()
    };
    assert_eq!((sum("count"), sum("errors")), (4, 1));
}

fn retention_deletes_logs_and_runs_but_keeps_totals(database: Database) {
    let mut server = Hosted::new(database, "");
    server.ok("PUT /api/connectors/js", code("js", "return 'a'", "a"));
    let age_by = |server: &Hosted, days: i64| {
        let ms = days * 86_400_000;
        server.execute(&format!("UPDATE executions SET started_at = started_at - {ms}; UPDATE runs SET created_at = created_at - {ms}; UPDATE totals SET hour = hour - {ms}"));
    };
    for days in [20, 15, 0] {
        server.ok("POST /api/runs", json!({ "wait": true }));
        age_by(&server, days);
    }
    let counts = |server: &Hosted| {
        ["runs", "executions", "executions/totals"]
            .map(|list| server.get(&format!("/api/{list}"))["data"].as_array().unwrap().len())
    };
    server.restart("");
    wait_until("what is over 30 days old has gone", || counts(&server) == [2, 2, 3]);
    assert_eq!(server.ok("PUT /api/settings", json!({ "retention_days": 7 }))["retentionDays"], 7);
    assert_eq!(counts(&server), [1, 1, 3]);

    let counters = |server: &Hosted| {
        let metrics = server.send("GET /metrics", Value::Null).text;
        metrics.lines().filter(|line| line.contains("_total{")).collect::<Vec<_>>().join("\n")
    };
    let before = counters(&server);
    assert_says(&before, &["toolvouch_executions_total{workspace=\"default\"} 3"]);
    for (days, totals_left) in [(370, 2), (100, 0)] {
        age_by(&server, days);
        server.ok("PUT /api/settings", json!({ "retention_days": 1 + totals_left }));
        assert_eq!(counts(&server)[2], totals_left);
        assert_eq!(counters(&server), before);
    }
}

#[test]
fn a_large_or_deep_result_is_answered_whole_and_its_log_can_be_read() {
    let server = Hosted::new(Database::Sqlite, "");
    let large = server
        .ok("POST /api/execution/test", json!({ "code": tool("return 'word '.repeat(200000)") }));
    assert_eq!(text(&large["result"]).len(), 1_000_000);
    let log = server.get(&format!("/api/executions/{}", text(&large["executionId"])));
    assert!(log["truncated"] == true && text(&log["result"]).len() < 200_000);
    server.ok(
        "POST /api/execution/test",
        json!({ "code": tool("let deep = []; for (let i = 0; i < 126; i++) deep = [deep]; return deep") }),
    );
    assert_says(&server.send("GET /api/executions", Value::Null).text, &[&"[".repeat(127)]);
}

#[test]
fn a_call_whose_caller_leaves_is_stopped_and_logged() {
    let server = Hosted::new(Database::Sqlite, "");
    let body = json!({ "code": tool("console.log('under way'); for (;;);") }).to_string();
    let mut stream = TcpStream::connect(server.base.trim_start_matches("http://")).unwrap();
    let head = format!(
        "POST /api/execution/test HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {ADMIN}\r\naccept: text/event-stream"
    );
    write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    stream.read_exact(&mut [0; 12]).unwrap();
    drop(stream);
    wait_until("it is logged", || !server.get("/api/executions")["data"][0].is_null());
    assert_eq!(server.get("/api/executions")["data"][0]["error"]["type"], "Cancelled");
}

#[test]
fn a_csv_cell_that_a_spreadsheet_could_split_is_quoted() {
    let server = Hosted::new(Database::Sqlite, "");
    server.ok("POST /api/execution/test", json!({ "code": tool("return 'x;=1+1'") }));
    assert_says(
        &server.send("GET /api/executions/export?format=csv", Value::Null).text,
        &[",\"x;=1+1\"\n"],
    );
}

#[test]
fn a_result_that_reports_an_error_is_no_success_anywhere() {
    let server = Hosted::new(Database::Sqlite, "");
    let cases = [
        ("{ success: false }", false),
        ("{ error: 'no such city' }", false),
        ("{ success: true, error: null }", true),
    ];
    for (result, is_success) in cases {
        let source = tool(&format!("return {result}"));
        let by_api = server.ok("POST /api/execution/test", json!({ "code": source }));
        let by_mcp =
            super::hosted::call_tool(&server, "/mcp", "test_tool_code", json!({ "code": source }))
                .json();
        let (exit_code, by_command) = crate::harness::Project::new().file("t.js", &source).exec("");
        let log = server.get(&format!("/api/executions/{}", text(&by_api["executionId"])));
        assert_eq!([log["status"] == "success", exit_code == 0], [is_success; 2], "{result}");
        for reply in [&by_api, &by_mcp["result"]["structuredContent"], &by_command] {
            assert_eq!(reply["success"], is_success, "{reply}");
            assert_eq!(
                (&reply["result"], &reply["error"]["type"]),
                (&log["result"], &log["error"]["type"])
            );
        }
    }
}
