//! What `probe` finds with two sessions at once.

use toolvouch_testkit::Server;

use super::findings;
use crate::harness::{Checked, Project, assert_says, column};

fn probe(switches: &str, flags: &str) -> Checked {
    let server = Server::faulty(&format!("--notes {switches}"));
    Project::new().report("probe", &format!("{flags} {}", server.url("/mcp")))
}

#[test]
fn a_sound_server_is_tried_and_not_accused() {
    let probed = probe("", "--allow-writes");
    let labels = column(&probed.passes().step("probe")["checks"], "label").join("\n");
    assert_says(
        &labels,
        &["two clients: the same request id", "set_topic, two clients: what one has set"],
    );
}

#[test]
fn an_answer_that_goes_to_another_session_is_an_error() {
    for revision in ["2025-11-25", "2026-07-28"] {
        probe(&format!("crosses-answers --revision {revision}"), "")
            .fails_at("probe", &["gets the answer of another session's call"])
            .finds(&["error crossed-answers probe"]);
    }
    probe("answers-newest-session", "")
        .fails_at("probe", &["gets no answer while another session is open"])
        .finds(&["error crossed-answers probe"]);
}

#[test]
fn shared_state_is_tried_only_with_an_allowed_write() {
    probe("shares-state", "").passes();
    let probed = probe("shares-state", "--allow-writes");
    probed.is("passed", 0).finds(&["warning shared-session-state probe"]);
    assert_says(findings(&probed)[0]["message"].as_str().unwrap(), &["`set_topic`", "`get_topic`"]);
}

#[test]
fn an_item_that_is_listed_for_one_identity_must_not_reach_another() {
    let run = |switch: &str, command: &str, calls: &[&str]| {
        let server = Server::faulty(&format!("--notes {switch}"));
        let other = "identities: { other: { headers: { Authorization: 'Bearer ${OTHER}' } } }";
        Project::with_shop(&format!("url: '{}', {other}", server.url("/mcp")), calls)
            .env("OTHER", "other-customer-token")
            .report(command, "")
    };
    let labels =
        column(&run("", "probe", &[]).passes().step("probe")["checks"], "label").join("\n");
    assert_says(&labels, &["get_note, identities: `other` asks for an item"]);

    let probed = run("ignores-owner", "probe", &[]);
    probed
        .fails_at("probe", &["`get_note` gives `other` an item that `list_notes` lists only for"]);
    assert_eq!(column(&probed.connector()["findings"], "id"), ["cross-identity-read"; 2]);
    let fixture = findings(&probed)[0]["fixture"].to_string();
    run("ignores-owner", "check", &[&fixture]).is("failed", 1);
    run("", "check", &[&fixture]).passes();
}
