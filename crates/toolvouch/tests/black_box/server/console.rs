//! What the console needs of the server. Its own journeys are in `console/tests`.

use serde_json::{Value, json};
use toolvouch_testkit::Api;

use super::hosted::{Database, Hosted, code};

on_both_databases!(marks_change_on_every_node_and_only_in_their_workspace);

fn marks_change_on_every_node_and_only_in_their_workspace(database: Database) {
    let server = Hosted::new(database, "");
    let stranger = server.bearing(&server.token("viewer", "other"));
    let other = server.another_node("");
    let strangers = stranger.get("/api/changes");
    let changes = |parts: &[&str], line: &str, body: Value| {
        let before = other.get("/api/changes");
        server.ok(line, body);
        let after = other.get("/api/changes");
        parts.iter().for_each(|part| assert_ne!(before[part], after[part], "{part} after {line}"));
    };
    changes(&["setup"], "PUT /api/connectors/one", code("one", "return 'yes'", "yes"));
    changes(&["executions", "health"], "POST /api/connectors/one/call", json!({ "tool": "one" }));
    changes(&["runs", "executions"], "POST /api/runs", json!({ "wait": true }));
    assert_eq!(stranger.get("/api/changes"), strangers);
}

#[test]
fn a_transcript_is_given_only_when_asked_for_and_holds_no_secret() {
    const SECRET: &str = "kept-out-of-transcripts";
    let server = Hosted::new(Database::Sqlite, "--allow-commands");
    server.ok("PUT /api/secrets/WORD", json!({ "value": SECRET }));
    let connector =
        json!({ "command": "mcp-server-everything stdio", "env": { "WORD": "${WORD}" } });
    server.ok("PUT /api/connectors/everything", connector);
    let call = |transcript: bool| {
        server.ok(
            "POST /api/connectors/everything/call",
            json!({ "tool": "get-env", "transcript": transcript }),
        )
    };
    assert!(call(false).get("transcript").is_none());
    let transcript = call(true)["transcript"].to_string();
    assert!(
        transcript.contains("tools/call")
            && transcript.contains("WORD")
            && !transcript.contains(SECRET)
    );
}

#[test]
fn a_view_has_the_page_and_an_unknown_path_does_not() {
    let server = Hosted::new(Database::Sqlite, "");
    let get = |path: &str| {
        Api::new(&server.base)
            .with("accept-encoding", "identity")
            .send(&format!("GET {path}"), Value::Null)
    };
    assert!(get("/runs/any").text.contains("<title>toolvouch</title>"));
    get("/assets/gone.js").is_refused(404, "no such file");
    get("/api/nothing").is_refused(404, "no such route");
}
