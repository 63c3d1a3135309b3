//! A tool that needs roots or sampling could not run. It is not broken.

use crate::harness::{Project, assert_says};
use crate::python_sdk::{SdkServer, VERSION_1};

#[test]
fn a_tool_that_asks_for_roots_could_not_run() {
    let server = SdkServer::start(VERSION_1, &[]);
    let settings = format!("url: '{}'", server.url);
    for call in ["{ tool: first_root }", "{ tool: first_root, expect_error: true }"] {
        Project::with_shop(&settings, &[call])
            .check("")
            .is("could_not_run", 3)
            .stops_at("smoke_call", &["roots"]);
    }
    for command in ["health", "probe"] {
        let ran = Project::with_shop(&settings, &[]).run(command);
        assert_says(&ran.stdout, &["first_root", "a request for roots"]);
        assert!(
            [3, 4].contains(&ran.code) && !ran.stdout.contains("BROKEN"),
            "{}: {}",
            ran.code,
            ran.stdout
        );
    }
}

#[test]
fn a_tool_that_says_that_the_client_lacks_sampling_could_not_run() {
    let check = |text: &str| {
        let call = format!(
            "{{ tool: reply, args: {{ result: {{ isError: true, content: [{{ type: text, text: {text} }}] }} }} }}"
        );
        Project::with_shop("command: faulty-mcp", &[&call]).check("")
    };
    check("Client does not support sampling")
        .is("could_not_run", 3)
        .stops_at("smoke_call", &["sampling"]);
    check("This sampling rate is not supported").is("failed", 1);
}

#[test]
fn server_everything_hides_such_tools_from_a_suite_that_does_not_use_them() {
    let check = |calls: &[&str]| {
        Project::with_shop("command: mcp-server-everything stdio", calls).check("")
    };
    for (tool, needs) in
        [("get-roots-list", "with roots,"), ("trigger-sampling-request", "with sampling,")]
    {
        check(&[&format!("{{ tool: {tool} }}")])
            .is("could_not_run", 3)
            .stops_at("tools_list", &[tool, needs]);
    }
    check(&["{ tool: get-roots-list }", "{ tool: no-such-tool }"])
        .fails_at("tools_list", &["lists no tool"]);
}

#[test]
fn server_filesystem_with_no_folder_needs_roots() {
    Project::with_shop(
        "command: mcp-server-filesystem",
        &["{ tool: list_directory, args: { path: . } }"],
    )
    .check("")
    .is("could_not_run", 3)
    .stops_at("smoke_call", &["roots"]);
}
