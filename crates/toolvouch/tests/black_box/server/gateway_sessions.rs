//! The gateway holds a session for each of its clients, and passes requests for input on.

use serde_json::{Value, json};
use toolvouch_testkit::{Api, wait_until};

use super::held_sessions::{hosting, is_running};
use super::hosted::{ADMIN, ERAS, text};

fn send(api: &Api, method: &str, params: Value) -> toolvouch_testkit::Reply {
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    api.send("POST /mcp/gateway", message)
}

fn connect(api: &Api) -> Api {
    let reply =
        send(api, "initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {} }));
    api.with("mcp-session-id", reply.header("mcp-session-id"))
}

fn call(client: &Api, tool: &str) -> Value {
    send(client, "tools/call", json!({ "name": tool })).json()["result"].take()
}

fn says(client: &Api, tool: &str) -> String {
    text(&call(client, tool)["content"][0]["text"])
}

#[test]
fn each_client_has_its_own_state() {
    let server = hosting();
    let (one, other) = (connect(&server), connect(&server));
    let thief = one.bearing(&server.token("assistant", "default"));
    let counts = [&one, &one, &other, &thief, &one].map(|client| says(client, "counter__count"));
    assert_eq!(counts, ["1", "2", "1", "1", "3"]);
    assert_eq!(says(&one, "counter__greet"), "decline");

    let pid = says(&one, "counter__pid");
    assert_eq!(one.send("DELETE /mcp/gateway", Value::Null).status, 204);
    wait_until("its process ends", || !is_running(&pid));
    assert_eq!(says(&other, "counter__count"), "2");
}

#[test]
fn a_session_that_was_replaced_says_so_once() {
    let server = hosting();
    let client = connect(&server);
    for (connector, ending) in [("counter", "die"), ("web", "forget")] {
        let count = || call(&client, &format!("{connector}__count"));
        assert_eq!(count()["_meta"], Value::Null);
        call(&client, &format!("{connector}__{ending}"));
        let first = count();
        assert_eq!(first["content"][0]["text"], "1");
        assert!(text(&first["_meta"]["toolvouch/warning"]).contains("none of its state"));
        assert_eq!(count()["_meta"], Value::Null);
    }
}

#[test]
fn the_official_client_is_asked_for_input_and_the_tool_runs_once() {
    let server = hosting();
    for era in ERAS {
        let seen = server.with_sdk(era, "/mcp/gateway", ADMIN, Some(("counter__greet", json!({}))));
        assert_eq!(seen["result"]["content"][0]["text"], "Hello, Ada", "{era}");
    }
    assert_eq!(server.project.called(), ["greet", "greet"]);
}
