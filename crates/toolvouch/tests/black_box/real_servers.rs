//! Third-party servers, each with its suite in `tests/real`.

use toolvouch_testkit::{Server, program, root};

use crate::harness::{Checked, Project, column};

fn project_for(name: &str) -> Project {
    Project::new().file(
        "toolvouch.yaml",
        std::fs::read(root().join(format!("crates/toolvouch/tests/real/{name}.yaml"))).unwrap(),
    )
}

/// `--strict` also refuses a warning, so a healthy server must get none.
fn passes(project: &Project, transports: &[&str], revisions: &[&str]) -> Checked {
    let checked = project.check("--strict");
    let connectors = &checked.passes().report["connectors"];
    assert_eq!(
        (column(connectors, "transport"), column(connectors, "protocolVersion")),
        (transports.to_vec(), revisions.to_vec())
    );
    checked
}

#[test]
fn server_everything_on_all_three_transports() {
    let start = |transport| {
        Server::on_a_free_port(|port| {
            let mut command = program("mcp-server-everything");
            command.arg(transport).env("PORT", port);
            command
        })
    };
    let http = start("streamableHttp");
    let sse = start("sse");
    let project = project_for("everything")
        .env("HTTP_URL", &http.url("/mcp"))
        .env("SSE_URL", &sse.url("/sse"));
    let revisions =
        ["2025-11-25", "2025-11-25", "2025-11-25", "2024-11-05", "2025-03-26", "2025-06-18"];
    passes(&project, &["stdio", "http", "sse", "sse", "http", "http"], &revisions);
}

#[test]
fn the_example_passes() {
    // The installed copy stands in for the download, so that the test sends nothing anywhere.
    let example =
        std::fs::read_to_string(root().join("examples/everything/toolvouch.yaml")).unwrap();
    let offline = example.replace(
        "npx -y @modelcontextprotocol/server-everything@2026.8.31",
        "mcp-server-everything",
    );
    assert_ne!(offline, example);
    passes(&Project::new().file("toolvouch.yaml", offline), &["stdio"], &["2025-11-25"]);
}

#[test]
fn server_filesystem() {
    passes(
        &project_for("filesystem").file("data/hello.txt", "Hello there"),
        &["stdio"],
        &["2025-11-25"],
    );
}

#[test]
fn server_time_in_both_eras() {
    passes(&project_for("time"), &["stdio"; 2], &["2026-07-28", "2025-11-25"]);
}

#[test]
fn server_motherduck_in_both_eras_on_both_transports() {
    let command = |port: &str| {
        let mut command = program("mcp-server-motherduck");
        command.args([
            "--db-path",
            ":memory:",
            "--read-write",
            "--transport",
            "http",
            "--host",
            "127.0.0.1",
            "--port",
            port,
        ]);
        command.env("FASTMCP_CHECK_FOR_UPDATES", "off");
        command
    };
    // One for each connector: this server mixes up the rows of two clients that query at once.
    let first = Server::on_a_free_port(command);
    let second = Server::on_a_free_port(command);
    let project = project_for("motherduck")
        .env("HTTP_URL", &first.url("/mcp"))
        .env("SECOND_URL", &second.url("/mcp"));
    passes(
        &project,
        &["stdio", "stdio", "http", "http"],
        &["2026-07-28", "2025-11-25", "2026-07-28", "2025-11-25"],
    );
}

#[test]
fn the_broken_sqlite_server_fails_reachable_with_its_traceback() {
    Project::new()
        .check("-- mcp-server-sqlite")
        .fails_at("reachable", &["exited with code 1", "AttributeError"]);
}
