use serde_json::{Value, json};

use super::{OFFERING, offering, taking};
use crate::harness::{Project, assert_says, column};

fn run_in(project: &Project) -> Value {
    let log: Value = project.read("r.sarif").parse().unwrap();
    assert_eq!(log["version"], "2.1.0");
    log["runs"][0].clone()
}

fn place(result: &Value) -> (&Value, &Value) {
    let location = &result["locations"][0]["physicalLocation"];
    (&location["artifactLocation"]["uri"], &location["region"]["startLine"])
}

#[test]
fn each_finding_is_a_result_at_its_connector() {
    let tool = taking(json!({ "a-b": { "type": "string" }, "c-d": { "type": "str" } }));
    let suite = "connectors:\n  shop:\n    command: faulty-mcp --tools ../tools.json\n    allow_findings: [parameter-name]\n";
    let project = offering(json!([tool])).file("my suites/shop.yaml", suite);
    project.run("lint 'my suites/shop.yaml' --sarif r.sarif").exits(1, &[]);
    let run = run_in(&project);
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    assert_eq!(
        column(&run["results"], "ruleId"),
        ["invalid-schema", "parameter-name", "parameter-name"]
    );
    assert_eq!(column(&run["results"], "level"), ["error", "note", "note"]);
    for result in run["results"].as_array().unwrap() {
        assert_eq!(place(result), (&json!("my%20suites/shop.yaml"), &json!(2)));
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!(rule["id"], result["ruleId"]);
        assert_says(rule["help"]["text"].as_str().unwrap(), &["Python SDK"]);
    }
    let [_, one, other] = [0, 1, 2].map(|at| &run["results"][at]["partialFingerprints"]);
    assert_ne!(one, other);
}

#[test]
fn a_target_with_no_suite_is_placed_at_a_file_of_its_command() {
    let project = offering(json!([taking(json!({ "a-b": { "type": "string" } }))]));
    project.run(&format!("lint --sarif r.sarif {OFFERING}")).exits(0, &[]);
    assert_eq!(place(&run_in(&project)["results"][0]), (&json!("tools.json"), &json!(1)));
}

#[test]
fn a_run_that_stopped_does_not_look_clean() {
    for (line, code, reason) in [
        ("-- faulty-mcp crashes-at-start", 1, "at reachable"),
        ("absent.yaml", 2, "did not finish"),
    ] {
        let project = Project::new();
        project.run(&format!("lint --sarif r.sarif {line}")).exits(code, &[]);
        let invocation = &run_in(&project)["invocations"][0];
        assert_eq!(invocation["executionSuccessful"], false);
        assert_says(&invocation["toolExecutionNotifications"].to_string(), &[reason]);
    }
}
