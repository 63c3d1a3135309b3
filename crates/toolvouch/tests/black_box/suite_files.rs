//! Suite files, and their errors.

use std::fs;

use serde_json::{Value, json};
use toolvouch_core::document::SourceFile;
use toolvouch_testkit::root;

use crate::harness::Project;

/// To add a case, put a suite and its expected `.stderr` into `tests/invalid`.
#[test]
fn each_invalid_suite_gives_exactly_its_errors() {
    let files = fs::read_dir(root().join("crates/toolvouch/tests/invalid"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let suites: Vec<_> = files.filter(|path| path.extension().unwrap() != "stderr").collect();
    assert!(!suites.is_empty());
    for suite in suites {
        let name = suite.file_name().unwrap().to_str().unwrap();
        let project = Project::new().file(name, fs::read(&suite).unwrap());
        let ran = project.run(&format!("check {name} --json"));
        assert_eq!(
            ran.exits(2, &[]).stderr,
            fs::read_to_string(suite.with_extension("stderr")).unwrap(),
            "{name}"
        );
        assert!(
            ran.stdout.is_empty()
                && !ran.stderr.contains("hunter2")
                && !project.path("pids").exists(),
            "{name}"
        );
    }
}

#[test]
fn anchors_share_settings_and_fixtures() {
    let suite = "
connectors:
  old: &shop
    command: faulty-mcp --revision 2024-11-05
    fixtures: { calls: [{ tool: list_orders, args: { page_token: abc, nextToken: x, max_tokens: 5, author: A, session_title: T } }] }
  new:
    <<: *shop
    command: faulty-mcp --revision 2026-07-28
";
    let checked = Project::new().file("toolvouch.yaml", suite).check("");
    assert_eq!(
        crate::harness::column(&checked.passes().report["connectors"], "protocolVersion"),
        ["2024-11-05", "2026-07-28"]
    );
}

#[test]
fn the_committed_schema_is_current_and_agrees_with_the_reader() {
    let printed = Project::new().run("schema").stdout;
    assert_eq!(
        printed,
        fs::read_to_string(root().join("schema/toolvouch.schema.json")).unwrap(),
        "run `cargo xtask generate`"
    );
    let validator = jsonschema::validator_for(&printed.parse::<Value>().unwrap()).unwrap();
    for path in [
        "examples/weather/toolvouch.yaml",
        "examples/everything/toolvouch.yaml",
        "examples/everything/protocol.yaml",
        "examples/filesystem/toolvouch.yaml",
        "examples/git/toolvouch.yaml",
        "examples/invoices/toolvouch.yaml",
        "examples/memory/toolvouch.yaml",
        "examples/storefront/two-customers.yaml",
        "crates/toolvouch/tests/real/everything.yaml",
    ] {
        let suite = SourceFile::new(path, fs::read_to_string(root().join(path)).unwrap())
            .parse(&mut Vec::new())
            .unwrap();
        validator.validate(&suite.to_json()).unwrap();
    }
    assert!(!validator.is_valid(
        &json!({ "connectors": { "a": { "fixtures": { "calls": [{ "expect": { "contain": "x" } }] } } } })
    ));
}
