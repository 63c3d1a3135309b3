//! The official suite's required client scenarios, read from its own lists.

use std::sync::Mutex;

use toolvouch_core::document::SourceFile;
use toolvouch_testkit::{program, root};

const BATCH_SIZE: usize = 3;

fn required(revision: &str) -> Vec<String> {
    let list = root().join(format!(
        ".tools/node/node_modules/@modelcontextprotocol/conformance/requirements/{revision}.yaml"
    ));
    let required = SourceFile::new(
        "list.yaml",
        std::fs::read_to_string(list).expect("the suite is installed"),
    );
    let required = required.parse(&mut Vec::new()).expect("the list is YAML").to_json();
    toolvouch_core::json::items(&required["client"])
        .iter()
        .map(toolvouch_core::json::to_text)
        .collect()
}

/// What the suite printed, if the scenario did not pass.
fn failure_of(scenario: &str, revision: Option<&str>) -> Option<String> {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let mut suite = program("conformance");
    suite.args(["client", "--command", "conformance-driver", "--scenario", scenario]);
    suite.args(revision.iter().flat_map(|revision| ["--spec-version", revision]));
    let output = suite.current_dir(&folder).output().expect("the suite runs");
    let printed = format!(
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    // A scenario that the suite skips also exits 0, so its own count must say that checks ran.
    let ran_clean = printed.contains("OVERALL: PASSED")
        && printed.contains(" 0 failed")
        && !printed.contains("Passed: 0/");
    (!output.status.success() || !ran_clean).then(|| format!("{scenario}:\n{printed}"))
}

fn passes_every_scenario(revision: &str, expected_count: usize) {
    let scenarios = required(revision);
    assert_eq!(scenarios.len(), expected_count, "{scenarios:?}");
    // This one measures a delay, so it runs alone.
    let (alone, others): (Vec<_>, Vec<_>) =
        scenarios.into_iter().partition(|name| name == "sse-retry");
    let mut failures: Vec<_> =
        alone.iter().filter_map(|name| failure_of(name, Some(revision))).collect();
    let waiting = Mutex::new(others.into_iter());
    let next = || waiting.lock().expect("no thread panics with it").next();
    let work = || {
        std::iter::from_fn(next)
            .filter_map(|name| failure_of(&name, Some(revision)))
            .collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..BATCH_SIZE).map(|_| scope.spawn(work)).collect();
        failures.extend(
            workers.into_iter().flat_map(|worker| worker.join().expect("it does not panic")),
        );
    });
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

/// One test, so that the scenario which runs alone has no other revision's beside it either.
#[test]
fn the_required_scenarios_of_both_revisions() {
    passes_every_scenario("2025-11-25", 18);
    passes_every_scenario("2026-07-28", 32);
    for extension in ["auth/client-credentials-basic", "auth/client-credentials-jwt"] {
        assert_eq!(failure_of(extension, None), None);
    }
}
