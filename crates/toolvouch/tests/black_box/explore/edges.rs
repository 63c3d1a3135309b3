//! The protocol's edge cases, each against the switch that breaks it.

use serde_json::json;
use toolvouch_testkit::{Server, program, root};

use super::{OFFERING, REAL_SERVERS, assert_finds_only, findings, over_http, sound, with_data};
use crate::harness::{Project, assert_says, column};
use crate::python_sdk::{SdkServer, VERSION_1, VERSION_2};

const STEP: &str = "protocol_edges";
const STATELESS: &str = "--revision 2026-07-28";

#[test]
fn each_fault_of_a_process_is_found() {
    for (switch, finding, words) in [
        ("single-client", "warning single-client", "the database is locked"),
        ("no-ping", "error no-ping", "-32601"),
        ("bad-acknowledgement", "error bad-acknowledgement", "with an error response"),
        ("bad-cancellation", "error bad-cancellation", "exited with code 1"),
        ("no-logging", "warning broken-capability", "`logging/setLevel` fails"),
        ("no-completion", "warning broken-capability", "`completion/complete` fails"),
        ("no-subscriptions", "warning broken-capability", "`resources/subscribe` fails"),
        ("bad-completion", "error invalid-result", "/completion/values is not a list"),
        ("invalid-log-level", "warning invalid-log-level", "accepts"),
        ("undeclared-capability", "error undeclared-capability", "lists 1 prompt"),
    ] {
        let linted = sound().report("lint", &format!("{OFFERING} {switch}"));
        assert_finds_only(&linted, finding, STEP, words);
        assert_eq!(linted.code, i32::from(finding.starts_with("error")), "{switch}");
    }
}

#[test]
fn each_fault_of_an_endpoint_is_found() {
    let linted = over_http("allows-inspector", "/mcp", "");
    assert_says(
        linted.passes().step(STEP)["message"].as_str().unwrap(),
        &["a second client", "an ended session", "`Host`", "`Content-Type`", "CORS", "HTTP method"],
    );
    for (switch, finding, words) in [
        ("single-client", "warning single-client", "Server already initialized"),
        ("ends-earlier-session", "warning single-client", "The first client stops working"),
        ("no-ping", "error no-ping", "-32601"),
        ("bad-acknowledgement", "error bad-acknowledgement", "HTTP 200, not 202"),
        ("keeps-ended-session", "error unknown-session", "an ended session with HTTP 200"),
        ("invalid-session-id", "error invalid-session-id", "0x20"),
        ("weak-session-id", "warning weak-session-id", "almost the same"),
        ("foreign-host", "warning foreign-host", "`Host: toolvouch.invalid`"),
        ("unchecked-content-type", "warning unchecked-content-type", "text/plain"),
        ("unchecked-version", "error unchecked-version", "1999-01-01"),
        ("bad-get-status", "error bad-get-status", "HTTP 404"),
        (
            "cors-lacks-headers",
            "warning cors-gaps",
            "lacks `mcp-protocol-version`, `mcp-session-id`",
        ),
        ("cors-hides-session", "warning cors-gaps", "`Access-Control-Expose-Headers` lacks"),
        ("cors-guards-preflight", "warning cors-gaps", "preflight request gets HTTP 401"),
    ] {
        assert_finds_only(&over_http(switch, "/mcp", ""), finding, STEP, words);
    }
}

#[test]
fn a_notification_that_stops_the_handshake_is_named_as_the_cause() {
    over_http("refuses-notifications", "/mcp", "")
        .fails_at("tools_list", &["`notifications/initialized`"])
        .finds(&["error bad-acknowledgement tools_list"]);
    let server = Server::faulty("ignores-notifications");
    let settings = format!("url: '{}', connect_timeout: 3s, retries: 0", server.url("/mcp"));
    Project::with_shop(&settings, &[])
        .report("lint", "")
        .fails_at("reachable", &["got no HTTP response", "HTTP 202"]);
}

#[test]
fn a_method_that_gets_no_answer_is_named() {
    let linted = over_http("unanswered-method", "/mcp", "");
    assert_finds_only(&linted, "warning unanswered-method", STEP, "`HEAD`");
}

#[test]
fn the_stateless_revision_has_its_own_cases() {
    const ONLY_NEW: &str = "warning no-older-revision protocol_edges";
    over_http(&format!("{STATELESS} no-ping allows-inspector"), "/mcp", "").finds(&[ONLY_NEW]);
    for id in ["unchecked-method-header", "unknown-resource"] {
        over_http(&format!("{STATELESS} {id}"), "/mcp", "")
            .finds(&[&format!("error {id} {STEP}"), ONLY_NEW]);
    }
    sound()
        .report("lint", &format!("{OFFERING} {STATELESS} no-listening"))
        .finds(&["warning broken-capability protocol_edges", ONLY_NEW]);
    const UNCHECKED: &str = "error unchecked-version protocol_edges";
    over_http(&format!("{STATELESS} unchecked-version"), "/mcp", "")
        .finds(&[UNCHECKED, UNCHECKED, ONLY_NEW]);
}

#[test]
fn a_server_with_room_for_one_session_is_still_probed() {
    let server = Server::faulty("single-client keeps-ended-session");
    let audited = Project::new().report("audit", &server.url("/mcp"));
    assert_eq!(audited.step("probe")["status"], "passed", "{:#}", audited.report);
    assert_says(&audited.step(STEP)["notes"].to_string(), &["Other revisions were not tried"]);
}

#[test]
fn servers_on_the_official_sdks_are_not_accused() {
    for command in &REAL_SERVERS[..2] {
        with_data().report("lint", &format!("-- {command}")).passes();
    }
    let ids = |version| {
        let server = SdkServer::start(version, &[]);
        let linted = Project::new().report("lint", &server.url);
        json!(column(&linted.connector()["findings"], "id"))
    };
    assert_eq!(ids(VERSION_1), json!(["wrong-error-code"]));
    assert_eq!(ids(VERSION_2), json!([]));
}

#[test]
fn the_typescript_sdks_example_has_only_the_fault_of_that_sdk() {
    let examples = ".tools/node/node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server";
    let server = Server::on_a_free_port(|port| {
        let mut command = program("node");
        command.arg(root().join(examples).join("simpleStreamableHttp.js")).env("MCP_PORT", port);
        command
    });
    let linted = Project::new().report("lint", &server.url("/mcp"));
    assert_finds_only(&linted, "error foreign-origin", STEP, "`Origin");
    assert_says(&findings(&linted)[0]["sdkDefault"].to_string(), &["the TypeScript SDK"]);
}
