//! `toolvouch inspect`, through the routes that its console uses.

use serde_json::json;
use toolvouch_testkit::Api;

use super::held_sessions::{Session, is_running, with_servers};
use super::hosted::{Database, Hosted, Node, code};
use crate::harness::{Project, assert_says, column};

fn inspect(project: &Project, target: &str) -> Node {
    Node::spawn(project, project.command(&format!("inspect --no-open {target}")))
}

#[test]
fn it_saves_a_command_with_no_credential_as_a_suite_that_passes() {
    let project = with_servers();
    let mut node = inspect(&project, "--env API_KEY=sk-live-0123456789abcdef -- node counter.mjs");
    Api::new(&node.base).send("GET /api/connectors", json!({})).is_refused(401, "token");
    assert_eq!(node.get("/api/me")["inspecting"]["suite"], "toolvouch.yaml");
    assert_eq!(column(&node.get("/api/connectors")["data"], "name"), ["counter"]);
    let session = Session::open(&node, "counter");
    assert_eq!([session.says("count"), session.says("count")], ["1", "2"]);

    let save = "POST /api/connectors/counter/suite-file";
    let step = |count: u8| json!({ "tool": "count", "expect": { "equals": count } });
    let saved = node
        .ok(save, json!({ "scenarios": [{ "name": "it counts", "steps": [step(1), step(2)] }] }));
    assert_eq!(saved["variables"], json!(["API_KEY"]));
    let written = project.read("toolvouch.yaml");
    let secret = json!({ "tool": "log", "expect": { "contains": "sk-live-0123456789abcdef" } });
    node.send(save, json!({ "calls": [secret] })).is_refused(422, "");
    node.send(save, json!({ "calls": [{ "tool": "log", "expcet": {} }] }))
        .is_refused(422, "`expect`");
    assert_eq!(project.read("toolvouch.yaml"), written);
    assert!(!written.contains("sk-live"));
    project.check("--env API_KEY=another-key").passes();

    let pid = session.says("pid");
    toolvouch_testkit::program("sh")
        .args(["-c", "kill -INT $0", &node.process.id().to_string()])
        .status()
        .unwrap();
    assert!(node.process.wait().unwrap().success());
    assert!(!is_running(&pid));
}

#[test]
fn saving_keeps_comments_and_a_newer_edit() {
    let suite =
        "# Our counter\nconnectors:\n  mine:\n    command: node counter.mjs  # from source\n";
    let project = with_servers().file("toolvouch.yaml", suite);
    let node = inspect(&project, "");
    let edited =
        format!("{suite}    fixtures:\n      calls:\n        - tool: pid  # typed meanwhile\n");
    std::fs::write(project.path("toolvouch.yaml"), &edited).unwrap();
    let calls = json!([{ "tool": "count" }, { "tool": "greet", "respond": { "name": "Ada" } }]);
    node.ok("POST /api/connectors/mine/suite-file", json!({ "calls": calls, "roots": ["data"] }));
    assert_says(&project.read("toolvouch.yaml"), &[&edited, "roots:"]);
    assert_eq!(project.check("").passes().fixture_statuses().len(), 3);
    assert_says(&node.get("/api/connectors/mine").to_string(), &["greet"]);
}

#[test]
fn a_change_to_the_source_is_announced_and_the_restart_shows_it() {
    let project = with_servers();
    let node = inspect(&project, "-- node counter.mjs");
    let session = Session::open(&node, "counter");
    let renamed = project.read("counter.mjs").replace(r#"add("hang""#, r#"add("wait_forever""#);
    std::fs::write(project.path("counter.mjs"), renamed).unwrap();
    session.event("files_changed", "");
    let restarted =
        Session::open_with(&node, "counter", json!({ "replaces": session.opened["id"] }));
    assert_says(&restarted.opened["changes"].to_string(), &["hang", "wait_forever"]);
}

#[test]
fn it_never_writes_to_a_clients_config_and_a_server_writes_to_no_file() {
    let config = r#"{"mcpServers": {"theirs": {"command": "node", "args": ["counter.mjs"]}}}"#;
    let project = with_servers().file("mcp.json", config);
    let node = inspect(&project, "--from mcp.json");
    let calls = json!({ "calls": [{ "tool": "count" }] });
    node.ok("POST /api/connectors/theirs/suite-file", calls.clone());
    assert_eq!(project.read("mcp.json"), config);
    project.check("").passes();
    Project::new().run("inspect --no-open").exits(2, &["no toolvouch.yaml"]);

    let server = Hosted::new(Database::Sqlite, "");
    server.ok("PUT /api/connectors/one", code("one", "return 1", "1"));
    server.send("POST /api/connectors/one/suite-file", calls).is_refused(409, "toolvouch inspect");
}
