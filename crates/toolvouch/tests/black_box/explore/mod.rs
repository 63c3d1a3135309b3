mod audit;
mod diff;
mod explain;
mod init;
mod lint;
mod offered_fixtures;
mod probe;
mod safety;
mod sarif;

use serde_json::{Value, json};

use crate::harness::{Checked, Project};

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

fn findings(checked: &Checked) -> &[Value] {
    checked.connector()["findings"].as_array().unwrap()
}
