use serde_json::json;

use super::{OFFERING, findings, offering, taking};
use crate::harness::{Project, assert_says, column};
use crate::scripted;

const REPORTS: &str = "--markdown r.md --html r.html --junit r.xml";
const TWO_BUGS: &str = "return params.order.id";
const PARAMETERS: &str = "read_only: true, parameters: { type: object, properties: { a-b: { type: string }, c-d: { type: string }, order: { type: object, properties: {} } } }";

#[test]
fn the_findings_of_both_commands_are_grouped_with_errors_first() {
    let project = Project::with_code(TWO_BUGS, PARAMETERS, &[]);
    let audited = project.report("audit", "");
    let causes = &audited.is("failed", 1).connector()["causes"];
    assert_eq!(column(causes, "id"), ["tool-crash", "parameter-name", "missing-description"]);
    let names = causes[1]["findings"].as_array().unwrap();
    assert_eq!(names.len(), 2);
    for position in names {
        assert_eq!(findings(&audited)[position.as_u64().unwrap() as usize]["id"], "parameter-name");
    }
    assert!(!audited.report["summary"].as_str().unwrap().contains("no tool was called"));

    let terminal = project.run(&format!("audit {REPORTS}")).stdout;
    for report in [terminal, project.read("r.md"), project.read("r.html")] {
        let (start, _) = report.split_once("tools_list").unwrap();
        assert_says(start, &["Fix first", "tool-crash", "This is a bug", "2 findings, in"]);
        assert_eq!(report.matches("Use up to 64 letters").count(), 1, "{report}");
    }
}

#[test]
fn a_server_is_linted_and_then_probed() {
    let audited = Project::new().report("audit", "-- faulty-mcp crashes-in-tool banner");
    assert_eq!(
        column(&audited.connector()["steps"], "step")[6..],
        ["protocol_edges", "definitions", "probe"]
    );
    let causes = column(&audited.is("failed", 1).connector()["causes"], "id");
    assert_eq!(causes[..2], ["stdout-noise", "tool-crash"]);
}

#[test]
fn crashes_with_two_causes_share_one_item_that_names_their_tools() {
    let crashing = |name: &str| {
        let crash = format!("TypeError: Cannot read properties of undefined (reading '{name}')");
        scripted::tool(name, &[], scripted::refusal(&crash))
    };
    let project = offering(json!([crashing("orders"), crashing("prices")]));
    let printed = project.run(&format!("audit {OFFERING}"));
    printed.exits(1, &["with 2 causes, in `orders`, `prices`)", "2. ! warning similar-tools"]);
}

#[test]
fn an_audit_that_could_call_no_tool_is_not_green() {
    let mut tool = taking(json!({}));
    tool["annotations"] = json!({});
    offering(json!([tool])).run(&format!("audit {OFFERING}")).exits(4, &["--allow-writes"]);
    offering(json!([])).report("audit", OFFERING).passes();
}

#[test]
fn a_default_of_an_sdk_is_named_only_for_that_sdk() {
    let mut tool = taking(json!({ "at": { "type": "array", "items": [{ "type": "number" }] } }));
    tool["inputSchema"]["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    let linted = offering(json!([tool])).report("lint", OFFERING);
    assert_eq!(findings(&linted)[0].get("sdkDefault"), None);

    tool["execution"] = json!({ "taskSupport": "forbidden" });
    for command in ["lint", "audit"] {
        let project = offering(json!([tool]));
        let terminal = project.run(&format!("{command} {REPORTS} {OFFERING}")).stdout;
        for report in
            [terminal, project.read("r.md"), project.read("r.html"), project.read("r.xml")]
        {
            assert_eq!(report.matches("default of version 1 of the TypeScript SDK").count(), 1);
        }
    }
}

#[test]
fn a_report_shows_only_the_steps_of_its_command() {
    for command in ["lint", "probe", "audit"] {
        for switches in ["", "crashes-at-start"] {
            let project = Project::new();
            let terminal =
                project.run(&format!("{command} {REPORTS} -- faulty-mcp {switches}")).stdout;
            for report in
                [terminal, project.read("r.md"), project.read("r.html"), project.read("r.xml")]
            {
                assert_says(&report, &["tools_list"]);
                assert!(
                    !report.contains("smoke_call") && !report.contains("fixture_call"),
                    "{report}"
                );
            }
        }
    }
}

#[test]
fn a_step_that_stopped_the_audit_comes_before_its_findings() {
    let server = toolvouch_testkit::Server::faulty("--token right-token no-pkce");
    Project::new()
        .run(&format!("audit {}", server.url("/mcp")))
        .exits(1, &["1. ✗ failed auth", "2. ✗ error no-pkce", "See item 2 above"]);
}
