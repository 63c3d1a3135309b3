//! The processes that a server leaves running.

use serde_json::json;

use super::{OFFERING, assert_finds_only, offering, sound};
use crate::harness::{Checked, Project, assert_says};
use crate::processes::assert_nothing_is_left;
use crate::scripted::{text, tool};

const FINDING: &str = "warning leftover-process";

#[test]
fn a_child_in_another_group_is_reported_once_and_ended() {
    for (command, step) in
        [("lint", "protocol_edges"), ("probe", "probe"), ("audit", "protocol_edges")]
    {
        let project = offering(json!([tool("find", &[], text("An order"))]));
        let report = project.report(command, &format!("{OFFERING} leftover-process"));
        assert_finds_only(&report, FINDING, step, "sleep 120");
        assert_nothing_is_left(&project);
    }
}

fn lint_after(start: &str) -> (Project, Checked) {
    let script = format!("{start}\nexec faulty-mcp --tools tools.json\n");
    let project = sound().file("start.sh", script);
    let linted = project.report("lint", "-- sh start.sh");
    (project, linted)
}

#[test]
fn a_daemon_that_has_lost_its_parent_is_found() {
    let (project, linted) = lint_after("(setsid sleep 120 >/dev/null 2>&1 & echo $! >>pids)");
    assert_finds_only(&linted, FINDING, "protocol_edges", "sleep 120");
    assert_nothing_is_left(&project);
}

#[test]
fn a_child_that_ends_with_the_server_is_not_reported() {
    let (_, linted) = lint_after("(while kill -0 $$; do sleep 0.05; done) >/dev/null 2>&1 &");
    assert_says(&linted.passes().step("protocol_edges")["message"].to_string(), &["leftover"]);
}
