//! Ways that real servers have broken, each with its right result.

use serde_json::json;
use toolvouch_testkit::Server;

use crate::harness::{Project, SHIPPED, assert_says, check_stdio, column, on_each_transport};

#[test]
fn a_banner_on_stdout_fails_and_the_run_goes_on() {
    for (switch, line) in
        [("banner", "Shop server v1.0 is ready!"), ("banner-without-newline", "Loading...")]
    {
        let checked = check_stdio(switch, &[SHIPPED]);
        checked
            .fails_at("tools_list", &[line, "log to stderr"])
            .finds(&["error stdout-noise tools_list"]);
        assert_eq!(checked.fixture_statuses(), ["passed"]);
    }
}

#[test]
fn logging_to_stdout_during_a_call_fails_the_step_that_saw_it() {
    check_stdio("logs-to-stdout", &[SHIPPED]).fails_at("fixture_call", &["DEBUG handling a call"]);
    check_stdio("logs-to-stdout", &[]).fails_at("smoke_call", &["DEBUG handling a call"]);
}

#[test]
fn an_allowed_finding_is_a_warning() {
    let project = Project::with_shop(
        "command: faulty-mcp banner, allow_findings: [stdout-noise]",
        &[SHIPPED],
    );
    project.check("").is("passed", 0).finds(&["warning stdout-noise tools_list"]);
}

#[test]
fn a_crash_at_start_fails_reachable_with_its_code_and_stderr() {
    let checked = check_stdio("crashes-at-start", &[SHIPPED]);
    checked
        .fails_at(
            "reachable",
            &["exited with code 3", "ModuleNotFoundError: No module named 'teapot'"],
        )
        .finds(&[]);
    assert_eq!(
        column(&checked.connector()["steps"], "status"),
        ["passed", "failed", "not_run", "not_run", "not_run", "not_run"]
    );
    assert_eq!(
        checked.step("reachable")["stderr"].as_str().unwrap().matches("Traceback").count(),
        1
    );
}

#[test]
fn a_server_that_never_writes_fails_reachable() {
    Project::with_shop("command: faulty-mcp mute, connect_timeout: 2s", &[SHIPPED])
        .check("")
        .fails_at("reachable", &["alive", "no bytes in 2 s"]);
}

#[test]
fn garbage_fails_reachable_and_is_quoted() {
    let checked =
        Project::with_shop("command: faulty-mcp garbage, connect_timeout: 2s", &[SHIPPED])
            .check("");
    checked.fails_at("reachable", &["but no answer"]).finds(&["error stdout-noise reachable"]);
    assert_says(checked.connector()["findings"][0]["message"].as_str().unwrap(), &["nonsense"]);
    check_stdio("flood", &[SHIPPED]).fails_at("reachable", &["too many lines"]);
}

#[test]
fn exiting_on_discover_costs_a_restart_and_a_warning() {
    check_stdio("exits-on-discover", &[SHIPPED])
        .is("passed", 0)
        .finds(&["warning exits-on-discover tools_list"]);
}

#[test]
fn a_rejected_handshake_fails_tools_list() {
    check_stdio("rejects-initialize", &[SHIPPED])
        .fails_at("tools_list", &["-32603", "the database is locked"]);
}

#[test]
fn a_list_that_repeats_its_cursor_fails_tools_list() {
    let checked = check_stdio("repeats-cursor", &[SHIPPED]);
    checked.fails_at("tools_list", &["same cursor"]).finds(&[]);
    assert_eq!(checked.fixture_statuses(), ["passed"]);
}

#[test]
fn a_result_is_held_against_its_output_schema() {
    let omitted = check_stdio("omits-structured-content", &[SHIPPED]);
    omitted
        .fails_at("fixture_call", &["`structuredContent` is missing"])
        .finds(&["error missing-structured-content fixture_call"]);
    let broken = check_stdio("breaks-output-schema", &[SHIPPED]);
    broken
        .fails_at("fixture_call", &["/order/status"])
        .finds(&["error output-schema-mismatch fixture_call"]);
    assert_eq!(broken.fixture_statuses(), ["failed"]);
    check_stdio("breaks-format", &[SHIPPED])
        .is("passed", 0)
        .finds(&["warning output-format-mismatch fixture_call"]);
}

#[test]
fn a_schema_that_cannot_be_used_is_never_a_pass() {
    // Each level refers to the next one twice, so checking it takes 2^40 steps.
    let level = |n: usize| {
        (
            format!("d{n}"),
            json!({ "anyOf": vec![json!({ "$ref": format!("#/$defs/d{}", n + 1) }); 2] }),
        )
    };
    let costly = serde_json::Value::from_iter(
        (0..40).map(level).chain([("d40".to_owned(), json!({ "type": "null" }))]),
    );
    let schemas = [
        json!({ "type": "object", "$ref": "http://127.0.0.1:1/other.json" }),
        json!({ "type": "object", "properties": { "a": { "type": "text" } } }),
        json!({ "type": "object", "$ref": "#/$defs/d0", "$defs": costly }),
    ];
    for schema in schemas {
        let tool =
            json!({ "name": "odd", "inputSchema": { "type": "object" }, "outputSchema": schema });
        let call =
            "{ tool: odd, args: { result: { content: [], structuredContent: { a: 1e999 } } } }";
        check_stdio(&format!("--tool '{tool}'"), &[call])
            .fails_at("fixture_call", &["`outputSchema`"]);
    }
}

