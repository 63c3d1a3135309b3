//! Data that 0.1.0 wrote, with what later migrations must carry over: secrets and accounts in use,
//! grants, a pasted credential, and two health records of one tool. `postgres.sql` is a dump of the
//! same rows in its PostgreSQL tables.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_testkit::root;

use super::hosted::{Database, Hosted, code, text};
use crate::harness::{Project, assert_says, column};
use crate::packages::{registry, using};
use crate::released::assert_includes;

on_both_databases!(a_database_of_0_1_0_is_upgraded_in_place, a_backup_of_0_1_0_restores_whole);

fn old_file(name: &str) -> PathBuf {
    root().join("crates/toolvouch/tests/upgrades/0.1.0").join(name)
}

fn old_answers() -> Value {
    fs::read_to_string(old_file("answers.json")).unwrap().parse().unwrap()
}

/// Its clock starts when the data was made, so nothing has expired or fallen due.
fn project_with_the_key() -> Project {
    let made_at: jiff::Timestamp = text(&old_answers()["madeAt"]).parse().unwrap();
    let offset = made_at.as_millisecond() - jiff::Timestamp::now().as_millisecond();
    Project::new()
        .file("clock", offset.to_string())
        .file("data/secret.key", fs::read(old_file("secret.key")).unwrap())
}

fn a_database_of_0_1_0_is_upgraded_in_place(database: Database) {
    let project = project_with_the_key();
    match &database {
        Database::Sqlite => {
            _ = fs::copy(old_file("toolvouch.db"), project.path("data/toolvouch.db")).unwrap()
        }
        Database::Postgres(postgres) => {
            postgres.execute(&fs::read_to_string(old_file("postgres.sql")).unwrap())
        }
    }
    // A backup before the upgrade must leave a database, and a file, that 0.1.0 can still open.
    project.run(&format!("backup before.db {}", database.flags())).exits(0, &[]);
    let after_the_backup = match &database {
        Database::Sqlite => fs::read(project.path("data/toolvouch.db")).unwrap(),
        Database::Postgres(postgres) => postgres.dump(),
    };
    for bytes in [after_the_backup, fs::read(project.path("before.db")).unwrap()] {
        let kept = String::from_utf8_lossy(&bytes);
        assert!(kept.contains("test_accounts") && !kept.contains("allowed_uses"));
    }
    assert_is_whole(project, database);
}

fn a_backup_of_0_1_0_restores_whole(database: Database) {
    let project =
        project_with_the_key().file("old.db", fs::read(old_file("toolvouch.db")).unwrap());
    project.run(&format!("restore old.db {}", database.flags())).exits(0, &[]);
    assert_is_whole(project, database);
}

fn assert_is_whole(project: Project, database: Database) {
    let registry = registry();
    // With no `--allow-net`, nothing is sent to the ports that the old connectors name.
    let mut server = Hosted::of(using(&registry, project), database, "--rotate-key");
    let old = old_answers();
    assert_includes(&server.get("/api/test-accounts"), &old["accounts"], "accounts");
    assert_eq!(server.get("/api/test-accounts/customer")["consent"], "given");

    let editor = server.as_role("editor");
    for draft in [false, true] {
        let run = editor
            .ok("POST /api/runs", json!({ "connectors": ["js"], "draft": draft, "wait": true }));
        assert_eq!(run["verdict"], "passed", "{run:#}");
    }
    for name in ["shop", "till"] {
        assert_eq!(
            column(&server.get(&format!("/api/connectors/{name}/uses"))["data"], "allowedBy"),
            ["the upgrade"]
        );
    }
    let mut taking = code("js", "return [...config.KEY]", "a");
    taking["secrets"] = json!({ "KEY": "${KEY}" });
    assert_eq!(
        column(&editor.ok("PUT /api/connectors/js", taking)["pendingUses"], "name"),
        ["KEY"]
    );

    let first = server.get("/api/connectors/js/versions/1");
    assert_eq!(first["redacted"], json!(["/fixtures/calls/0/args/note", "/description"]));
    assert!(!first.to_string().contains("planted"), "{first}");
    let mut with_the_password = code("other", "return 1", "1");
    with_the_password["description"] = old["password"].clone();
    editor.send("PUT /api/connectors/other", with_the_password).is_refused(422, "/description");

    let tools = server.get("/api/tools?q=crash")["data"].take();
    assert_eq!(items(&tools).len(), 1, "{tools:#}");
    let merged = &tools[0];
    assert_eq!(
        json!([
            merged["connector"],
            merged["executionHealth"],
            merged["package"]["isOfficial"],
            merged["package"]["category"]
        ]),
        json!(["crasher", "BROKEN", true, "testing"])
    );
    let history = server.all(&format!("tools/{}/history", text(&merged["id"])));
    let mut expected: Vec<_> = items(&old["duplicates"])
        .iter()
        .flat_map(|record| items(&record["history"]).iter().rev().cloned())
        .collect();
    expected.sort_by_key(|observed| text(&observed["at"]));
    assert_eq!(history, expected);
    for record in items(&old["duplicates"]) {
        assert_eq!(&server.get(&format!("/api/tools/{}", text(&record["id"]))), merged);
    }
    assert_eq!(server.all("incidents?open=true").len(), 1);

    // The upgrade happens once: a later start allows nothing.
    server.restart("");
    assert_says(
        &server.send("POST /api/connectors/js/call", json!({ "tool": "js" })).text,
        &["No admin has allowed"],
    );
}
