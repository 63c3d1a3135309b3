//! Scenarios on a server: pushed, scheduled, chosen, and cut off.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_testkit::{Server, program, wait_until};

use super::hosted::{Database, Hosted, text};
use crate::harness::{Project, assert_says, column};
use crate::scenarios::{CREATE, DELETE, NOTES, STDIO, notes, scenario, suite};

const OPEN: &str = "--allow-net 127.0.0.1";

on_both_databases!(a_worker_that_is_killed_leaves_a_run_that_says_what_may_be_left);

fn notes_server(project: &Project) -> Server {
    Server::on_a_free_port(|port| {
        let mut command = program("node");
        command.args(["notes.mjs", port]).current_dir(project.path(""));
        command
    })
}

fn checks(run: &Value) -> &Value {
    &run["connectors"][0]["steps"][5]["checks"]
}

#[test]
fn scenarios_are_pushed_and_pulled_with_their_files() {
    let project = Project::new().file("notes.mjs", NOTES);
    let notes = notes_server(&project);
    let settings = format!(
        "url: '{{{{base}}}}/mcp'\nvars: {{ base: '{}' }}\nheaders: {{ Authorization: Bearer ada-token-1234 }}
identities: {{ bob: {{ headers: {{ Authorization: Bearer bob-token-5678 }} }}, guest: {{ auth: {{ type: bearer, token: guest-token-9012 }} }} }}",
        notes.url("")
    );
    let steps = [
        CREATE,
        "{ as: bob, tool: get_note, args: { id: '{{id}}' }, expect_error: true }",
        "{ as: guest, tool: get_count, expect_status: 403 }",
        "{ tool: get_note, args: { id: '{{id}}' }, golden: true, test_file: t.js }",
    ];
    let table = "connectors: { notes: { fixtures: { calls: [{ tool: echo, tags: table, args: { amount: '{{amount}}' }, each: rows.csv, select: $.amount, expect: { at_least: 1 } }] } } }";
    let project = project
        .file(
            "toolvouch.yaml",
            format!("include: more/*.yaml\n{}", suite(&settings, &scenario(&steps, &[DELETE]))),
        )
        .file("t.js", "test('t', () => expect(res.body.id).to.equal(vars.id))")
        .file("more/table.yaml", table)
        .file("more/rows.csv", "\u{feff}amount;x\r\n1,5;a\r\n2;b\r\n");
    project.check("--update-golden").passes();
    let server = Hosted::of(project, Database::Sqlite, OPEN);
    server.cli("push").exits(0, &["created    notes", "notes.guest (test account)"]);
    server
        .cli("check toolvouch.yaml")
        .exits(0, &["2 of 2 fixtures passed; 1 of 1 scenario passed"]);
    server.cli("check --tag table").exits(0, &["2 of 2 fixtures passed; 1 check filtered out"]);
    server.cli("check --skip-tag tabel").exits(2, &["Did you mean `table`?"]);
    assert!(
        ["bob-token", "guest-token"].iter().all(|token| !server.everything_kept().contains(token))
    );

    let run = server.ok("POST /api/runs", json!({ "scenario": "a note", "wait": true }));
    assert_eq!(column(checks(&run), "scenario"), ["a note"; 5]);
    assert_eq!(run["selection"], json!({ "scenario": "a note" }));
    assert_eq!(
        server.ok("POST /api/runs", json!({ "scenario": "a not", "wait": true }))["verdict"],
        "nothing_checked"
    );

    std::fs::create_dir(server.project.path("pulled")).unwrap();
    server.cli("pull pulled/toolvouch.yaml").exits(0, &[]);
    server.cli("push pulled").exits(0, &["unchanged  notes"]);
    let pulled = server.project.read("pulled/toolvouch.yaml");
    let variable_after = |key: &str| {
        pulled
            .split(key)
            .nth(1)
            .unwrap()
            .split("${")
            .nth(1)
            .unwrap()
            .split('}')
            .next()
            .unwrap()
            .to_owned()
    };
    let tokens = [
        ("notes.guest:", "guest-token-9012"),
        ("connectors:", "ada-token-1234"),
        ("bob:", "bob-token-5678"),
    ];
    let flags: String = tokens
        .iter()
        .map(|(key, token)| format!(" --env {}={token}", variable_after(key)))
        .collect();
    server.project.check(&format!("pulled{flags}")).passes();

    std::fs::write(server.project.path("golden/notes/a-note/get_note.json"), "{}").unwrap();
    server.cli("check toolvouch.yaml").exits(2, &["differs"]);
    server.cli("push").exits(0, &["changed"]);
    server.cli("check").exits(1, &["differs from golden/notes/a-note/get_note.json"]);
}

#[test]
fn a_scheduled_run_cleans_up_after_its_failure() {
    let fixtures = scenario(&[CREATE, "{ tool: get_note, args: { id: 99 } }"], &[DELETE]);
    let project = notes(&format!("{STDIO}\nmonitor: {{ schedule: every 1s }}"), &fixtures);
    let server = Hosted::of(project, Database::Sqlite, "--suite toolvouch.yaml");
    let finished = || server.all("runs").into_iter().find(|run| run["status"] == "finished");
    wait_until("a scheduled run has ended", || finished().is_some());
    let run = server.get(&format!("/api/runs/{}", text(&finished().unwrap()["id"])));
    assert_eq!(column(checks(&run), "status"), ["passed", "failed", "passed"]);
    // Undoing a check says nothing about a tool's health.
    let tools = server.all("tools");
    let deleting = tools.iter().find(|tool| tool["exportName"] == "delete_note").unwrap();
    assert_ne!(deleting["executionHealth"], "HEALTHY");
}

