use serde_json::{Value, json};
use toolvouch_testkit::Server;

use crate::harness::{Project, SHIPPED, assert_says, column};

fn shop() -> Project {
    Project::with_shop("command: faulty-mcp, env: { SHOP_TOKEN: in-use-123 }", &[SHIPPED])
}

#[test]
fn list_shows_every_page_of_every_list() {
    shop().run("list shop").exits(
        0,
        &[
            "get_order_status(order_number: string)  [read-only]",
            "my_orders()",
            "greet(name)",
            "shop://orders/{id}",
        ],
    );
    let listed: Value =
        Project::new().run("list --json -- faulty-mcp").exits(0, &[]).stdout.parse().unwrap();
    assert_eq!(column(&listed["tools"], "name").len(), 16);
    assert_eq!(
        listed["tools"][3]["inputSchema"]["properties"]["message"]["x-mcp-header"],
        "Message"
    );

    shop().run("list shp").exits(2, &["Did you mean `shop`?"]);
    shop().run("list -- faulty-mcp repeats-cursor").exits(1, &["same cursor"]);
    shop().run("list -- faulty-mcp crashes-at-start").exits(1, &["failed at reachable", "teapot"]);
    shop().run("list -- no-such-program").exits(3, &["was not found"]);
}

#[test]
fn call_types_arguments_by_the_schema() {
    let sent = |words: &str| {
        shop()
            .run(&format!("call shop echo {words}"))
            .exits(0, &[])
            .stdout
            .parse::<Value>()
            .unwrap()
    };
    assert_eq!(sent("message=123 count=123"), json!({ "message": "123", "count": 123 }));
    assert_eq!(
        sent("message=a=b --args '{\"count\": \"x\", \"message\": 1}'"),
        json!({ "message": "a=b", "count": "x" })
    );
    shop().run("call shop echo count=many").exits(2, &["`count`", "integer"]);
    shop().run("call shop echo --args '[1]'").exits(2, &["not a JSON object"]);
}

#[test]
fn call_reaches_each_kind_and_exits_1_on_a_refusal() {
    shop().run("call shop --prompt greet name=7").exits(0, &["Say hello to 7."]);
    shop().run("call shop --resource shop://policy").exits(0, &["We refund"]);
    shop().run("call get_order_status order_number=AB-77 -- faulty-mcp").exits(0, &["shipped"]);
    shop()
        .run("call get_order_status order_number=AB-77 -- faulty-mcp breaks-output-schema")
        .exits(1, &["/order/status"]);
    shop().run("call shop get_order_status order_number=X").exits(1, &["No such order"]);
    shop().run("call shop throw").exits(1, &["-32602"]);
    shop().run("call shop crash").exits(1, &["exited with code 7", "teapots for \"[redacted]\""]);
    shop().run("call shop ecko").exits(1, &["Did you mean `echo`?"]);
    let reply: Value = shop()
        .run("call shop reply --json --args '{\"result\": {\"content\": [], \"new\": 1}}'")
        .stdout
        .parse()
        .unwrap();
    assert_eq!(
        (&reply["result"], &reply["isError"]),
        (&json!({ "content": [], "new": 1 }), &json!(false))
    );
}

#[test]
fn a_direct_reply_is_whole_but_for_secrets_in_use() {
    let ran = shop().run("call shop customer");
    ran.exits(0, &["ada@example.com", "tea-for-two", "\"note\":\"[redacted]\""]);
}

#[test]
fn save_adds_a_fixture_to_any_layout_and_keeps_the_rest() {
    let new = "{ tool: echo, args: { message: \"123\" } }";
    let cases = [
        (
            "toolvouch.yaml",
            "# Top\nconnectors:\n  shop:\n    command: faulty-mcp # why\n    fixtures:\n      calls:\n      - tool: list_orders\n        label: |\n          text\n\n  # Next\n  other: { command: faulty-mcp }\n",
            ("          text\n", format!("          text\n      - {new}\n")),
        ),
        (
            "toolvouch.yaml",
            "connectors:\r\n  shop:\r\n    command: faulty-mcp # why",
            ("# why", format!("# why\r\n    fixtures:\r\n      calls:\r\n        - {new}")),
        ),
        (
            "toolvouch.yaml",
            "connectors:\n  shop:\n    fixtures:\n      calls: # none\n    command: faulty-mcp\n",
            ("# none", format!("# none\n        - {new}")),
        ),
        (
            "toolvouch.yaml",
            "connectors: { shop: { command: faulty-mcp, fixtures: { calls: [] } } }\n",
            ("[]", format!("[{new}]")),
        ),
        (
            "toolvouch.json",
            "{\"connectors\": {\"shop\": {\"command\": \"faulty-mcp\", \"fixtures\": {\"calls\": [\n  {\"tool\": \"env\"}, // why\n]}}}}",
            (
                "\"env\"}",
                "\"env\"},\n  {\"tool\":\"echo\",\"args\":{\"message\":\"123\"}}".to_owned(),
            ),
        ),
    ];
    for (name, before, (old, added)) in cases {
        let project = Project::new().file(name, before);
        project.run("call shop echo message=123 --save").exits(0, &["Saved"]);
        assert_eq!(project.read(name), before.replace(old, &added));
        project.check("--only shop").passes();
    }
}

#[test]
fn save_starts_a_suite_for_a_direct_target_without_its_credential() {
    let server = Server::faulty("--token right-token");
    let project = Project::new();
    let call = |words: &str| {
        project.run(&format!(
            "call {} {words} --save --header 'Authorization: Bearer right-token'",
            server.url("/mcp")
        ))
    };
    call("list_orders").exits(0, &["set `TOKEN`"]);
    call("get_order_status order_number=X").exits(1, &["must be refused"]);
    let suite = project.read("toolvouch.yaml");
    assert_says(&suite, &["Bearer ${TOKEN}", "expect_error: true"]);

    call("delete_orders api_key=hunter2hunter2").exits(2, &["`api_key`"]);
    call("delete_orders note=right-token").exits(2, &["would write a secret"]);
    assert_eq!(project.read("toolvouch.yaml"), suite);
    assert!(!call("history").stdout.contains("delete_orders"));
    assert_eq!(project.env("TOKEN", "right-token").check("").passes().fixture_statuses().len(), 3);
}

#[test]
fn save_leaves_a_file_alone_if_an_alias_would_spread_the_fixture() {
    let suite = "connectors:\n  shop: &shared\n    command: faulty-mcp\n  twin: *shared\n";
    let project = Project::new().file("toolvouch.yaml", suite);
    project.run("call shop echo --save").exits(2, &["cannot be saved"]);
    assert_eq!(project.read("toolvouch.yaml"), suite);
}
