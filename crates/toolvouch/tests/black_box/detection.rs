//! Trouble on the way to a server is not taken for an older revision, and its fix names the likely
//! cause.

use serde_json::json;
use toolvouch_testkit::Server;

use crate::harness::{Checked, Project, SHIPPED, check_stdio, on_each_transport};

fn check_http(switches: &str, path: &str, settings: &str) -> Checked {
    let server = Server::faulty(switches);
    let settings = format!("url: '{}', {settings}", server.url(path));
    Project::with_shop(settings.trim_end_matches([',', ' ']), &[SHIPPED]).check("")
}

#[test]
fn an_outage_during_the_probe_is_an_outage() {
    check_http("discover-blip", "/mcp", "")
        .fails_at("reachable", &["503", "`protocol: 2025-11-25`"]);
    let retried = check_http("discover-blip --revision 2026-07-28", "/mcp", "retries: 1");
    assert_eq!(retried.passes().connector()["protocolVersion"], "2026-07-28");
}

#[test]
fn a_late_answer_to_the_probe_still_means_the_newer_revision() {
    let switches = "speaks-both-eras answers-discover-late";
    let server = Server::faulty("answers-discover-late --revision 2026-07-28");
    let no_handshake = "{ tool: history, expect: { not_contains: initialize } }";
    Project::with_shop(&format!("url: '{}'", server.url("/mcp")), &[no_handshake])
        .check("")
        .passes();
    assert_eq!(check_stdio(switches, &[]).connector()["protocolVersion"], "2026-07-28");
}

#[test]
fn a_revision_that_an_error_lists_is_tried_with_a_warning() {
    let switches = "lists-revisions-in-error --revision 2025-03-26";
    on_each_transport(switches, |_, settings| {
        let checked = Project::with_shop(settings, &[SHIPPED]).check("");
        checked.is("passed", 0).finds(&["warning rejects-newer-revision tools_list"]);
        assert_eq!(checked.connector()["protocolVersion"], "2025-03-26");
    });
    check_http(switches, "/mcp", "protocol: 2025-11-25").fails_at("tools_list", &["-32602"]);
}

#[test]
fn a_retry_waits_as_long_as_the_server_asks() {
    let waited = check_http("asks-to-wait", "/mcp", "retries: 1");
    assert_eq!(waited.passes().fixture(0)["flaky"], true);
    let too_long = check_http("asks-to-wait", "/mcp", "retries: 3, timeout: 1900ms");
    too_long.fails_at("smoke_call", &["429", "asks to wait 2 s"]);
    assert!(!too_long.fixture(0)["message"].to_string().contains("on try"));
}

#[test]
fn events_that_never_come_point_at_a_buffering_proxy() {
    for transport in ["", "transport: sse"] {
        check_http("buffers-events", "/sse", &format!("connect_timeout: 2s, {transport}"))
            .fails_at("reachable", &["buffering proxy", "X-Accel-Buffering"]);
    }
    check_http("hangs", "/mcp", "timeout: 2s")
        .fails_at("smoke_call", &["No answer", "buffering its events"]);
}

#[test]
fn a_header_annotation_needs_exactly_one_plain_type() {
    for property in
        [json!({ "type": ["string", "null"], "x-mcp-header": "A" }), json!({ "x-mcp-header": "A" })]
    {
        let tool = json!({ "name": "t", "inputSchema": { "type": "object", "properties": { "a": property } } });
        check_http(&format!("--revision 2026-07-28 --tool {tool}"), "/mcp", "")
            .is("failed", 1)
            .finds(&["error invalid-header-annotation tools_list"]);
    }
}
