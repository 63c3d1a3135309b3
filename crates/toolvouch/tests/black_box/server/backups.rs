use std::fs;

use serde_json::json;

use super::hosted::{Database, Hosted, Node, code};

on_both_databases!(
    a_backup_from_before_two_rotations_restores_whole,
    a_start_without_the_right_key_writes_nothing
);

fn server_with_a_secret(database: Database) -> Hosted {
    let server = Hosted::new(database, "");
    let mut connector = code("js", "return `length ${config.KEY.length}`", "length 9");
    connector["secrets"] = json!({ "KEY": "nine-long" });
    server.ok("PUT /api/connectors/js", connector);
    server
}

fn a_backup_from_before_two_rotations_restores_whole(database: Database) {
    let mut server = server_with_a_secret(database);
    server.project.run(&format!("backup before.db {}", server.database.flags())).exits(0, &[]);
    server.restart("--rotate-key");
    server.restart("--rotate-key");
    server.restart("");

    server.project.run("restore before.db --data restored").exits(0, &[]);
    fs::copy(server.project.path("data/secret.key"), server.project.path("restored/secret.key"))
        .unwrap();
    let restored = Node::start(&server.project, "--data restored");
    assert_eq!(restored.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed");
}

fn a_start_without_the_right_key_writes_nothing(database: Database) {
    let mut server = server_with_a_secret(database);
    server.kill();
    let key_file = server.project.path("data/secret.key");
    let key = fs::read(&key_file).unwrap();
    let flags = server.database.flags();

    fs::remove_file(&key_file).unwrap();
    for command in ["serve --port 0", "serve --port 0 --rotate-key", "worker"] {
        server
            .project
            .run(&format!("{command} {flags}"))
            .exits(3, &["there is no key at", "secret.key"]);
        assert!(!key_file.exists(), "{command}");
    }
    fs::write(&key_file, "the-key-of-another-server\n").unwrap();
    server
        .project
        .run(&format!("serve --port 0 --rotate-key {flags}"))
        .exits(3, &["a different key"]);
    assert_eq!(server.project.read("data/secret.key"), "the-key-of-another-server\n");

    fs::write(&key_file, key).unwrap();
    server.node = server.another_node("");
    assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed");
}

#[test]
fn a_damaged_backup_is_refused_with_its_cause_and_nothing_is_written() {
    let server = server_with_a_secret(Database::Sqlite);
    server.project.run("backup whole.db --data data").exits(0, &[]);
    let whole = fs::read(server.project.path("whole.db")).unwrap();
    let mut overwritten = whole.clone();
    overwritten[8_192..40_960].fill(7);
    let cases = [
        (&whole[..whole.len() / 2], "it is truncated"),
        (&whole[..whole.len() - 1], "it is truncated"),
        (&whole[..0], "is not a valid backup"),
        (&overwritten[..], "cannot be restored"),
    ];
    for (bytes, cause) in cases {
        fs::write(server.project.path("damaged.db"), bytes).unwrap();
        server.project.run("restore damaged.db --data restored").exits(2, &["damaged.db", cause]);
        assert!(!server.project.path("restored").exists(), "{cause}");
    }

    fs::create_dir(server.project.path("cut")).unwrap();
    fs::write(server.project.path("cut/toolvouch.db"), &whole[..whole.len() / 2]).unwrap();
    server.project.run("serve --port 0 --data cut").exits(3, &["malformed", "Restore a backup"]);
}
