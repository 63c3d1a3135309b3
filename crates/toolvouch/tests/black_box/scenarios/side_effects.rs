//! `upstreams`, `expect_requests` and `expect_notifications`.

use super::{CREATE, STDIO, calls, notes};
use crate::harness::Project;

pub const WITH_MAIL: &str =
    "command: node notes.mjs\nenv: { FAULT: '${FAULT:-none}', MAIL_URL: '{{upstreams.mail}}' }
upstreams: { mail: [{ method: POST, url: /send, json: { queued: true } }] }";

#[test]
fn exactly_one_email_is_sent() {
    let send = "{ tool: send_note, args: { id: '{{id}}' }, expect_requests: { mail: { method: POST, url: /send, within: 1s, expect: { subset: { subject: 'Note {{id}}' } } } } }";
    let quiet = "{ tool: get_count, expect_requests: { mail: { count: 0, within: 100ms } } }";
    let project = notes(WITH_MAIL, &calls(&[CREATE, send, quiet]));
    project.check("").passes().has(1, "passed", &["`mail` got 1 request"]);
    for (fault, saying) in [
        ("sends-twice", "got 2 requests, and the fixture expects 1"),
        ("never-sends", "{{upstreams.mail}}"),
        ("wrong-path", "no mock for `POST /sent`"),
        ("wrong-subject", "+   \"subject\": \"Hello\""),
    ] {
        project.check_with(fault).is("failed", 1).has(1, "failed", &[saying]);
    }
    let none = "{ tool: send_note, args: { id: '{{id}}' }, expect_requests: { mail: 0 } }";
    notes(WITH_MAIL, &calls(&[CREATE, none])).check("").is("failed", 1).has(
        1,
        "failed",
        &["expects 0"],
    );
}

#[test]
fn a_javascript_tool_reaches_its_upstream_and_sends_a_form() {
    let body = "return (await fetch(config.MAIL + '/send', { method: 'POST', body: new URLSearchParams({ subject: 'A b' }) })).json()";
    let settings = "secrets: { MAIL: '{{upstreams.mail}}' }, upstreams: { mail: [{ url: /send, json: { queued: true } }] }";
    let call = "{ tool: shop, expect: { equals: { queued: true } }, expect_requests: { mail: { select: $.subject, expect: { equals: A b } } } }";
    Project::with_code(body, settings, &[call]).check("").passes();
}

#[test]
fn each_notification_must_come() {
    let expected = "{ progress: 2, log: is done, list_changed: tools, resource_updated: 'notes://all', within: 200ms }";
    let project =
        notes(STDIO, &calls(&[&format!("{{ tool: work, expect_notifications: {expected} }}")]));
    project.check("").passes();
    for (fault, saying) in [
        ("one-progress", "it sent 1"),
        ("other-token", "it sent 0"),
        ("other-log", "a log message with \"is done\""),
        ("no-change", "notifications/tools/list_changed"),
        ("other-uri", "an update of `notes://all`"),
    ] {
        project.check_with(fault).is("failed", 1).has(0, "failed", &[saying]);
    }
}

#[test]
fn an_earlier_calls_notifications_do_not_count() {
    let fixtures = calls(&[
        "{ tool: work }",
        "{ tool: get_count, expect_notifications: { log: true, within: 100ms } }",
    ]);
    notes(&format!("{STDIO}\nconcurrency: 4"), &fixtures)
        .check("")
        .is("failed", 1)
        .goes("passed failed");
}
