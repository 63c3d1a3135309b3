//! Sound servers of every revision, on every transport, get no false red.

use serde_json::json;
use toolvouch_testkit::Server;

use crate::harness::{Project, SHIPPED, check_stdio, on_each_transport};

const EVERY_KIND: &[&str] = &[
    SHIPPED,
    "{ tool: my_orders, label: a tool on the second page, expect_error: true, expect: { contains: Sign in } }",
    "{ tool: echo, args: { message: ' søt ' }, expect: { equals: { message: ' søt ' } } }",
    "{ tool: sleep, label: progress is no answer, args: { ms: 20 }, expect: { equals: Awake } }",
    "{ prompt: greet, args: { name: 007 }, expect: { contains: hello to 007 } }",
    "{ resource: 'shop://policy', expect: { contains: refund } }",
    "{ resource: 'shop://orders/AB-77', expect: { equals: { id: AB-77 } } }",
];

/// The faulty server speaks 2026-07-28 on these alone, as the revision prescribes.
fn in_both_eras(test: impl Fn(&str)) {
    on_each_transport("", |_, settings| test(settings));
    test("command: faulty-mcp --revision 2026-07-28");
    let server = Server::faulty("--revision 2026-07-28");
    test(&format!("url: '{}'", server.url("/mcp")));
}

#[test]
fn each_revision_and_transport_is_detected() {
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        on_each_transport(&format!("--revision {revision}"), |transport, settings| {
            let pin = if (transport, revision) == ("sse", "2026-07-28") {
                ", protocol: 2026-07-28, transport: sse"
            } else {
                ""
            };
            let checked =
                Project::with_shop(&format!("{settings}{pin}"), EVERY_KIND).check("--strict");
            let connector = checked.passes().connector();
            assert_eq!(
                (&connector["protocolVersion"], &connector["transport"]),
                (&json!(revision), &json!(transport))
            );
        });
    }
}

#[test]
fn a_plain_json_response_works_like_a_stream() {
    let server = Server::faulty("plain-json");
    Project::with_shop(&format!("url: '{}'", server.url("/mcp")), &[SHIPPED]).check("").passes();
}

#[test]
fn silence_and_a_slow_start_are_told_apart() {
    let revision = |switches| {
        check_stdio(switches, &[SHIPPED]).passes().connector()["protocolVersion"].clone()
    };
    assert_eq!(revision("ignores-discover"), "2025-11-25");
    assert_eq!(revision("answers-discover-late --revision 2026-07-28"), "2026-07-28");
    let no_handshake = "{ tool: history, expect: { not_contains: initialize } }";
    check_stdio("starts-slowly --revision 2026-07-28", &[no_handshake]).passes();
    let server = Server::faulty("ignores-discover");
    Project::with_shop(&format!("url: '{}'", server.url("/mcp")), &[SHIPPED]).check("").passes();
}

#[test]
fn a_pinned_revision_is_the_only_one_spoken() {
    let pinned = |pin, switches| {
        Project::with_shop(&format!("command: faulty-mcp {switches}, protocol: {pin}"), &[SHIPPED])
            .check("")
    };
    pinned("2025-11-25", "exits-on-discover").passes();
    pinned("2025-06-18", "").fails_at("tools_list", &["pinned revision 2025-06-18", "2025-11-25"]);
    pinned("2026-07-28", "").fails_at("tools_list", &["pinned revision 2026-07-28", "2025-11-25"]);
    check_stdio("--revision 1999-01-01", &[SHIPPED]).fails_at("tools_list", &["1999-01-01"]);
}

#[test]
fn a_pinned_transport_has_no_fallback() {
    let server = Server::faulty("");
    Project::with_shop(&format!("url: '{}', transport: http", server.url("/sse")), &[SHIPPED])
        .check("")
        .fails_at("reachable", &["405"]);
}

#[test]
fn requests_for_input_get_the_declared_answer_or_are_declined() {
    let calls = [
        "{ tool: confirm, respond: { sure: true }, expect: { equals: { action: accept, content: { sure: true, reason: none given } } } }",
        "{ tool: confirm, expect: { equals: { action: decline } } }",
        "{ tool: confirm, respond: [{ action: cancel }], expect: { equals: { action: cancel } } }",
        "{ tool: confirm, respond: { action: accept, content: { reason: late } }, select: $.content, expect: { equals: { reason: late } } }",
    ];
    in_both_eras(|settings| {
        Project::with_shop(&format!("{settings}, concurrency: 4"), &calls).check("").passes();
    });
    check_stdio("", &["{ tool: confirm, respond: [{ sure: true }, { sure: false }] }"])
        .is("passed", 0)
        .finds(&["warning unused-response fixture_call"]);
}

