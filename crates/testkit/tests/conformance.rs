//! The official suite's required client scenarios that need no sign-in, read from its own lists.

use toolvouch_core::document::SourceFile;
use toolvouch_testkit::{program, root};

fn passes_every_scenario(revision: &str, expected_count: usize) {
    let list = root().join(format!(
        ".tools/node/node_modules/@modelcontextprotocol/conformance/requirements/{revision}.yaml"
    ));
    let required =
        SourceFile::new("list.yaml", std::fs::read_to_string(list).expect("the suite is installed"));
    let required = required.parse(&mut Vec::new()).expect("the list is YAML").to_json();
    let names = toolvouch_core::json::items(&required["client"]).iter().filter_map(|name| name.as_str());
    let scenarios: Vec<_> = names.filter(|name| !name.starts_with("auth/")).collect();
    assert_eq!(scenarios.len(), expected_count, "{scenarios:?}");

    let folder = tempfile::tempdir().expect("there is a temporary folder");
    for scenario in scenarios {
        let mut suite = program("conformance");
        suite.args([
            "client",
            "--command",
            "conformance-driver",
            "--scenario",
            scenario,
            "--spec-version",
            revision,
        ]);
        let output = suite.current_dir(&folder).output().expect("the suite runs");
        let printed =
            format!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        // A scenario that the suite skips also exits 0, so its own count must say that checks ran.
        let ran_clean = printed.contains("OVERALL: PASSED")
            && printed.contains(" 0 failed")
            && !printed.contains("Passed: 0/");
        assert!(output.status.success() && ran_clean, "{scenario}:\n{printed}");
    }
}

#[test]
fn revision_2025_11_25() {
    passes_every_scenario("2025-11-25", 4);
}

#[test]
fn revision_2026_07_28() {
    passes_every_scenario("2026-07-28", 7);
}