#[test]
fn an_empty_list_passes_the_smoke_call_and_fails_its_fixture() {
    let checked =
        check_stdio("token-expired", &["{ tool: list_orders, expect: { min_items: 1 } }"]);
    checked.fails_at("fixture_call", &["`orders` has 0 items"]);
    assert_eq!(checked.step("smoke_call")["status"], "passed");
}

#[test]
fn a_huge_result_warns_with_bytes_and_tokens() {
    let checked = check_stdio("huge-text", &["{ tool: list_orders }"]);
    checked.is("passed", 0).finds(&["warning large-result fixture_call"]);
    assert_says(
        checked.connector()["findings"][0]["message"].as_str().unwrap(),
        &["480000 bytes", "120000 tokens"],
    );
    assert!(checked.fixture(0)["excerpt"].as_str().unwrap().len() < 1_100);
}

#[test]
fn three_calls_with_no_answer_stop_the_rest() {
    on_each_transport("hangs", |_, settings| {
        let call = "{ tool: list_orders, expect_error: true, timeout: 100ms }";
        let checked = Project::with_shop(settings, &[call; 5]).check("");
        checked.fails_at("smoke_call", &["No answer in 100 ms"]);
        assert_eq!(
            checked.fixture_statuses(),
            ["failed", "failed", "failed", "not_run", "not_run"]
        );
    });
}

#[test]
fn a_server_that_dies_in_a_call_has_not_refused_it() {
    let checked = check_stdio("", &[SHIPPED, "{ tool: crash, expect_error: true }", SHIPPED]);
    checked.fails_at("fixture_call", &["exited with code 7", "out of teapots"]);
    assert_eq!(checked.fixture_statuses(), ["passed", "failed", "not_run"]);
}

#[test]
fn messages_are_held_against_the_revision_that_is_spoken() {
    let audio = "{ tool: reply, args: { result: { content: [{ type: audio, data: AAAA, mimeType: audio/wav }] } } }";
    check_stdio("--revision 2025-03-26", &[audio]).passes();
    check_stdio("--revision 2024-11-05", &[audio])
        .fails_at("fixture_call", &["/content/0", "was added in 2025-03-26"]);
    check_stdio("--revision 2025-03-26 batches", &[SHIPPED]).passes();
    check_stdio("--revision 2025-06-18 batches", &[SHIPPED]).fails_at("fixture_call", &["batch"]);
    check_stdio("--revision 2026-07-28 omits-result-type", &[SHIPPED])
        .fails_at("fixture_call", &["/resultType is missing"]);

    let results = [
        ("{ content: hello }", "/content must be a list"),
        ("{}", "/content is missing"),
        ("7", "it must be an object"),
        ("{ content: [{ type: text }] }", "/content/0/text is missing"),
        ("{ content: [{ type: video }] }", "no revision defines"),
        ("{ content: [], isError: 'true' }", "/isError must be a boolean"),
        (
            "{ content: [{ type: image, mimeType: image/png, data: 'data:image/png;base64,AA' }] }",
            "must be base64",
        ),
    ];
    for (result, breach) in results {
        check_stdio("", &[&format!("{{ tool: reply, args: {{ result: {result} }} }}")])
            .fails_at("fixture_call", &[breach]);
    }
    check_stdio("", &["{ tool: reply, args: { result: { content: [], newField: 1 } } }"]).passes();
}

#[test]
fn an_answer_with_another_id_is_no_answer() {
    let checked = check_stdio("wrong-id", &["{ tool: list_orders, timeout: 2s }"]);
    checked.fails_at("smoke_call", &["No answer"]).finds(&["error invalid-message fixture_call"]);
}

#[test]
fn definitions_are_reviewed() {
    let with_tool = |tool: serde_json::Value| check_stdio(&format!("--tool '{tool}'"), &[SHIPPED]);
    with_tool(json!({ "name": "odd" })).fails_at("tools_list", &["/inputSchema is missing"]);
    with_tool(json!({ "name": "echo", "inputSchema": { "type": "object" } }))
        .is("passed", 0)
        .finds(&["warning duplicate-name tools_list"]);
    let array = with_tool(
        json!({ "name": "odd", "inputSchema": { "type": "object", "properties": { "ids": { "type": "array" } } } }),
    );
    array.is("passed", 0).finds(&["warning array-without-items tools_list"]);
    assert_says(
        array.connector()["findings"][0]["message"].as_str().unwrap(),
        &["/inputSchema/properties/ids"],
    );
    check_stdio("no-templates", &[SHIPPED])
        .is("passed", 0)
        .finds(&["warning no-resource-templates tools_list"]);
}

#[test]
fn what_is_no_mcp_endpoint_fails_reachable() {
    let check = |url: String| Project::with_shop(&format!("url: '{url}'"), &[SHIPPED]).check("");
    let stopped = Server::faulty("").url("/mcp");
    check(stopped).fails_at("reachable", &["Could not connect", "Start the server"]);
    let sound = Server::faulty("");
    let page = Server::faulty("web-page");
    check(sound.url("/wrong")).fails_at("reachable", &["404", "Check the path"]);
    check(page.url("/mcp")).fails_at("reachable", &["text/html", "Sign in"]);
    check(sound.url("/mcp").replace("http:", "https:")).fails_at("reachable", &["TLS handshake"]);
}
