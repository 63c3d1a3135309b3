//! Notifications, sampling, roots and completion, against the official SDK and real servers.

use toolvouch_testkit::root;

use super::{calls, suite};
use crate::harness::Project;

const STATELESS: [&str; 2] = [
    "command: node server.mjs",
    "start: node server.mjs {{port}}\nurl: http://127.0.0.1:{{port}}/mcp",
];
const ASK: &str = "tool: ask, expect: { equals: Tea in kitchen }";

fn on_sdk(settings: &str, fixtures: &[&str]) -> Project {
    let project = Project::new().file("server.mjs", include_str!("../../servers/sdk-features.mjs"));
    std::os::unix::fs::symlink(
        root().join(".tools/node/node_modules"),
        project.path("node_modules"),
    )
    .unwrap();
    project.file("toolvouch.yaml", suite(settings, &calls(fixtures)))
}

#[test]
fn all_of_it_works_in_the_stateless_revision() {
    let expected = "expect_notifications: { progress: true, log: has changed, list_changed: tools, resource_updated: 'menu://today', within: 500ms }";
    for settings in STATELESS {
        let fixtures = [
            &format!("{{ tool: change_menu, {expected} }}"),
            &format!("{{ {ASK}, sample: Tea }}"),
            "{ complete: { prompt: order, argument: drink, value: t }, select: $.values, expect: { equals: [tea, tonic] } }",
            &format!("{{ tool: quiet, {expected} }}"),
            &format!("{{ {ASK} }}"),
            "{ complete: { prompt: order, argument: drnik }, expect: { max_items: 0 } }",
        ];
        let checked = on_sdk(&format!("{settings}\nroots: [kitchen]"), &fixtures).check("");
        assert_eq!(checked.connector()["protocolVersion"], "2026-07-28");
        checked
            .goes("passed passed passed failed could_not_run failed")
            .has(4, "could_not_run", &["Add `sample: TEXT`"])
            .has(5, "failed", &["`drink`"]);
    }
}

#[test]
fn roots_and_sampling_are_declared_only_where_a_suite_uses_them() {
    let declared = |settings: &str, fixture: &str| {
        let project = on_sdk(
            &format!("command: node server.mjs\nprotocol: 2025-11-25\n{settings}"),
            &[fixture],
        );
        project.check("--trace trace.jsonl").passes();
        let trace = project.read("trace.jsonl");
        let initialize = trace.lines().find(|line| line.contains("\"initialize\"")).unwrap();
        ["\"roots\"", "\"sampling\""].map(|name| initialize.contains(name))
    };
    assert_eq!(declared("", "{ tool: quiet }"), [false, false]);
    assert_eq!(declared("roots: [.]", "{ tool: quiet }"), [true, false]);
    assert_eq!(declared("roots: [kitchen]", &format!("{{ {ASK}, sample: [Tea] }}")), [true, true]);
}

#[test]
fn server_filesystem_serves_the_roots() {
    let call = "{ tool: list_directory, args: { path: menu }, expect: { contains: tea.txt } }";
    Project::with_shop("command: mcp-server-filesystem, roots: [.]", &[call])
        .file("menu/tea.txt", "")
        .check("")
        .passes();
}

#[test]
fn server_everything_refuses_an_unknown_template_and_sends_its_logs() {
    let fixtures = [
        "{ tool: toggle-simulated-logging, expect_notifications: { log: true } }",
        "{ complete: { resource: 'demo://resource/dynamic/txt/{resourceId}', argument: resourceId }, expect: { max_items: 0 } }",
        "{ complete: { resource: 'demo://resource/dynamic/text/{resourceId}', argument: resource }, expect: { max_items: 0 } }",
    ];
    let checked = Project::with_shop("command: mcp-server-everything stdio", &fixtures).check("");
    checked.goes("passed failed failed").has(1, "failed", &["no resource template"]).has(
        2,
        "failed",
        &["Did you mean `resourceId`?"],
    );
}
