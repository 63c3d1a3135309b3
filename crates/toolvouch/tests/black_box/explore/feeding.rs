//! `probe` finds real arguments, and gives none of them to a tool that may write.

use serde_json::{Value, json};
use toolvouch_testkit::Server;

use super::with_data;
use crate::harness::{Checked, Project, assert_says, column};
use crate::scripted::{self, refusal, text, tool, traced_calls};

const NOTES: &str = "--trace trace.jsonl -- faulty-mcp --notes";

fn arguments(project: &Project, tool: &str) -> Vec<Value> {
    let calls = traced_calls(project).into_iter().filter(|call| call["name"] == tool);
    calls.map(|call| call["arguments"].clone()).collect()
}

#[track_caller]
fn has_worked(probed: &Checked, tool: &str) {
    assert!(column(&probed.step("probe")["checks"], "target").contains(&tool));
    assert!(!probed.connector()["unproven"].to_string().contains(tool), "{:#}", probed.report);
}

fn requiring(name: &str, parameter: &str, property: Value) -> Value {
    let schema =
        json!({ "type": "object", "properties": { parameter: property }, "required": [parameter] });
    scripted::with(tool(name, &[], refusal("Not found")), "inputSchema", schema)
}

#[test]
fn an_id_comes_from_a_listing_even_if_only_its_reader_is_named() {
    let project = Project::new();
    has_worked(project.report("probe", &format!("--tool get_note {NOTES}")).passes(), "get_note");
    assert_eq!(arguments(&project, "get_note")[0], json!({ "note_id": "note-4817" }));
    assert!(arguments(&project, "get_logo").is_empty());
}

#[test]
fn each_form_of_listing_gives_its_value() {
    let text_id = json!({ "type": "string" });
    for (listing, parameter, property, wanted) in [
        (
            text(json!({ "items": [{ "id": 731, "owner": { "id": 5 } }] })),
            "ticket_id",
            json!({ "type": "integer" }),
            json!(731),
        ),
        (
            text(json!([{ "id": 731 }])),
            "ticketIds",
            json!({ "type": "array", "items": text_id }),
            json!(["731"]),
        ),
        (
            text("Open tickets:\n- TK-12 - Broken lid\n- TK-13 - No tea"),
            "id",
            text_id.clone(),
            json!("TK-12"),
        ),
        (text("1. Broken lid (ID: a81f)"), "ticket_id", text_id.clone(), json!("a81f")),
        (text(json!({ "tickets": ["lid"] })), "ticket", text_id.clone(), json!("lid")),
        (
            text("Nothing yet"),
            "id",
            json!({ "type": "string", "description": "Such as TK-7" }),
            json!("TK-7"),
        ),
    ] {
        let tools =
            [requiring("get_ticket", parameter, property), tool("list_tickets", &[], listing)];
        let project = scripted::project(&tools, &[]);
        project.report("probe", "--trace trace.jsonl");
        assert_eq!(arguments(&project, "get_ticket")[0], json!({ parameter: wanted }));
    }
}

#[test]
fn values_come_from_the_command_line_and_from_completions() {
    let project = with_data().file("data/.env", "KEY=1").file("data/secrets.txt", "1");
    let probed = project
        .report("probe", "--trace trace.jsonl --tool read_text_file -- mcp-server-filesystem data");
    has_worked(&probed, "read_text_file");
    let sent = json!(arguments(&project, "read_text_file")).to_string();
    assert!(
        sent.contains("hello.txt") && !sent.contains(".env") && !sent.contains("secrets"),
        "{sent}"
    );

    let project = Project::new().file("server.py", COMPLETING_SERVER);
    let probed = project.report("probe", "-- python server.py");
    has_worked(&probed, "get_author");
    has_worked(&probed, "get_shelf");
}

const COMPLETING_SERVER: &str = r#"
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Completion, ToolAnnotations

server = MCPServer("library")
reads = ToolAnnotations(readOnlyHint=True)

@server.resource("library://shelves/s-91")
def shelf() -> str:
    return "Poems"

@server.prompt()
def review(author: str) -> str:
    return author

@server.completion()
async def complete(ref, argument, context):
    return Completion(values=["basho"])

def only(wanted, given):
    if given != wanted:
        raise ToolError("Not found")
    return "Here it is"

