use super::{STDIO, calls, notes, scenario};
use crate::harness::assert_says;

const USER: &str = "{ tool: get_user, golden: { ignore: [$.at] } }";
const FILE: &str = "golden/notes/get_user.json";

#[test]
fn it_is_written_only_when_asked_for_and_then_held() {
    let project = notes(
        "command: node notes.mjs\nenv: { STORE: '{{tmp}}/n.json', PLAN: '${PLAN:-free}' }",
        &calls(&[USER]),
    );
    project.check("").is("could_not_run", 3).has(0, "could_not_run", &[FILE, "--update-golden"]);
    assert!(!project.path("golden").exists());

    assert_says(&project.check("--update-golden").passes().notes(), &[FILE]);
    let written = project.read(FILE);
    assert_says(
        &written,
        &["\"at\": \"[ignored]\"", "\"email\": \"[redacted]\"", "{{tmp}}/n.json"],
    );
    project.check("").passes();
    project.check("--env PLAN=gold").is("failed", 1).has(
        0,
        "failed",
        &["-   \"plan\": \"free\"\n+   \"plan\": \"gold\""],
    );
    assert_eq!(project.read(FILE), written);

    let project = project.file(FILE, format!("\u{feff}{}", written.replace('\n', "\r\n")));
    assert_eq!(project.check("--update-golden").passes().notes(), "");
    project.file(FILE, "<<<<<<< ours").check("").is("could_not_run", 3).has(
        0,
        "could_not_run",
        &["not valid JSON"],
    );
}

#[test]
fn a_wrong_answer_is_never_written() {
    for fixture in [
        "{ tool: get_note, args: { id: 9 }, golden: true }",
        "{ tool: get_count, golden: true, expect: { contains: '7' } }",
    ] {
        let project = notes(STDIO, &calls(&[fixture]));
        project.check("--update-golden").is("failed", 1);
        assert!(!project.path("golden").exists());
    }
}

#[test]
fn each_row_and_scenario_has_its_own_file_inside_the_folder() {
    let step = "{ label: '../../{{code}}', tool: echo, args: { code: '{{code}}' }, golden: true, each: [{ code: a }, { code: A }] }";
    let project = notes(STDIO, &scenario(&[step], &[]));
    project.check("--update-golden").passes();
    assert_eq!(std::fs::read_dir(project.path("golden/notes/a-note")).unwrap().count(), 2);
    project.check("").passes();
}
