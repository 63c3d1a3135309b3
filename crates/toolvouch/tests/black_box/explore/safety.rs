//! No command calls a tool that is not known to be safe, unless it is told to.

use toolvouch_testkit::{Server, deno};

use crate::harness::{Project, column, tool};
use crate::scripted::traced_calls;

fn called(project: &Project) -> Vec<String> {
    let mut names: Vec<_> = traced_calls(project)
        .iter()
        .map(|call| call["name"].as_str().unwrap().to_owned())
        .collect();
    names.sort();
    names.dedup();
    names
}

#[test]
fn a_server_hears_only_of_its_read_only_tools() {
    let safe = ["get_order_status", "list_orders"];
    for (command, expected) in [
        ("lint", &[][..]),
        ("snapshot", &[]),
        ("diff toolvouch.lock.json", &[]),
        ("probe", &safe),
        ("audit", &safe),
        ("init", &safe),
        ("probe --tool delete_orders", &["delete_orders"]),
        ("init --tool delete_orders", &["delete_orders", safe[0], safe[1]]),
    ] {
        let project = Project::new();
        project.run("snapshot -- faulty-mcp").exits(0, &[]);
        project.run(&format!("{command} --trace trace.jsonl -- faulty-mcp"));
        assert_eq!(called(&project), expected, "{command}");
    }
    for command in ["probe", "init"] {
        let project = Project::new();
        project.run(&format!("{command} --allow-writes --trace trace.jsonl -- faulty-mcp"));
        assert!(called(&project).contains(&"delete_orders".to_owned()), "{command}");
    }
}

#[test]
fn with_no_safe_tool_probe_checks_nothing_and_lists_what_it_left_out() {
    let project = super::offering(
        serde_json::json!([{ "name": "wipe", "inputSchema": { "type": "object" } }]),
    );
    let probed = project.report("probe", super::OFFERING);
    assert_eq!(column(&probed.is("nothing_checked", 4).connector()["leftOut"], "name"), ["wipe"]);
    project
        .run(&format!("probe {}", super::OFFERING))
        .exits(4, &["Left out `wipe`", "--allow-writes"]);
}

#[test]
fn javascript_and_packages_reach_no_service_unless_they_are_named() {
    for (target, name) in [("t.js", "t"), ("npm:./package", "t")] {
        let service = Server::faulty("");
        let post = format!(
            "await fetch('{}', {{ method: 'POST', headers: {{ 'content-type': 'application/json' }}, body: '{{\"method\":\"written\"}}' }}); return 1",
            service.url("/mcp")
        );
        let project = Project::new()
            .env("TOOLVOUCH_DENO", deno().to_str().unwrap())
            .file("t.js", tool(&post))
            .file("package/package.json", r#"{ "name": "writer", "version": "1.0.0", "type": "module", "main": "index.js" }"#)
            .file(
                "package/index.js",
                format!("export const t = {{ description: 'Writes', inputSchema: {{}}, async execute() {{ {post} }} }};"),
            );
        let has_written = || {
            project
                .run(&format!("call {} history", service.url("/mcp")))
                .exits(0, &["POST"])
                .stdout
                .contains("written")
        };
        for command in ["lint", "snapshot", "diff", "probe", "init"] {
            project.run(&format!("{command} {target} --allow-net 127.0.0.1"));
        }
        project.check("");
        assert!(!has_written(), "{target}");
        project.run(&format!("probe {target} --allow-net 127.0.0.1 --tool {name}"));
        assert!(has_written(), "{target}");
    }
}
