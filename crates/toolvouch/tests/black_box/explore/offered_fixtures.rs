//! Each fixture that `probe` offers fails while its bug is there, and passes once that is fixed.

use serde_json::{Value, json};
use toolvouch_testkit::deno;

use super::findings;
use super::probe::{planted, planted_javascript, server};
use crate::harness::{Checked, Project};

fn offered(connector: &Value) -> Vec<&Value> {
    connector["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|finding| finding.get("fixture"))
        .collect()
}

#[track_caller]
fn assert_each(checked: &Checked, status: &str) {
    for connector in checked.report["connectors"].as_array().unwrap() {
        let checks = connector["steps"][5]["checks"].as_array().unwrap();
        assert!(
            !checks.is_empty() && checks.iter().all(|check| check["status"] == status),
            "{connector:#}"
        );
    }
}

#[test]
fn for_a_server() {
    let probed = Project::new().report("probe", &server("bug"));
    assert_eq!(offered(probed.connector()).len(), findings(&probed).len());
    // A connector for each, since some of them end their server.
    let suite = |side: &str| {
        let connectors = offered(probed.connector()).into_iter().enumerate().map(|(at, call)| {
            let command = json!(["node", planted("server.mjs"), side]);
            let env = json!({ "SHOP_TOKEN": "tea-4f9c2b7e" });
            let timeout = if call["tool"] == "batches" && side == "bug" { "1s" } else { "60s" };
            (format!("f{at}"), json!({ "command": command, "env": env, "timeout": timeout, "fixtures": { "calls": [call] } }))
        });
        Project::new().file(
            "toolvouch.json",
            json!({ "connectors": Value::from_iter(connectors) }).to_string(),
        )
    };
    assert_each(&suite("bug").check(""), "failed");
    assert_each(&suite("twin").check(""), "passed");
}

#[test]
fn for_javascript() {
    let (mut connectors, _) = planted_javascript();
    let twin = connectors.shift_remove("twin").unwrap();
    let project = |connectors: Value| {
        Project::new().file("toolvouch.json", json!({ "connectors": connectors }).to_string())
    };
    let probed = project(connectors.clone().into()).report("probe", "");
    let reports = probed.report["connectors"].as_array().unwrap();
    let with_fixtures = |fixed: bool| {
        let each = connectors.iter().zip(reports).filter(|(_, report)| !offered(report).is_empty());
        let each = each.map(|((name, bug), report)| {
            let mut connector = if fixed { twin.clone() } else { bug.clone() };
            connector["fixtures"] = json!({ "calls": offered(report) });
            (name.clone(), connector)
        });
        Value::from_iter(each)
    };
    assert_eq!(with_fixtures(false).as_object().unwrap().len(), 11);
    assert_each(&project(with_fixtures(false)).check(""), "failed");
    assert_each(&project(with_fixtures(true)).check(""), "passed");
}

#[test]
fn for_a_package() {
    let project = Project::new().env("TOOLVOUCH_DENO", deno().to_str().unwrap());
    let target = format!("npm:{}", planted("package"));
    let probed = project.report("probe", &target);
    let check = |calls: Value| {
        std::fs::write(project.path("calls.json"), json!({ "calls": calls }).to_string()).unwrap();
        project.check(&format!("{target} --fixtures calls.json"))
    };
    assert_each(&check(json!(offered(probed.connector()))), "failed");
    let for_the_twin = offered(probed.connector()).into_iter().cloned().map(|mut call| {
        call["tool"] = "twin".into();
        call
    });
    assert_each(&check(for_the_twin.collect()), "passed");
}

#[test]
fn for_a_crash_that_becomes_not_found() {
    let project = |body: &str| {
        Project::with_code(
            body,
            "parameters: { type: object, required: [id], properties: { id: { type: string } } }",
            &[],
        )
    };
    let buggy = "return [].find((order) => order.id === params.id).total";
    let calls =
        json!({ "calls": offered(project(buggy).report("probe", "").connector()) }).to_string();
    let check =
        |body: &str| project(body).file("calls.json", &calls).check("--fixtures calls.json");
    assert_each(&check(buggy), "failed");
    assert_each(&check("throw new Error('Order not found')"), "passed");
    assert_each(&check("return null"), "passed");
}