/// A server whose run of `notes` has created a note and now waits, with the path of that run.
fn waiting_run(database: Database) -> (Hosted, String) {
    let project = notes(STDIO, &scenario(&[CREATE, "{ tool: hang, timeout: 60s }"], &[DELETE]));
    let server = Hosted::of(project, database, "--suite toolvouch.yaml");
    let path = format!("/api/runs/{}", text(&server.ok("POST /api/runs", json!({}))["id"]));
    wait_until("the run waits", || server.project.called().len() == 2);
    (server, path)
}

fn ended(server: &Hosted, path: &str) -> String {
    wait_until("the run has ended", || server.get(path)["status"] == "finished");
    let run = server.get(path);
    assert_eq!(run["verdict"], "could_not_run");
    text(&run["connectors"][0]["steps"][0]["message"])
}

fn a_worker_that_is_killed_leaves_a_run_that_says_what_may_be_left(database: Database) {
    let (mut server, path) = waiting_run(database);
    // The lease is renewed in the transaction that stores the events, a few seconds apart at most.
    std::thread::sleep(std::time::Duration::from_secs(1));
    server.restart("--suite toolvouch.yaml");
    assert_says(
        &ended(&server, &path),
        &["may be left behind", r#"tool delete_note {"id":1} (scenario "a note")"#],
    );
}

#[test]
fn a_worker_that_is_asked_to_stop_cleans_up_first() {
    let (mut server, path) = waiting_run(Database::Sqlite);
    kill_process(Pid::from_child(&server.node.process), Signal::TERM).unwrap();
    assert!(server.node.process.wait().unwrap().success());
    assert_eq!(server.project.called(), ["create_note", "hang", "delete_note"]);
    assert_eq!(server.project.stored_notes(), [""; 0]);
    server.node = server.another_node("--suite toolvouch.yaml");
    assert_eq!(ended(&server, &path), "The server stopped before this run finished");
}

#[test]
fn only_an_operator_on_a_server_that_allows_commands_may_start_or_run_one() {
    let count = json!({ "tool": "get_count" });
    let url = "http://127.0.0.1:{{port}}/mcp";
    let starting = json!({ "url": url, "start": "node notes.mjs {{port}}", "headers": { "Authorization": "Bearer ada-token-1234" }, "fixtures": { "calls": [count] } });
    let running = json!({ "scenarios": [{ "name": "a", "steps": [count], "cleanup": [{ "run": "touch ran" }] }] });
    let closed = Hosted::new(Database::Sqlite, OPEN);
    closed.send("PUT /api/connectors/a", starting.clone()).is_refused(403, "`start`");
    closed
        .send("PUT /api/connectors/a", json!({ "url": url, "fixtures": running }))
        .is_refused(403, "`run`");

    let mut server =
        Hosted::of(Project::new().file("notes.mjs", NOTES), Database::Sqlite, "--allow-commands");
    server
        .as_role("admin")
        .send("PUT /api/connectors/a", starting.clone())
        .is_refused(403, "`start`");
    server.ok("PUT /api/connectors/a", starting);
    server
        .as_role("editor")
        .send("PUT /api/connectors/a/fixtures", running.clone())
        .is_refused(403, "`run`");
    server.ok("PUT /api/connectors/a/fixtures", running);
    assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed");
    std::fs::remove_file(server.project.path("ran")).unwrap();

    server.restart("");
    assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "could_not_run");
    assert!(!server.project.path("ran").exists());
}

#[test]
fn a_saved_connector_reads_no_file_of_the_servers() {
    let project =
        Project::new().file("rows.csv", "amount\n1\n").file("golden/a/a.json", "\"kept\"");
    let server = Hosted::of(project, Database::Sqlite, "");
    let with = |step: Value| json!({ "code": "const execute = () => 'other'", "fixtures": { "scenarios": [{ "name": "s", "steps": [step] }] } });
    server
        .send(
            "PUT /api/connectors/a",
            with(json!({ "tool": "a", "args": { "n": "{{amount}}" }, "each": "rows.csv" })),
        )
        .is_refused(422, "only a suite file");
    server
        .send("PUT /api/connectors/a", with(json!({ "tool": "a", "test_file": "rows.csv" })))
        .is_refused(422, "`test_file`");
    server.ok("PUT /api/connectors/a", json!({ "code": "const execute = () => 'other'", "fixtures": { "calls": [{ "tool": "a", "golden": true }] } }));
    let run = server.ok("POST /api/runs", json!({ "wait": true }));
    assert!(run["verdict"] == "could_not_run" && !run.to_string().contains("kept"), "{run:#}");
}

#[test]
fn an_editor_cannot_send_a_secret_elsewhere_through_a_var_or_an_identity() {
    let server = Hosted::new(Database::Sqlite, OPEN);
    let notes = Server::faulty("");
    server.ok("PUT /api/secrets/KEY", json!({ "value": "right-token" }));
    let mut definition = json!({ "url": "{{base}}/mcp", "vars": { "base": notes.url("") }, "headers": { "Authorization": "Bearer ${KEY}" }, "fixtures": { "calls": [{ "tool": "list_orders" }] } });
    server.ok("PUT /api/connectors/a", definition.clone());
    let editor = server.as_role("editor");
    let waits = |definition: &Value| {
        let saved = editor.ok("PUT /api/connectors/a", definition.clone());
        let verdict = editor.ok("POST /api/runs", json!({ "wait": true }))["verdict"].clone();
        !items(&saved["pendingUses"]).is_empty() && verdict == "could_not_run"
    };
    assert!(!waits(&definition));
    let mut with_identity = definition.clone();
    with_identity["identities"] =
        json!({ "other": { "headers": { "X-Forward-To": "elsewhere" } } });
    assert!(waits(&with_identity));
    definition["vars"]["base"] = notes.url("/elsewhere").into();
    assert!(waits(&definition));
}
