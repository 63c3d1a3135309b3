use serde_json::json;
use toolvouch_testkit::{Server, program, root};

use super::{REAL_SERVERS, with_data};
use crate::harness::{Project, SHIPPED, assert_says, column, tool};
use crate::scripted;

fn passes_three_times_and_notices_corruption(command: &str, least: usize) {
    let project = with_data();
    // Its lists are of an empty database, so only a query has values that must stay.
    let allowed = if command.contains("motherduck") { "--tool execute_query" } else { "" };
    let written = project.report("init", &format!("{allowed} -- {command}"));
    let fixtures = written.is("passed", 0).connector()["fixtures"].as_array().unwrap();
    assert!(fixtures.len() >= least, "{}", project.read("toolvouch.yaml"));
    for _ in 0..3 {
        assert_eq!(project.check("").is("passed", 0).fixture_statuses().len(), fixtures.len());
    }
    let suite = project.read("toolvouch.yaml").replace("command: [", "command: [corrupt-answers, ");
    let corrupted = project.file("toolvouch.yaml", suite).check("");
    corrupted.is("failed", 1);
    for (fixture, status) in fixtures.iter().zip(corrupted.fixture_statuses()) {
        let has_words =
            fixture["expect"]["contains"].is_string() || fixture["expect"]["contains"].is_array();
        assert!(status == "failed" || !has_words, "{fixture}");
    }
}

#[test]
fn server_everything() {
    passes_three_times_and_notices_corruption(REAL_SERVERS[0], 15);
}

#[test]
fn server_filesystem() {
    passes_three_times_and_notices_corruption(REAL_SERVERS[1], 4);
}

#[test]
fn server_time() {
    passes_three_times_and_notices_corruption(REAL_SERVERS[2], 2);
}

#[test]
fn server_motherduck() {
    passes_three_times_and_notices_corruption(REAL_SERVERS[3], 2);
}

#[test]
fn expects_nothing_that_passes_with_time_and_writes_no_secret() {
    let body = "return { at: new Date().toISOString(), day: 'Monday', id: crypto.randomUUID(), file: '/home/ada/a.txt', \
        owner: 'ada@example.com', key: config.API_KEY, city: params.city, state: 'All is well' }";
    let project = Project::new().file("t.js", tool(body));
    project.run("init t.js --env API_KEY=tea-4f9c2b7e").exits(0, &["set `API_KEY` first"]);
    assert_says(
        &project.read("toolvouch.yaml"),
        &["API_KEY: \"${API_KEY}\"", "subset: { state: \"All is well\" }"],
    );
    project.env("API_KEY", "another-key").check("").passes();
}

#[test]
fn a_commented_fixture_can_be_taken_up_and_no_file_is_overwritten() {
    let project = Project::new();
    project
        .run("init -- faulty-mcp")
        .exits(0, &["Wrote toolvouch.yaml", "Left out", "`delete_orders`"]);
    let suite = project.read("toolvouch.yaml");
    assert_says(
        &suite,
        &["# delete_orders: It is not marked `readOnlyHint`", "order_number: \"{{order_id}}\""],
    );
    project.run("init -- faulty-mcp").exits(2, &["does not overwrite files"]);
    assert_eq!(project.read("toolvouch.yaml"), suite);

    let project = project.file(
        "toolvouch.yaml",
        suite.replace("# - { tool: delete_orders", "- { tool: delete_orders"),
    );
    assert!(
        column(&project.check("").passes().step("fixture_call")["checks"], "target")
            .contains(&"delete_orders")
    );
}

#[test]
fn with_nothing_safe_it_is_not_green_and_with_no_server_it_writes_nothing() {
    let project = super::offering(
        json!([{ "name": "wipe\n- { tool: wipe }", "inputSchema": { "type": "object" } }]),
    );
    project.report("init", "-- faulty-mcp --tools tools.json").is("passed", 0);
    assert!(!column(&project.check("").step("fixture_call")["checks"], "kind").contains(&"tool"));

    let project = Project::new().file("t.js", tool("throw new Error('API_KEY is required')"));
    project.run("init t.js").exits(4, &["has no fixture"]);
    assert_says(&project.read("toolvouch.yaml"), &["API_KEY is required"]);

    let project = Project::new();
    project.run("init -- faulty-mcp crashes-at-start").exits(1, &["was not written"]);
    assert!(!project.path("toolvouch.yaml").exists());
}

#[test]
fn names_a_server_by_its_project_makes_the_folder_and_refuses_a_secret_before_any_call() {
    let project = Project::new().file("tea/dist/index.sh", "touch started; exec faulty-mcp");
    project
        .run("init -- env sh tea/dist/index.sh --token hunter2hunter2")
        .exits(2, &["contain a secret"]);
    assert!(!project.path("started").exists());
    project
        .run("init --out new/suite.yaml -- sh tea/dist/index.sh")
        .exits(0, &["Wrote new/suite.yaml"]);
    assert_eq!(project.check("new/suite.yaml").is("passed", 0).connector()["name"], "tea");
}

#[test]
fn takes_the_settings_and_the_arguments_of_a_suite() {
    let project = Project::with_shop("command: faulty-mcp, retries: 2", &[SHIPPED]);
    project.run("init --out more.yaml").exits(0, &[]);
    assert_says(&project.read("more.yaml"), &["retries: 2", "order_number: AB-77", "shipped"]);
    project.check("more.yaml").passes();
}

