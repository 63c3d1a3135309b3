//! `until` and `all_pages`.

use serde_json::{Value, json};

use super::{STDIO, calls, notes};
use crate::harness::Project;

const JOB: &str = "{ tool: get_job, select: $.status, expect: { equals: done }, until: { every: 10ms, for: 1s, fail_if: { equals: failed } } }";

#[test]
fn until_reports_the_last_answer_and_the_count() {
    let project = notes(STDIO, &calls(&[JOB]));
    project.check("--strict").passes().has(0, "passed", &["after 3 calls"]);
    project.check_with("endless-job").is("failed", 1).has(
        0,
        "failed",
        &["still wrong after", "running", "raise `for`"],
    );
    project.check_with("job-fails").is("failed", 1).has(
        0,
        "failed",
        &["met `fail_if` after 3 calls"],
    );
}

#[test]
fn a_later_answer_does_not_hide_a_crash() {
    notes(STDIO, &calls(&[JOB])).check_with("job-crashes").is("failed", 1).has(
        0,
        "failed",
        &["TypeError", "after 1 call"],
    );
}

#[test]
fn until_repeats_a_tool_that_may_write_only_if_it_is_repeatable() {
    let fixture = |more: &str| {
        calls(&[&format!(
            "{{ tool: create_note, args: {{ text: a }}, expect: {{ subset: {{ id: 2 }} }}, until: {{ every: 10ms }}, {more} }}"
        )])
    };
    let project = notes(STDIO, &fixture(""));
    project.check("").is("failed", 1).has(
        0,
        "failed",
        &["may change something", "`repeatable: true`"],
    );
    assert_eq!(project.called(), [""; 0]);
    notes(STDIO, &fixture("repeatable: true")).check("").passes();
}

fn paged(paging: &str, rest: &str, count: usize) -> Project {
    let stored =
        Value::from_iter((1..=count).map(|id| json!({ "id": id, "owner": "ada", "text": "a" })));
    notes(STDIO, &calls(&[&format!("{{ tool: list_notes, all_pages: {{ {paging} }}, {rest} }}")]))
        .file("notes.json", stored.to_string())
}

const PAGING: &str = "next: $.nextCursor, arg: cursor, items: $.notes";

#[test]
fn all_pages_judges_the_joined_list() {
    let project = paged(PAGING, "select: '$[*].id', expect: { equals: [1, 2, 3, 4, 5] }", 5);
    project.check("").passes().has(0, "passed", &["5 items on 3 pages"]);
    project.check_with("skips-a-row").is("failed", 1).has(0, "failed", &["-   3,"]);
    project.check_with("repeats-a-row").is("failed", 1).has(
        0,
        "failed",
        &["comes twice, on page 1 and on page 2"],
    );
    project.check_with("same-cursor").is("failed", 1).has(0, "failed", &["the same cursor"]);
    paged(PAGING, "expect: { max_items: 1 }", 1).check("").passes().has(
        0,
        "passed",
        &["1 item on 1 page"],
    );
}

#[test]
fn a_wrong_path_or_argument_does_not_pass_on_the_first_page() {
    for (paging, saying) in [
        ("next: $.cursor, arg: cursor, items: $.notes", "the answer has `nextCursor`"),
        ("next: $.nextCursor, arg: after, items: $.notes", "`after`"),
        ("next: $.nextCursor, arg: cursor, items: $.rows", "the keys `notes`, `nextCursor`"),
        ("next: $.nextCursor, arg: cursor, items: '$.rows[*]'", "selects nothing"),
    ] {
        paged(paging, "expect: { not_contains: '5' }", 5).check("").is("failed", 1).has(
            0,
            "failed",
            &[saying],
        );
    }
}
