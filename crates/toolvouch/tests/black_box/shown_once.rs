//! The terminal, the Markdown report and the HTML report each show a failure's cause and its fix
//! once.

use crate::harness::Project;

const MISMATCH_FIX: &str = "Fix the tool or its data";

#[track_caller]
fn assert_shown_once(project: &Project, command: &str, texts: &[&str]) {
    let terminal = project.run(&format!("{command} --markdown r.md --html r.html")).stdout;
    for report in [terminal, project.read("r.md"), project.read("r.html")] {
        for text in texts {
            assert_eq!(report.matches(text).count(), 1, "`{text}` in:\n{report}");
        }
    }
}

#[test]
fn a_failing_fixture() {
    let project =
        Project::with_code("return 1", "timeout: 30s", &["{ tool: shop, expect: { equals: 2 } }"]);
    assert_shown_once(&project, "check", &["does not equal the expected value", MISMATCH_FIX]);
}

#[test]
fn failing_fixtures_with_the_same_fix() {
    let calls = [
        "{ tool: shop, label: first, expect: { equals: 2 } }",
        "{ tool: shop, label: second, expect: { contains: absent } }",
    ];
    let project = Project::with_code("return 1", "timeout: 30s", &calls);
    let texts = ["does not equal", "does not contain", MISMATCH_FIX, "The same as for"];
    assert_shown_once(&project, "check", &texts);
}

#[test]
fn a_call_that_fails_both_smoke_call_and_fixture_call() {
    let project = Project::with_shop("command: faulty-mcp", &["{ tool: crash }"]);
    let checked = project.check("");
    assert_eq!(checked.step("smoke_call")["message"], checked.step("fixture_call")["message"]);
    assert_shown_once(&project, "check", &["before it answered", "Look for the cause in its"]);
}

#[test]
fn a_failed_step() {
    let project = Project::with_shop("command: [sh, -c, 'exit 3']", &[]);
    assert_shown_once(&project, "check", &["exited with code 3", "Look for the cause in its"]);
}

#[test]
fn a_finding_that_fails_a_step() {
    let project = Project::with_shop("command: faulty-mcp banner", &[]);
    for command in ["check", "lint"] {
        assert_shown_once(&project, command, &["is not an MCP message", "to log to stderr"]);
    }
}

#[test]
fn a_finding_that_fails_a_fixture() {
    let call = "{ tool: shop, select: '$[*].missing', expect: { not_contains: error } }";
    let project = Project::with_code("return [{ id: 1 }]", "timeout: 30s", &[call]);
    project.check("").finds(&["error empty-selection fixture_call"]);
    assert_shown_once(&project, "check", &["selects nothing", "Correct the path"]);
}

#[test]
fn the_findings_of_lint() {
    let settings = "parameters: { type: object, properties: { a-b: {}, c-d: {} } }";
    let project = Project::with_code("return 1", settings, &[]);
    let texts = ["has no description", "Say what it does", "Use up to 64 letters"];
    assert_shown_once(&project, "lint", &texts);
}

#[test]
fn a_finding_of_probe() {
    let project = Project::with_code("return params.order.id", "timeout: 30s", &[]);
    assert_shown_once(
        &project,
        "probe --allow-writes",
        &["of undefined", "of null", "This is a bug"],
    );
}

#[test]
fn the_fix_for_a_blocked_feature() {
    let ran =
        Project::with_code("return require('fs')", "retries: 0", &["{ tool: shop }"]).run("check");
    let printed = &ran.exits(1, &["require() is not allowed"]).stdout;
    assert_eq!(printed.matches("A tool has no files").count(), 1, "{printed}");
}