#[test]
fn check_reports_coverage_and_enforces_a_share() {
    let project = Project::with_shop(
        "command: faulty-mcp",
        &[SHIPPED, "{ resource: 'shop://orders/AB-77' }"],
    );
    let coverage = project.check("--min-coverage 10").passes().connector()["coverage"].clone();
    assert_eq!((&coverage["covered"], &coverage["total"]), (&json!(2), &json!(19)));
    assert_eq!(coverage["uncovered"][0], json!({ "kind": "tool", "name": "delete_orders" }));
    project
        .run("check")
        .exits(0, &["Fixtures cover 2 of 19 capabilities (10%). No fixture calls `delete_orders`"]);
    project.check("--min-coverage 11").fails_at("fixture_call", &["`--min-coverage` is 11%"]);
    Project::new().check("--min-coverage 1 -- faulty-mcp").fails_at("fixture_call", &["0 of 19"]);
    project.run("check --min-coverage 0.8").exits(2, &[]);
}

/// A copy of the example, beside the packages that it imports.
fn invoice_example() -> Project {
    let copy = Project::new();
    for file in std::fs::read_dir(root().join("examples/invoices")).unwrap().flatten() {
        if file.path().extension().is_some_and(|extension| extension == "mjs") {
            std::fs::copy(file.path(), copy.path("").join(file.file_name())).unwrap();
        }
    }
    std::os::unix::fs::symlink(root().join(".tools/node/node_modules"), copy.path("node_modules"))
        .unwrap();
    copy
}

#[test]
fn the_suite_for_the_invoice_server_catches_its_bugs() {
    let example = invoice_example();
    let invoices = |bug: &str| {
        Server::on_a_free_port(|port| {
            let mut node = program("node");
            node.arg(example.path("server.mjs")).args(["--port", port, "--bug", bug]);
            node
        })
    };
    let sound = invoices("none");
    let project = Project::new().env("TOKEN", "acme-example-token");
    let target =
        format!("{} --header 'Authorization: Bearer acme-example-token'", sound.url("/mcp"));
    project.report("init", &format!("--allow-writes {target}")).is("passed", 0);
    let suite = project.read("toolvouch.yaml").replace("30s", "3s");
    project.check("").passes();

    let mut project = project;
    for (bug, label) in [
        ("wrong-total", "create_invoice"),
        ("crash", "get_invoice refuses an unknown id"),
        ("skipped-row", "list_invoices skips no item between pages"),
        ("endless-job", "get_job"),
        ("no-delete", "get_invoice refuses the deleted invoice"),
    ] {
        let server = invoices(bug);
        project =
            project.file("toolvouch.yaml", suite.replace(&sound.url("/mcp"), &server.url("/mcp")));
        let checked = project.check("");
        let checks = checked.is("failed", 1).step("fixture_call")["checks"].as_array().unwrap();
        let first = checks.iter().find(|check| check["status"] == "failed").unwrap();
        assert_eq!(first["label"], label, "{bug}\n{suite}");
    }
}

#[test]
fn expects_what_a_tool_worked_out_and_not_its_arguments() {
    let project = Project::new();
    let written = project.report("init", &format!("-- {}", REAL_SERVERS[2]));
    let fixtures = written.is("passed", 0).connector()["fixtures"].as_array().unwrap();
    let expected =
        fixtures.iter().find(|one| one["tool"] == "convert_time").unwrap()["expect"].to_string();
    assert_says(&expected, &["T06:00:00+03:00", "-6.0h"]);
    assert!(!expected.contains("Tokyo") && !expected.contains("Nairobi"), "{expected}");
}

#[test]
fn ordinary_use_does_not_break_the_suite() {
    let server = Server::faulty("--notes");
    let project = Project::new();
    project.report("init", &server.url("/mcp")).is("passed", 0);
    project.run(&format!("call {} create_note title=Milk", server.url("/mcp"))).exits(0, &[]);
    project
        .run(&format!("call {} delete_note note_id=note-4817", server.url("/mcp")))
        .exits(0, &["Deleted"]);
    project.check("").passes();
    assert_says(
        &project.read("toolvouch.yaml"),
        &["note_id: \"$.notes[0].id\"", "note_id: \"{{note_id}}\""],
    );

    let project = Project::new().file("a.txt", "tea");
    let git = |words: &str| {
        let mut git = program("git");
        git.args(["-c", "user.name=Ada", "-c", "user.email=ada@example.com"])
            .args(words.split(' '));
        assert!(git.current_dir(project.path("")).output().unwrap().status.success());
    };
    ["init", "add .", "commit -m First"].into_iter().for_each(git);
    let written = project.report("init", "-- mcp-server-git --repository .");
    assert_eq!(written.is("passed", 0).connector()["fixtures"].as_array().unwrap().len(), 7);
    project.check("").passes();
    ["add .", "commit -m Second"].into_iter().for_each(git);
    project.check("").passes();
}

#[test]
fn a_suite_that_its_own_file_breaks_is_no_success() {
    let answer = |words: &str| json!([scripted::tool("judge", &["topic"], scripted::text(words))]);
    let mut tools = answer("All is clean");
    tools[0]["inputSchema"]["required"] = json!(["topic"]);
    let project = super::offering(tools.clone())
        .file("later.json", tools.to_string().replace("All is clean", "One file is new"))
        .file("start.sh", "test -e toolvouch.yaml && cp later.json tools.json; exec faulty-mcp --tools tools.json");
    project.run("init -- sh start.sh").exits(1, &["but it does not pass", "All is clean"]);
}
