use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_testkit::Server;

use super::stage::{calls_of, project, server, tool};
use crate::harness::{Checked, Project, SHIPPED, assert_says, column};
use crate::scripted::{self, with};

const HOSTS: [&str; 7] =
    ["chatgpt", "claude", "claude-code", "codex", "cursor", "gemini-cli", "vscode"];

/// Each host as `name status findings`.
fn table(checked: &Checked) -> Vec<String> {
    let row = |host: &Value| {
        let words = [&host["host"], &host["status"]].into_iter().chain(items(&host["findings"]));
        words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    items(&checked.connector()["hosts"]).iter().map(row).collect()
}

fn over_stdio(tools: &[Value], host: &str) -> Checked {
    scripted::project(tools, &[]).report("lint", &format!("--host {host}"))
}

#[test]
fn each_rule_has_a_source_and_a_date_and_a_report_can_only_warn() {
    let project = Project::new();
    let all: Value = project.run("hosts --json").exits(0, &[]).stdout.parse().unwrap();
    let mut names = column(&all, "name");
    names.sort_unstable();
    assert_eq!(names, HOSTS);
    for profile in items(&all) {
        for rule in items(&profile["rules"]) {
            assert!(rule["source"].as_str().unwrap().starts_with("https://"), "{rule}");
            assert!(rule["asOf"].as_str().unwrap().starts_with("20"), "{rule}");
            assert!(rule["basis"] != "report" || rule["effect"] == "degraded", "{rule}");
        }
        let copy = Project::new().file("copy.json", profile.to_string());
        assert_eq!(copy.run("hosts copy.json --json").stdout.parse::<Value>().unwrap(), *profile);
    }
    project.run("hosts codex").exits(0, &["Codex", "tuple-items", "read 20"]);
    project.run("hosts vs-code").exits(2, &["Did you mean `vscode`?"]);
}

#[test]
fn a_sound_server_is_compatible_and_its_fixtures_are_called_once() {
    let shop = server(json!([tool("find")]), |_| None);
    let project = project(&shop, &["{ tool: find, expect: { contains: find } }"]);
    let checked = project.check("--host all --html r.html --markdown r.md");
    let mut rows = table(checked.passes());
    rows.sort();
    assert_eq!(rows, HOSTS.map(|host| format!("{host} compatible")));
    assert_eq!(calls_of(&shop, "find"), 1);
    for file in ["r.html", "r.md"] {
        assert_says(&project.read(file), &["gemini-cli", "compatible", "No real host was run"]);
    }
}

#[test]
fn each_rule_about_definitions_has_two_sides() {
    let named = |length| tool(&"a".repeat(length));
    let described = |length| with(tool("find"), "description", "a".repeat(length).into());
    let taking = |schema| {
        with(
            tool("find"),
            "inputSchema",
            json!({ "type": "object", "properties": { "id": schema } }),
        )
    };
    let list = |of| taking(json!({ "type": "array", "items": of }));
    let cases = [
        ("gemini-cli", "degraded tool-name", named(55), named(54)),
        ("gemini-cli", "incompatible boolean-schema", taking(json!(true)), list(json!(true))),
        ("claude-code", "degraded long-description", described(4097), described(4096)),
        ("codex", "degraded tuple-items", list(json!([{}])), list(json!({}))),
        ("codex", "degraded dropped-keywords", taking(json!({ "minimum": 1 })), taking(json!({}))),
        ("vscode", "degraded tool-name", tool("a.b"), tool("a-b")),
    ];
    for (host, outcome, wrong, right) in cases {
        let checked = over_stdio(&[wrong], host);
        assert_eq!(table(&checked), [format!("{host} {outcome}")]);
        let finding = items(&checked.connector()["findings"]).last().unwrap();
        assert_eq!(finding["hosts"], json!([host]));
        assert!(finding["source"].is_string() && finding["asOf"].is_string(), "{finding}");
        assert_eq!(table(&over_stdio(&[right], host)), [format!("{host} compatible")]);
    }
}

#[test]
fn an_answer_is_held_against_each_hosts_limit() {
    let shop = server(json!([tool("find")]), |_| None);
    for (size, outcome) in [(40_000, "compatible"), (40_001, "degraded large-result")] {
        let call = format!("{{ tool: find, args: {{ say: {} }} }}", "a".repeat(size));
        let settings = format!("url: '{}', hosts: [claude, gemini-cli]", shop.url("/mcp"));
        let checked = Project::with_shop(&settings, &[&call]).check("");
        let expected = ["claude compatible".to_owned(), format!("gemini-cli {outcome}")];
        assert_eq!(table(checked.is("passed", 0)), expected);
    }
}

#[test]
fn a_host_that_cannot_connect_is_incompatible() {
    let stdio = Project::with_shop("command: faulty-mcp", &[SHIPPED]).check("--host chatgpt");
    assert_eq!(
        table(stdio.fails_at("hosts", &["`stdio`"])),
        ["chatgpt incompatible host-transport"]
    );
    let old = Server::faulty("");
    let sse = Project::with_shop(&format!("url: '{}'", old.url("/sse")), &[SHIPPED]);
    assert_says(&table(&sse.check("--host codex"))[0], &["codex incompatible host-transport"]);

    let choosy = server(json!([tool("find")]), |message| {
        (message["params"]["protocolVersion"] == "2025-06-18")
            .then(|| json!({ "code": -32602, "message": "Too old" }))
    });
    let checked = project(&choosy, &["{ tool: find }"]).check("--host codex,gemini-cli");
    let expected = ["codex incompatible host-connection", "gemini-cli compatible"];
    assert_eq!(table(checked.fails_at("hosts", &["Too old", "Codex"])), expected);
}

#[test]
fn the_sign_in_matters_only_where_credentials_are_needed() {
    let lint = |switches: &str, flags: &str| {
        let server = Server::faulty(switches);
        let line = format!("{} --host claude {flags}", server.url("/mcp"));
        table(&Project::new().report("lint", &line)).concat()
    };
    // Its metadata is wrong, and only a call can show whether a host ever reads that.
    assert_eq!(lint("", ""), "claude not_checked");
    let open = Server::faulty("");
    let called = Project::with_shop(&format!("url: '{}'", open.url("/mcp")), &[SHIPPED]);
    assert_eq!(table(&called.check("--host claude")), ["claude compatible"]);
    let protected = lint("--token open-sesame", "-H 'Authorization: Bearer open-sesame'");
    assert_says(&protected, &["claude incompatible", "metadata-mismatch"]);
}

#[test]
fn a_protocol_error_in_one_hosts_revision_makes_that_host_incompatible() {
    let mut revision = Value::Null;
    let shop = server(json!([tool("find")]), move |message| {
        if message["method"] == "initialize" {
            revision = message["params"]["protocolVersion"].clone();
        }
        (message["method"] == "tools/list" && revision == "2025-06-18")
            .then(|| json!({ "tools": [with(tool("find"), "inputSchema", "none".into())] }))
    });
    let checked = project(&shop, &["{ tool: find }"]).check("--host codex,gemini-cli");
    let rows = table(checked.fails_at("hosts", &["revision 2025-06-18"]));
    assert_says(&rows[0], &["codex incompatible invalid-"]);
    assert_eq!(rows[1], "gemini-cli compatible");
}

#[test]
fn lint_holds_the_suites_answers_to_input_against_a_hosts_capabilities() {
    let call = "{ tool: find, respond: [{ action: decline }] }";
    let project = scripted::project(&[tool("find")], &[call]);
    assert_says(&table(&project.report("lint", "--host gemini-cli"))[0], &["host-capability"]);
}

#[test]
fn what_could_not_be_tried_is_not_checked() {
    let mut sessions = 0;
    let single = server(json!([tool("find")]), move |message| {
        sessions += usize::from(message["method"] == "initialize");
        (sessions > 1).then(|| json!({ "code": -32600, "message": "Already initialized" }))
    });
    let checked = project(&single, &["{ tool: find }"]).check("--host codex");
    checked.is("could_not_run", 3).stops_at("hosts", &["no further connection"]);
    assert_eq!(table(&checked), ["codex not_checked"]);

    let code = Project::with_code("return 1", "read_only: true", &["{ tool: shop }"])
        .check("--host claude");
    assert_eq!(table(code.is("could_not_run", 3)), ["claude not_checked"]);
    let dead = Project::with_shop("command: 'false'", &[]).check("--host claude");
    assert_eq!(table(dead.fails_at("reachable", &[])), ["claude not_checked"]);
}

#[test]
fn a_team_can_write_its_own_profile() {
    let head = "source: our handbook\nasOf: 2026-12-31\n";
    let with_rule = |rule: &str| {
        scripted::project(&[tool("one"), tool("two")], &[])
            .file("ours.yaml", format!("{head}rules: [{{ {rule} }}]"))
            .run("lint --host ours.yaml")
    };
    with_rule("id: too-many-tools, max: 2").exits(0, &["ours  compatible"]);
    with_rule("id: too-many-tools, max: 1, effect: incompatible, sees: Our agent stops")
        .exits(1, &["ours  incompatible", "Our agent stops", "our handbook, read 2026-12-31"]);
    with_rule("id: too-many-tools").exits(2, &["cannot fail"]);
    with_rule("id: too-many-tool, max: 1").exits(2, &["`too-many-tools`"]);
    with_rule("id: paged-tools, effect: incompatible, basis: report").exits(2, &["only warn"]);
}
