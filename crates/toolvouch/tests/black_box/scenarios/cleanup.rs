use std::io::Read;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use toolvouch_testkit::wait_until;

use super::{CREATE, DELETE, HTTP, STDIO, calls, notes, scenario};
use crate::harness::{Project, assert_says};

const NOTHING: [&str; 0] = [];

#[test]
fn it_runs_after_a_pass_and_after_a_failed_step() {
    let create = "{ tool: create_note, args: { text: tea }, capture: { id: $.id }, expect: { subset: { length: 3 } } }";
    let project =
        notes(STDIO, &scenario(&[create, "{ tool: get_note, args: { id: '{{id}}' } }"], &[DELETE]));
    let checked = project.check("");
    checked.passes().goes("passed passed passed");
    assert_eq!(
        [&checked.fixture(2)["scenario"], &checked.fixture(2)["phase"]],
        ["a note", "cleanup"]
    );
    assert_eq!(project.stored_notes(), NOTHING);

    // The step that fails is the one that captures, and its note exists all the same.
    project
        .check_with("wrong-length")
        .fails_at("fixture_call", &["a note: create_note"])
        .goes("failed not_run passed");
    assert_eq!(project.stored_notes(), NOTHING);
}

#[test]
fn it_runs_after_a_timeout_even_if_the_server_is_stuck() {
    for (settings, tool) in [(STDIO, "hang"), (HTTP, "hang"), (STDIO, "block")] {
        let step = format!("{{ tool: {tool}, timeout: 300ms }}");
        let delete = "{ tool: delete_note, args: { id: '{{id}}' }, timeout: 3s }";
        let project = notes(settings, &scenario(&[CREATE, &step], &[delete]));
        project.check("").fails_at("fixture_call", &[tool]).goes("passed failed passed");
        assert_eq!(project.stored_notes(), NOTHING, "{tool}");
    }
}

#[test]
fn it_runs_on_a_new_connection_after_the_server_is_killed() {
    for settings in [STDIO, HTTP] {
        let next = "{ name: the next one, steps: [{ tool: get_count }] }";
        let fixtures = format!(
            "scenarios: [{{ name: a note, steps: [{CREATE}, {{ tool: die }}, {{ tool: get_count }}], cleanup: [{DELETE}] }}, {next}]"
        );
        let project = notes(settings, &fixtures);
        project
            .check("")
            .fails_at("fixture_call", &["Out of memory"])
            .goes("passed failed not_run passed passed");
        assert_eq!(project.stored_notes(), NOTHING);
    }
}

#[test]
fn a_step_whose_capture_was_never_made_is_left_out() {
    let project =
        notes(STDIO, &scenario(&["{ tool: get_note, args: { id: 9 } }", CREATE], &[DELETE]));
    let checked = project.check("");
    checked.is("failed", 1).goes("failed not_run not_applicable").has(
        2,
        "not_applicable",
        &["`id` was not captured"],
    );
    assert_eq!(project.called(), ["get_note"]);
    assert_eq!(checked.notes(), "");
}

