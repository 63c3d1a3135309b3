//! A call that nobody waits for is stopped at its server, and its session is ended.

use std::io::Write;
use std::net::TcpStream;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::harness::Project;
use crate::python_sdk::{SdkServer, VERSION_2};
use crate::server::hosted::{ADMIN, Database, ERAS, Hosted};

/// Runs `leave` in each era. It gets the server's URL and the revision, and a function that waits
/// for the call to start.
fn stops_in_both_eras(leave: impl Fn(&str, &str, &dyn Fn())) {
    stops_and_then_ends(leave, || {});
}

/// `end_session` is for a caller whose session outlives its call.
fn stops_and_then_ends(leave: impl Fn(&str, &str, &dyn Fn()), end_session: impl Fn()) {
    let server = SdkServer::start(VERSION_2, &[]);
    for (earlier, era) in ERAS.into_iter().enumerate() {
        leave(&server.url, era, &|| server.wait_for("started", earlier + 1));
        server.wait_for("stopped", earlier + 1);
        end_session();
        // Only the first era has sessions.
        server.wait_for("session ended", 1);
    }
}

#[test]
fn a_timeout_stops_the_call() {
    stops_in_both_eras(|url, era, _| {
        Project::with_shop(
            &format!("url: '{url}', protocol: {era}"),
            &["{ tool: work, timeout: 2s }"],
        )
        .check("")
        .fails_at("smoke_call", &["No answer"]);
    });
}

#[test]
fn ctrl_c_stops_the_call() {
    stops_in_both_eras(|url, era, wait_for_start| {
        let project =
            Project::with_shop(&format!("url: '{url}', protocol: {era}"), &["{ tool: work }"]);
        let mut child =
            project.command("check").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_for_start();
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
    });
}

#[test]
fn a_signal_to_our_stdio_server_stops_the_call() {
    stops_in_both_eras(|url, era, wait_for_start| {
        let project =
            Project::with_shop(&format!("url: '{url}', protocol: {era}"), &["{ tool: work }"]);
        let mut command = project.command("mcp");
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        writeln!(input, "{}", tool_call("verify_tenant_private_tools")).unwrap();
        wait_for_start();
        kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
        child.wait().unwrap();
    });
}

fn tool_call(name: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": {} } })
}

fn stops_when_the_caller_leaves(path: &str, body: &Value) {
    let hosted = Hosted::new(Database::Sqlite, "--allow-net 127.0.0.1");
    let leave = |url: &str, era: &str, wait_for_start: &dyn Fn()| {
        // A timeout must not be what stops it.
        hosted.ok(
            "PUT /api/connectors/shop",
            json!({ "url": url, "protocol": era, "publish": true, "timeout": "10m" }),
        );
        let address = hosted.base.trim_start_matches("http://");
        let body = body.to_string();
        let mut caller = TcpStream::connect(address).unwrap();
        let headers = format!(
            "Host: {address}\r\nAuthorization: Bearer {ADMIN}\r\nContent-Type: application/json"
        );
        write!(
            caller,
            "POST {path} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        wait_for_start();
    };
    stops_and_then_ends(leave, || {
        if path == "/mcp/gateway" {
            hosted.ok("DELETE /mcp/gateway", Value::Null);
        }
    });
}

#[test]
fn an_api_caller_that_leaves_stops_the_call() {
    stops_when_the_caller_leaves("/api/connectors/shop/call", &json!({ "tool": "work" }));
}

#[test]
fn a_gateway_caller_that_leaves_stops_the_call() {
    stops_when_the_caller_leaves("/mcp/gateway", &tool_call("shop__work"));
}
