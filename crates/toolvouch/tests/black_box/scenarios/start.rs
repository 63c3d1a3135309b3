use std::net::TcpListener;

use super::{HTTP, calls, notes};
use crate::processes::assert_nothing_is_left;

const COUNT: &str = "{ tool: get_count }";

#[test]
fn the_server_and_its_whole_tree_are_ended() {
    let settings = HTTP.replace(
        "node notes.mjs {{port}}",
        "[sh, -c, 'sleep 600 & echo $! >> pids; node notes.mjs {{port}}']",
    );
    for (command, fixture, code) in [
        ("check", COUNT, 0),
        ("check", "{ tool: hang, timeout: 200ms }", 1),
        ("list", COUNT, 0),
        ("call notes get_count", COUNT, 0),
    ] {
        let project = notes(&settings, &calls(&[fixture]));
        project.run(command).exits(code, &[]);
        assert_nothing_is_left(&project);
    }
}

#[test]
fn a_port_that_answers_already_could_not_run() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = notes(
        &HTTP.replace("{{port}}", &taken.local_addr().unwrap().port().to_string()),
        &calls(&[COUNT]),
    );
    project.check("").is("could_not_run", 3).stops_at("reachable", &["already answers"]);
    assert!(!project.path("pids").exists());
}

#[test]
fn a_server_that_exits_or_never_listens_fails_with_its_output() {
    let check = |script: &str| {
        let settings = format!(
            "start: [sh, -c, '{script}']\nurl: http://127.0.0.1:{{{{port}}}}/mcp\nconnect_timeout: 1s\nenv: {{ DB_PASSWORD: hunter2-hunter2 }}"
        );
        let checked = notes(&settings, &calls(&[COUNT])).check("");
        assert!(!checked.report.to_string().contains("hunter2"));
        checked
    };
    check("echo no database with $DB_PASSWORD >&2; exit 3")
        .fails_at("reachable", &["before it listened", "no database with [redacted]"]);
    check("echo Listening on 8080; sleep 60")
        .fails_at("reachable", &["does not listen", "Listening on 8080"]);
}

#[test]
fn its_output_is_evidence_for_a_failed_call() {
    notes(HTTP, &calls(&["{ tool: get_note, args: { id: 9 } }"]))
        .check("")
        .fails_at("smoke_call", &["The notes server is up"]);
}
