mod answers;
mod audit;
mod diff;
mod edges;
mod explain;
mod feeding;
mod init;
mod leftovers;
mod lint;
mod offered_fixtures;
mod probe;
mod safety;
mod sarif;
mod sign_in;
mod two_clients;

use serde_json::{Value, json};
use toolvouch_testkit::Server;

use crate::harness::{Checked, Project, assert_says};

/// The servers that work over stdio, each with the command that starts it.
const REAL_SERVERS: [&str; 4] = [
    "mcp-server-everything stdio",
    "mcp-server-filesystem data",
    "mcp-server-time --local-timezone UTC",
    "env FASTMCP_CHECK_FOR_UPDATES=off mcp-server-motherduck --db-path :memory: --read-write",
];
const OFFERING: &str = "-- faulty-mcp --tools tools.json";

fn with_data() -> Project {
    Project::new().file("data/hello.txt", "Hello there")
}

fn offering(tools: Value) -> Project {
    Project::new().file("tools.json", tools.to_string())
}

fn tool_taking(schema: Value) -> Value {
    json!({ "name": "find", "description": "Finds orders", "inputSchema": schema, "annotations": { "readOnlyHint": true } })
}

fn taking(properties: Value) -> Value {
    tool_taking(json!({ "type": "object", "properties": properties }))
}

/// Tools that break no rule.
fn sound_tools(count: usize) -> Value {
    let tool = |at| {
        let mut tool = taking(json!({}));
        tool["name"] = format!("find_{at}").into();
        tool["description"] = format!("Finds the orders of shop {at}").into();
        tool
    };
    (0..count).map(tool).collect()
}

fn sound() -> Project {
    offering(sound_tools(9))
}

fn over_http(switches: &str, path: &str, flags: &str) -> Checked {
    let project = sound();
    let server =
        Server::faulty(&format!("--tools {} {switches}", project.path("tools.json").display()));
    project.report("lint", &format!("{} {flags}", server.url(path)))
}

/// The report has exactly this finding, as `severity id`, and its message has these words.
#[track_caller]
fn assert_finds_only(checked: &Checked, finding: &str, step: &str, words: &str) {
    checked.finds(&[&format!("{finding} {step}")]);
    assert_says(findings(checked)[0]["message"].as_str().unwrap(), &[words]);
}

fn findings(checked: &Checked) -> &[Value] {
    checked.connector()["findings"].as_array().unwrap()
}