#[test]
fn it_never_deletes_what_an_earlier_capture_of_that_name_only_read() {
    let read = "{ tool: list_notes, capture: { id: '$.notes[0].id' } }";
    let project =
        notes(STDIO, &scenario(&[read, "{ tool: get_note, args: { id: 9 } }", CREATE], &[DELETE]))
            .file("notes.json", r#"[{ "id": 1, "owner": "ada", "text": "real" }]"#);
    project.check("").is("failed", 1).goes("passed failed not_run not_applicable");
    assert_eq!(project.stored_notes(), ["real"]);
}

#[test]
fn a_create_with_no_answer_may_have_left_something() {
    let create =
        "{ tool: create_silently, args: { text: tea }, capture: { id: $.id }, timeout: 300ms }";
    let checked = notes(STDIO, &scenario(&[create], &[DELETE])).check("");
    checked.is("failed", 1).has(1, "not_applicable", &["may be left behind"]);
    assert_says(&checked.notes(), &["may be left behind", "delete_note"]);
}

#[test]
fn what_is_gone_already_is_noted() {
    notes(STDIO, &scenario(&[CREATE, DELETE], &[DELETE])).check("--strict").passes().has(
        2,
        "not_applicable",
        &["gone already", "not found"],
    );
}

#[test]
fn arguments_that_break_the_schema_do_not_count_as_gone() {
    let project =
        notes(STDIO, &scenario(&[CREATE], &["{ tool: delete_note, args: { id: 'n{{id}}' } }"]));
    project.check("").fails_at("fixture_call", &["may be left behind"]);
}

#[test]
fn a_missing_argument_does_not_count_as_gone() {
    let project = notes(STDIO, &scenario(&[CREATE], &[DELETE]));
    project.check_with("delete-needs-more").fails_at("fixture_call", &["may be left behind"]);
}

#[test]
fn any_other_failure_fails_the_run_and_says_what_may_be_left() {
    let project = notes(STDIO, &scenario(&[CREATE], &[DELETE, "{ tool: get_count }"]));
    let checked = project.check_with("delete-fails");
    checked.fails_at("fixture_call", &["may be left behind"]).goes("passed failed passed");
    assert_says(&checked.notes(), &[r#"tool delete_note {"id":1} (scenario "a note")"#]);
    assert_says(
        checked.report["summary"].as_str().unwrap(),
        &["0 of 1 scenario passed", "1 cleanup step failed"],
    );
}

#[test]
fn a_cleanup_that_kills_the_server_is_done_again_and_still_fails() {
    let project = notes(STDIO, &scenario(&[CREATE], &[DELETE]));
    project.check_with("delete-exits-once").fails_at("fixture_call", &["done on a new connection"]);
    assert_eq!(project.stored_notes(), NOTHING);
}

#[test]
fn nothing_is_created_if_its_cleanup_has_a_mistake() {
    for wrong in [
        "{ tool: delete_nite, args: { id: '{{id}}' } }",
        "{ tool: delete_note, args: { idd: '{{id}}' } }",
    ] {
        for fixtures in
            [scenario(&[CREATE], &[wrong]), format!("{}, cleanup: [{wrong}]", calls(&[CREATE]))]
        {
            let project = notes(STDIO, &fixtures);
            project.check("").is("failed", 1);
            assert_eq!(project.called(), NOTHING, "{fixtures}");
        }
    }
}

#[test]
fn after_a_failed_setup_only_the_cleanup_runs() {
    let fixtures = format!(
        "setup: [{CREATE}, {{ tool: get_note, args: {{ id: 9 }} }}], calls: [{{ tool: get_count }}], {}, cleanup: [{DELETE}]",
        scenario(&["{ tool: get_job }"], &["{ tool: get_user }"])
    );
    let project = notes(STDIO, &fixtures);
    project
        .check("")
        .fails_at("fixture_call", &["not found"])
        .goes("passed failed not_run not_run not_run passed");
    assert_eq!(project.called(), ["create_note", "get_note", "delete_note"]);
}

fn start(project: &Project, once_called: &str) -> Child {
    let child =
        project.command("check").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the call is under way", || project.called().iter().any(|name| name == once_called));
    child
}

#[test]
fn it_runs_after_the_first_ctrl_c() {
    let slow = "{ tool: create_slowly, args: { text: tea }, capture: { id: $.id } }";
    let waiting = "{ tool: get_job, until: { every: 10s, for: 60s }, expect: { contains: never } }";
    let cases = [
        (STDIO, Signal::INT, 130, vec![CREATE, "{ tool: hang }"], "hang"),
        (HTTP, Signal::TERM, 143, vec![CREATE, waiting], "get_job"),
        // Its answer is waited for, since only that says what to delete.
        (STDIO, Signal::INT, 130, vec![slow, "{ tool: hang }"], "create_slowly"),
    ];
    for (settings, signal, code, steps, under_way) in cases {
        let project = notes(settings, &scenario(&steps, &[DELETE]));
        let child = start(&project, under_way);
        kill_process(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{stderr}");
        assert_says(&stderr, &["Cleaning up", "Interrupted, with no verdict"]);
        assert!(!stderr.contains("left behind"), "{stderr}");
        assert_eq!(project.called().last().unwrap(), "delete_note");
        assert_eq!(project.stored_notes(), NOTHING);
    }
}

#[test]
fn the_second_ctrl_c_stops_at_once_and_says_what_may_be_left() {
    let project = notes(STDIO, &scenario(&[CREATE, "{ tool: hang }"], &[DELETE]))
        .env("FAULT", "delete-hangs");
    let mut child = start(&project, "hang");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    wait_until("the cleanup has begun", || {
        project.called().iter().any(|name| name == "delete_note")
    });
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let mut stderr = String::new();
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_says(&stderr, &["may be left behind", r#"notes: tool delete_note {"id":1}"#]);
}