#[test]
fn a_task_is_followed_through_its_input_to_its_result() {
    in_both_eras(|settings| {
        let call = "{ tool: report, respond: { sure: true }, select: $.content.sure, expect: { equals: true } }";
        Project::with_shop(settings, &[call]).check("").passes();
    });
}

#[test]
fn what_times_out_is_cancelled() {
    let pause = "{ tool: sleep, args: { ms: 300 } }";
    in_both_eras(|settings| {
        let task = [
            "{ tool: report, args: { endless: true }, timeout: 500ms }",
            pause,
            "{ tool: history, expect: { contains: tasks/cancel } }",
        ];
        assert_eq!(
            Project::with_shop(settings, &task).check("").fixture_statuses(),
            ["failed", "passed", "passed"]
        );
    });
    on_each_transport("", |_, settings| {
        let call = [
            "{ tool: sleep, args: { ms: 200 }, timeout: 50ms }",
            pause,
            "{ tool: history, expect: { contains: notifications/cancelled } }",
        ];
        let checked = Project::with_shop(settings, &call).check("");
        assert_eq!(checked.finds(&[]).fixture_statuses(), ["failed", "passed", "passed"]);
    });
}

#[test]
fn a_client_feature_that_we_lack_is_our_problem() {
    check_stdio("--revision 2026-07-28", &["{ tool: sample, expect_error: true }"])
        .is("could_not_run", 3)
        .stops_at("smoke_call", &["sampling"]);
}

#[test]
fn a_lost_session_is_renewed_and_each_session_is_ended() {
    for switches in ["forgets-session", "forgets-session unknown-session-is400"] {
        let server = Server::faulty(switches);
        let settings = format!("url: '{}'", server.url("/mcp"));
        Project::with_shop(&settings, &[SHIPPED]).check("").passes();
        // On loopback the client does not wait for the answer, and a busy server may drop the
        // request unread.
        let asks =
            Project::with_shop(&settings, &["{ tool: history, expect: { contains: DELETE } }"]);
        toolvouch_testkit::wait_until("a session is ended", || asks.check("").code == 0);
    }
}

#[test]
fn a_pass_after_a_retry_is_flaky_and_a_refusal_is_never_retried() {
    let check = |retries, flags| {
        let server = Server::faulty("gateway-blip");
        Project::with_shop(
            &format!("url: '{}', retries: {retries}", server.url("/mcp")),
            &[SHIPPED],
        )
        .check(flags)
    };
    check(0, "").fails_at("smoke_call", &["503"]);
    assert_eq!(check(1, "").passes().fixture(0)["flaky"], true);
    check(1, "--strict").is("failed", 1);

    let once = "{ tool: history, select: '$[?@==\"throw\"]', expect: { equals: [throw] } }";
    let checked =
        Project::with_shop("command: faulty-mcp, retries: 3", &["{ tool: throw }", once]).check("");
    assert_eq!(checked.fixture_statuses(), ["failed", "passed"]);
}

#[test]
fn calls_run_in_order_unless_concurrency_is_set() {
    let calls =
        ["{ tool: sleep, args: { ms: 1500 } }", "{ tool: history, expect: { contains: woke } }"];
    Project::with_shop("command: faulty-mcp", &calls).check("").passes();
    assert_eq!(
        Project::with_shop("command: faulty-mcp, concurrency: 2", &calls)
            .check("")
            .fixture_statuses(),
        ["passed", "failed"]
    );
}

#[test]
fn a_private_certificate_needs_its_ca_file() {
    let folder = Project::new();
    let certificate = folder.path("ca.pem").display().to_string();
    let server = Server::faulty(&format!("--certificate {certificate}"));
    let check = |more: &str| {
        Project::with_shop(
            &format!("url: '{}'{more}", server.url("/mcp").replace("http:", "https:")),
            &[SHIPPED],
        )
        .check("")
    };
    check("").fails_at("reachable", &["certificate is not trusted", "ca_file"]);
    check(&format!(", ca_file: {certificate}")).passes();
    check(", ca_file: toolvouch.yaml")
        .is("could_not_run", 3)
        .stops_at("config", &["no PEM certificate"]);
}
