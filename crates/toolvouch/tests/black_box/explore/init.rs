use serde_json::json;

use super::{REAL_SERVERS, with_data};
use crate::harness::{Project, SHIPPED, assert_says, column, tool};

fn passes_three_times_and_notices_corruption(command: &str, least: usize) {
    let project = with_data();
    let written = project.report("init", &format!("-- {command}"));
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
        &["API_KEY: \"${API_KEY}\"", "expect: { contains: \"All is well\" }"],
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
        &[
            "# delete_orders: It is not marked `readOnlyHint`",
            "# get_order_status: The tool returned an error: No such order",
        ],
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
    project.report("init", "t.js").is("reachable_only", 0);
    project.check("").is("reachable_only", 0);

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
