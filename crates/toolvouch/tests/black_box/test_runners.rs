//! `--list-tests` and `--test-results`, which the adapters for pytest and Vitest pass on.

use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_testkit::site::Site;

use crate::harness::{Project, assert_says, column};
use crate::hosts::stage::{calls_of, server, tool};

const FIXTURES: &str = r#"
      setup: [{ tool: prepare }]
      calls:
        - { tool: make, args: { say: '{"id": "7"}' }, capture: { id: $.id } }
        - { tool: wipe }
        - { tool: find, args: { say: "{{id}}" }, expect: { contains: "7" } }
        - { tool: find, args: { say: "{{word}}" }, expect: { contains: yes }, each: [{ word: yes }, { word: nope }] }
        - { tool: find, skip: Not yet }
      scenarios:
        - name: order
          steps: [{ tool: find }, { label: pay, tool: find, expect: { contains: paid } }]
          cleanup: [{ tool: wipe }]"#;

fn shop(fixtures: &str) -> (Site, Project) {
    let site = server(json!(["prepare", "make", "wipe", "find"].map(tool)), |_| None);
    let suite =
        format!("connectors:\n  shop:\n    url: {}\n    fixtures:{fixtures}", site.url("/mcp"));
    (site, Project::new().file("toolvouch.yaml", suite))
}

fn results(project: &Project, flags: &str, code: i32) -> Value {
    project.run(&format!("check --test-results {flags}")).exits(code, &[]).stdout.parse().unwrap()
}

#[test]
fn listing_names_each_test_and_contacts_nothing() {
    let (site, project) = shop(FIXTURES);
    let listed: Value = project.run("check --list-tests").exits(0, &[]).stdout.parse().unwrap();
    let labels =
        ["make", "wipe", "find", "find [word=yes]", "find [word=nope]", "find #2", "order"];
    assert_eq!(column(&listed["tests"], "name"), labels.map(|label| format!("shop: {label}")));
    assert_eq!(listed["tests"][1]["location"], json!({ "file": "toolvouch.yaml", "line": 8 }));
    assert!(site.requests().is_empty());
    project.run("check --list-tests --filter absent").exits(4, &["nothing to check"]);
}

#[test]
fn each_test_has_its_own_outcome_with_the_cause_and_the_fix() {
    let (_site, project) = shop(FIXTURES);
    let all = results(&project, "", 1);
    let outcomes = ["passed", "passed", "passed", "passed", "failed", "skipped", "failed"];
    assert_eq!(column(&all["tests"], "outcome"), outcomes);
    let messages = column(&all["tests"], "message");
    assert_says(messages[4], &["yes", "nope", "\nFix: "]);
    assert_says(messages[6], &["\"pay\": ", "paid"]);
    assert_eq!((messages[5], &all["problems"]), ("Not yet", &json!([])));
}

#[test]
fn a_test_that_is_not_chosen_is_not_called_unless_its_capture_is_needed() {
    let (site, project) = shop(FIXTURES);
    let chosen = results(&project, "--test 2,3", 0);
    let ids: Vec<_> = items(&chosen["tests"]).iter().map(|test| &test["id"]).collect();
    assert_eq!(ids, [2, 3]);
    assert_eq!(column(&chosen["tests"], "outcome"), ["passed", "passed"]);
    assert_eq!(["prepare", "make", "wipe", "find"].map(|tool| calls_of(&site, tool)), [1, 1, 0, 2]);
    project.run("check --test-results --test 7").exits(2, &["No test has the id 7"]);
}

#[test]
fn a_run_that_does_not_pass_always_has_a_failed_test_or_a_problem() {
    let unset = Project::with_shop("url: '${SHOP_URL}'", &["{ tool: find }"]);
    let stopped = results(&unset, "", 3);
    assert_eq!(column(&stopped["tests"], "outcome"), ["failed"]);
    assert_says(column(&stopped["tests"], "message")[0], &["could not run at config", "Fix: "]);

    let cleanup =
        " { calls: [{ tool: find }], cleanup: [{ tool: wipe, expect: { contains: done } }] }";
    for (fixtures, flags, code, outcome, problem) in [
        (cleanup, "", 1, "passed", "done"),
        (" { calls: [{ tool: find, skip: Later }] }", "", 4, "skipped", "skipped"),
        (" {}", "--strict", 1, "skipped", "strict"),
    ] {
        let (_site, project) = shop(fixtures);
        let ran = results(&project, flags, code);
        assert_eq!(column(&ran["tests"], "outcome"), [outcome]);
        assert_eq!(items(&ran["problems"]).len(), 1, "{ran}");
        assert_says(ran["problems"][0].as_str().unwrap(), &[problem]);
    }
}