@server.tool(annotations=reads)
def get_author(author: str) -> str:
    return only("basho", author)

@server.tool(annotations=reads)
def get_shelf(shelf_id: str) -> str:
    return only("s-91", shelf_id)

server.run()
"#;

#[test]
fn a_fixture_with_a_capture_feeds_a_reader_and_never_a_writer() {
    let calls = [
        "{ tool: search_notes, args: { query: Tea 3 }, capture: { id: '$.matches[0].id' } }",
        "{ tool: get_note, args: { note_id: '{{id}}' } }",
        "{ tool: delete_note, args: { note_id: '{{id}}' } }",
    ];
    let project = Project::with_shop("command: faulty-mcp --notes", &calls);
    let flags = "--allow-writes --skip-tool list_notes --skip-tool create_note --trace trace.jsonl";
    has_worked(&project.report("probe", flags), "get_note");
    assert_eq!(arguments(&project, "get_note")[0], json!({ "note_id": "note-4910" }));
    let deleted = json!(arguments(&project, "delete_note")).to_string();
    assert!(deleted.contains("note_id") && !deleted.contains("note-4"), "{deleted}");
}

#[test]
fn a_tool_that_may_write_gets_only_what_the_run_created_and_the_report_says_what_is_left() {
    for command in ["probe", "init"] {
        let server = Server::faulty("--notes");
        let project = Project::new();
        let ran = project
            .report(command, &format!("--allow-writes --trace trace.jsonl {}", server.url("/mcp")));
        ran.is("passed", 0);
        let deleted = json!(arguments(&project, "delete_note")).to_string();
        assert!(deleted.contains("note-90") && !deleted.contains("note-4"), "{deleted}");

        let listed =
            project.run(&format!("call {} list_notes limit=100", server.url("/mcp"))).stdout;
        assert_says(&listed, &["note-4817", "note-4848", "note-5003"]);
        let writes = ran.connector()["writes"].as_array().unwrap();
        let left = &writes.iter().find(|writes| writes["tool"] == "create_note").unwrap()["left"];
        let left: Vec<_> = left.as_array().unwrap().iter().map(|id| id.as_str().unwrap()).collect();
        assert_says(&listed, &left);
        assert_eq!(listed.matches("note-90").count(), left.len(), "{command}: {listed}");
    }
    Project::new()
        .run(&format!("probe --tool create_note {NOTES}"))
        .exits(0, &["They made `note-9001`", "may be left"]);
}

#[test]
fn an_id_that_each_call_returns_is_not_taken_for_a_new_one() {
    let writer = |tool: Value| scripted::with(tool, "annotations", json!({}));
    let tools = [
        writer(requiring("delete_user", "id", json!({ "type": "integer", "examples": [7] }))),
        writer(tool("create_user", &[], text(json!({ "id": 7 })))),
        writer(requiring("delete_slot", "id", json!({ "type": "integer", "maximum": 20 }))),
    ];
    for command in ["probe", "init --out new.yaml"] {
        let project = scripted::project(&tools, &[]);
        let ran = project.report(command, "--allow-writes --trace trace.jsonl");
        let ids =
            arguments(&project, "delete_user").into_iter().filter_map(|args| args["id"].as_f64());
        assert!(ids.clone().count() > 0 && { ids }.all(|id| id > 1e8), "{command}");
        assert!(arguments(&project, "delete_slot").is_empty());
        assert_says(&ran.connector()["leftOut"].to_string(), &["could be a real one"]);
    }
}

#[test]
fn a_skipped_tool_is_never_called() {
    for command in ["probe", "init"] {
        let project = Project::new();
        let flags =
            format!("--allow-writes --skip-tool list_notes --skip-tool delete_note {NOTES}");
        let ran = project.report(command, &flags);
        assert!(
            arguments(&project, "list_notes").is_empty()
                && arguments(&project, "delete_note").is_empty()
        );
        assert_says(&ran.connector()["leftOut"].to_string(), &["list_notes", "It is skipped"]);
    }
    let project = Project::new();
    let ran = project.run(&format!("probe --allow-writes --skip-tool delete_notes {NOTES}"));
    ran.exits(4, &["Did you mean `delete_note`?"]);
    assert!(traced_calls(&project).is_empty());
}
