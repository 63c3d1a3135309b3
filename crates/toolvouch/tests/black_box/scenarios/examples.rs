//! The suites under `examples/` that create, wait and delete, on real servers.

use std::fs;

use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_testkit::{program, root};

use crate::accounts::storefront::{PASSWORD, Storefront};
use crate::harness::{Checked, Project, assert_says, column};

/// The installed copies stand in for the downloads, so that the tests send nothing anywhere.
const DOWNLOADS: [(&str, &str); 4] = [
    ("npx -y @modelcontextprotocol/server-everything@2026.8.31", "mcp-server-everything"),
    ("npx -y @modelcontextprotocol/server-filesystem@2026.8.31", "mcp-server-filesystem"),
    ("npx -y @modelcontextprotocol/server-memory@2026.8.31", "mcp-server-memory"),
    ("uvx mcp-server-git@2026.10.19", "mcp-server-git"),
];

#[track_caller]
fn replaced(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old:?} is not in:\n{text}");
    text.replace(old, new)
}

fn offline(path: &str) -> String {
    let suite = fs::read_to_string(root().join("examples").join(path)).unwrap();
    let (download, installed) = DOWNLOADS.iter().find(|(line, _)| suite.contains(line)).unwrap();
    suite.replace(download, installed)
}

fn checks(checked: &Checked) -> &[Value] {
    items(&checked.step("fixture_call")["checks"])
}

/// Each check that failed, as `scenario: label`.
fn failures(checked: &Checked) -> Vec<String> {
    let failed = checks(checked).iter().filter(|check| check["status"] == "failed");
    let name =
        |check: &Value| ["scenario", "label"].map(|key| check[key].as_str().unwrap()).join(": ");
    failed.map(name).collect()
}

