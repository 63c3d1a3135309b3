//! A server whose tools give fixed answers, whatever their arguments.

use serde_json::{Value, json};

use crate::harness::Project;

pub const COMMAND: &str = "command: faulty-mcp --tools tools.json";

pub fn text(text: impl ToString) -> Value {
    json!({ "content": [{ "type": "text", "text": text.to_string() }] })
}

pub fn refusal(words: &str) -> Value {
    json!({ "content": [{ "type": "text", "text": words }], "isError": true })
}

/// A read-only tool with these optional parameters. A `result` with a `code` is sent as a JSON-RPC
/// error.
pub fn tool(name: &str, parameters: &[&str], result: Value) -> Value {
    let properties: Value = parameters.iter().map(|name| (*name, json!({}))).collect();
    let key = if result.get("code").is_some() { "error" } else { "result" };
    json!({
        "name": name,
        "description": "A tool",
        "inputSchema": { "type": "object", "properties": properties },
        "annotations": { "readOnlyHint": true },
        "_meta": { key: result },
    })
}

/// The same tool, with this value at a top-level key of its definition.
pub fn with(mut tool: Value, key: &str, value: Value) -> Value {
    tool[key] = value;
    tool
}

pub fn project(tools: &[Value], calls: &[&str]) -> Project {
    Project::with_shop(COMMAND, calls).file("tools.json", json!(tools).to_string())
}

/// For a fixture that needs YAML's indented form.
pub fn project_with_block(tools: &[Value], fixture: &str) -> Project {
    let fixture = fixture.replace('\n', "\n          ");
    let suite = format!(
        "connectors:\n  shop:\n    {COMMAND}\n    fixtures:\n      calls:\n        - {fixture}\n"
    );
    project(tools, &[]).file("toolvouch.yaml", suite)
}

/// The `params` of each tool call in the transcript that `--trace trace.jsonl` wrote.
pub fn traced_calls(project: &Project) -> Vec<Value> {
    let entries = project.read("trace.jsonl");
    let messages = entries.lines().map(|line| line.parse::<Value>().unwrap()["content"].clone());
    messages
        .filter(|message| message["method"] == "tools/call")
        .map(|call| call["params"].clone())
        .collect()
}
