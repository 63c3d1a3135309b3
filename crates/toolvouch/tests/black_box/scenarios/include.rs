use super::NOTES;
use crate::harness::{Project, column};

const ROOT: &str = "include: [suites/*.yaml]\nconnectors:\n  notes: { command: node notes.mjs, fixtures: { calls: [{ tool: get_count }] } }\n";

fn project() -> Project {
    Project::new()
        .file("notes.mjs", NOTES)
        .file("toolvouch.yaml", ROOT)
        .file("suites/b.yaml", "connectors:\n  notes:\n    fixtures:\n      calls: [{ tool: echo, args: { code: '{{code}}' }, each: rows.csv, test_file: t.js }]\n")
        .file("suites/a.yaml", "include: ../toolvouch.yaml\nconnectors:\n  notes:\n    fixtures:\n      calls: [{ tool: get_job, golden: true }]\n")
        .file("suites/rows.csv", "code\nx\n")
        .file("suites/t.js", "test('t', () => expect(res.body.code).to.equal(vars.code))")
        .file("suites/golden/notes/get_job.json", r#"{ "status": "running" }"#)
}

#[test]
fn a_connector_gets_fixtures_from_each_file_with_paths_that_start_there() {
    let checked = project().check("");
    assert_eq!(
        column(&checked.passes().step("fixture_call")["checks"], "label"),
        ["get_count", "get_job", "echo [code=x]"]
    );
    assert_eq!(
        checked.fixture(2)["location"],
        serde_json::json!({ "file": "suites/b.yaml", "line": 4 })
    );
}

#[test]
fn an_included_connector_runs_in_its_own_folder_and_shares_the_lock_file() {
    let project = Project::new()
        .file("toolvouch.yaml", "include: team/notes.yaml\n")
        .file(".env", "PLAN=gold\n")
        .file("team/notes.mjs", NOTES)
        .file("team/notes.yaml", "connectors:\n  notes: { command: node notes.mjs, env: { PLAN: '${PLAN}' }, fixtures: { calls: [{ tool: get_user, expect: { contains: gold } }] } }\n");
    project.run("snapshot").exits(0, &[]);
    assert!(project.path("toolvouch.lock.json").exists());
    project.check("--strict").passes();
}

#[test]
fn a_mistake_names_the_file_that_has_it() {
    for (file, content, saying) in [
        (
            "toolvouch.yaml",
            ROOT.replace("suites/", "suits/"),
            ["No file matches `suits/*.yaml`", "toolvouch.yaml:1"],
        ),
        (
            "suites/c.yaml",
            "connectors:\n  notes:\n    command: node other.mjs\n".to_owned(),
            ["another value in toolvouch.yaml line 3", "suites/c.yaml:3"],
        ),
        (
            "suites/c.yaml",
            "connectors:\n  nites:\n    fixtures: { calls: [{ tool: die }] }\n".to_owned(),
            ["`nites` does not say where", "suites/c.yaml:2"],
        ),
        (
            "suites/c.yaml",
            "\nconnecters: {}\n".to_owned(),
            ["Unknown key `connecters`", "suites/c.yaml:2"],
        ),
        ("suites/c.yaml", "connectors: [\n".to_owned(), ["error", "suites/c.yaml:"]),
        ("suites/c.yaml", String::new(), ["is empty", "suites/c.yaml:1"]),
    ] {
        let project = project().file(file, content);
        project.run("check").exits(2, &saying);
        assert!(!project.path("pids").exists());
    }
}