fn names_in(project: &Project, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(project.path(folder)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

/// The suite passes as it is written, and its temporary folder is gone afterwards.
fn passes_and_leaves_nothing(path: &str) -> Checked {
    let project = Project::new().file("suite/toolvouch.yaml", offline(path));
    fs::create_dir(project.path("tmp")).unwrap();
    let tmp = project.path("tmp");
    let project = project.env("TMPDIR", tmp.to_str().unwrap());
    let checked = project.check("suite --strict");
    checked.passes();
    assert_eq!(names_in(&project, "tmp"), [""; 0]);
    assert_eq!(names_in(&project, "suite"), ["toolvouch.yaml"]);
    checked
}

/// Makes a step fail halfway, in a folder that is not removed, so that only the cleanup can undo
/// what the steps before it did.
fn fail_halfway(project: &Project, path: &str, right: &str, wrong: &str) -> Checked {
    let suite = replaced(&offline(path), "{{tmp}}", project.path("kept").to_str().unwrap());
    fs::create_dir_all(project.path("kept")).unwrap();
    fs::write(project.path("toolvouch.yaml"), replaced(&suite, right, wrong)).unwrap();
    let checked = project.check("");
    checked.fails_at("fixture_call", &[]);
    assert!(checked.fixture_statuses().contains(&"not_run"));
    checked
}

#[test]
fn the_filesystem_server() {
    passes_and_leaves_nothing("filesystem/toolvouch.yaml");

    let project = Project::new().file("kept/mine.txt", "Not the suite's");
    let checked =
        fail_halfway(&project, "filesystem/toolvouch.yaml", "+Tea costs 5", "+Tea costs 6");
    assert_eq!(failures(&checked), ["a file is written, edited, moved and deleted: edit_file"]);
    assert_eq!(names_in(&project, "kept"), ["mine.txt"]);
}

#[test]
fn the_memory_server() {
    passes_and_leaves_nothing("memory/toolvouch.yaml");

    let grace = r#"{"type":"entity","name":"Grace","entityType":"person","observations":[]}"#;
    let project = Project::new().file("kept/memory.jsonl", grace);
    let checked = fail_halfway(&project, "memory/toolvouch.yaml", "tea, Lives in Oslo]", "tea]");
    assert_eq!(
        failures(&checked),
        ["a person is remembered, changed and forgotten: the change survives a restart"]
    );
    assert_eq!(project.read("kept/memory.jsonl").trim_end(), grace);
}

#[test]
fn the_git_server() {
    passes_and_leaves_nothing("git/toolvouch.yaml");

    let project = Project::new();
    let checked = fail_halfway(&project, "git/toolvouch.yaml", "price = 5", "price = 6");
    assert_eq!(
        failures(&checked),
        ["a file is committed, changed and deleted on a branch: git_diff_unstaged"]
    );
    assert_eq!(names_in(&project, "kept/repo"), [".git"]);
    let mut log = program("git");
    log.args(["log", "--all", "--format=%s%d"]).current_dir(project.path("kept/repo"));
    assert_eq!(String::from_utf8(log.output().unwrap().stdout).unwrap(), "Start (HEAD -> main)\n");
}

#[test]
fn sampling_roots_progress_completion_and_tasks_on_server_everything() {
    let checked = passes_and_leaves_nothing("everything/protocol.yaml");
    assert_eq!(checked.fixture_statuses(), ["passed"; 7]);
    assert_eq!(column(&checked.step("fixture_call")["checks"], "kind")[3..6], ["completion"; 3]);
}

#[test]
fn the_storefront_keeps_two_customers_apart_until_it_leaks() {
    let shop = Storefront::start();
    let suite = fs::read(root().join("examples/storefront/two-customers.yaml")).unwrap();
    let project = Project::new()
        .file("toolvouch.yaml", suite)
        .env("SHOP_URL", shop.url.trim_end_matches("/mcp"))
        .env("SHOP_PASSWORD", PASSWORD);
    let checked = project.check("--strict");
    assert_eq!(checked.passes().fixture_statuses(), ["passed"; 6]);
    assert_eq!(checked.fixture(1)["as"], "second");

    shop.set(json!({ "leak": true }));
    assert_eq!(
        failures(project.check("").fails_at("fixture_call", &[])),
        ["customers are kept apart: the second customer cannot read the first one's order"]
    );
}

fn invoices() -> Project {
    let project = Project::new();
    for entry in fs::read_dir(root().join("examples/invoices")).unwrap().map(Result::unwrap) {
        if entry.path().is_file() {
            fs::copy(entry.path(), project.path("").join(entry.file_name())).unwrap();
        }
    }
    let packages = root().join(".tools/node/node_modules");
    std::os::unix::fs::symlink(packages, project.path("node_modules")).unwrap();
    project
}

#[test]
fn the_invoice_suite_passes_on_the_sound_server_and_calls_every_tool() {
    invoices().check("--strict --min-coverage 100").passes();
}

#[test]
fn the_invoice_suite_catches_each_bug_at_its_own_step() {
    let project = invoices();
    let bugs = [
        ("wrong-total", "4 at 2500 cents, 10% off: create_invoice", "9750"),
        ("crash", "an unknown id is refused: get_invoice", "Cannot read properties"),
        ("skipped-row", "paging gives every invoice: list_invoices", "INV-1003"),
        ("double-send", "an invoice is emailed once: send it twice at once", "2 requests"),
        ("endless-job", "an export finishes: get_job", "running"),
        ("no-delete", "a deleted invoice is gone: list_invoices", "INV-"),
        ("leak", "customers are kept apart: globex cannot read it", "acme"),
        ("any-token", "a valid token is required: an unknown token", "401"),
    ];
    for (bug, step, evidence) in bugs {
        let checked = project.check(&format!("--var bug={bug}"));
        assert_eq!(failures(checked.fails_at("fixture_call", &[])), [step], "{bug}");
        let failed = checks(&checked).iter().find(|check| check["status"] == "failed").unwrap();
        let words =
            ["message", "diff", "excerpt"].map(|key| failed[key].as_str().unwrap_or_default());
        assert_says(&words.join("\n"), &[evidence]);
        let mut cleanup = checks(&checked).iter().filter(|check| check["phase"] == "cleanup");
        assert!(cleanup.all(|check| check["status"] != "not_run"), "{:#}", checked.report);
    }
}
