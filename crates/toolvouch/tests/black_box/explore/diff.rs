use serde_json::{Value, json};

use super::{OFFERING, offering, taking, tool_taking};
use crate::harness::{Project, assert_says, column};

fn changed(mut tool: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let parent = tool.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    if value.is_null() {
        parent.remove(key)
    } else {
        parent.insert(key.to_owned(), value)
    };
    tool
}

fn find() -> Value {
    let properties =
        json!({ "id": { "type": "string", "maxLength": 9 }, "sort": { "enum": ["id", "date"] } });
    let mut tool =
        tool_taking(json!({ "type": "object", "properties": properties, "required": ["id"] }));
    tool["outputSchema"] = json!({ "type": "object", "properties": { "total": { "type": "integer" }, "note": {} }, "required": ["total"] });
    tool
}

#[test]
fn each_kind_of_change_has_its_level() {
    for (pointer, value, level, words) in [
        ("/name", json!("search"), "breaking", "The tool `find` was removed"),
        (
            "/inputSchema/required",
            json!(["id", "sort"]),
            "breaking",
            "now requires the input `sort`",
        ),
        (
            "/inputSchema/properties/id/maxLength",
            json!(8),
            "breaking",
            "narrowed the input `id`, in `maxLength`",
        ),
        (
            "/inputSchema/properties/sort/enum",
            json!(["id"]),
            "breaking",
            "narrowed the input `sort`",
        ),
        ("/outputSchema/properties/note", json!(null), "breaking", "has lost the output `note`"),
        (
            "/outputSchema/properties/total/type",
            json!("number"),
            "breaking",
            "widened the output `total`",
        ),
        (
            "/outputSchema/required",
            json!([]),
            "breaking",
            "no longer guarantees the output `total`",
        ),
        ("/annotations/readOnlyHint", json!(false), "breaking", "no longer has `readOnlyHint`"),
        ("/description", json!("Finds refunds"), "notable", "has a different description"),
        (
            "/inputSchema/properties/id/description",
            json!("Its id"),
            "notable",
            "a different description for the input `id`",
        ),
        (
            "/inputSchema/properties/id/not",
            json!({ "const": "x" }),
            "notable",
            "cannot be compared",
        ),
        ("/_meta", json!({ "vendor": 1 }), "notable", "has changed in `_meta`"),
        (
            "/inputSchema/properties/page",
            json!({ "type": "integer" }),
            "compatible",
            "has gained the input `page`",
        ),
        (
            "/inputSchema/properties/id/maxLength",
            json!(null),
            "compatible",
            "accepts everything that the old one did",
        ),
        (
            "/inputSchema/required",
            json!([]),
            "compatible",
            "accepts everything that the old one did",
        ),
        (
            "/outputSchema/properties/count",
            json!({}),
            "compatible",
            "has gained the output `count`",
        ),
        ("/title", json!("Find"), "compatible", "has changed in `title`"),
    ] {
        let project = offering(json!([find()]));
        project.run(&format!("snapshot {OFFERING}")).exits(0, &["Wrote toolvouch.lock.json"]);
        let compared = project
            .file("tools.json", json!([changed(find(), pointer, value)]).to_string())
            .report("diff", OFFERING);
        let change = &compared.connector()["changes"][0];
        assert_eq!(
            (change["level"].as_str(), compared.code),
            (Some(level), i32::from(level == "breaking")),
            "{pointer}: {change}"
        );
        assert_says(change["message"].as_str().unwrap(), &[words]);
        assert_eq!(
            compared.connector()["findings"] == json!([]),
            level == "compatible",
            "{pointer}"
        );
    }
}

#[test]
fn a_snapshot_does_not_depend_on_the_servers_order() {
    let other = json!({ "inputSchema": { "type": "object" }, "name": "add" });
    let one = offering(json!([find(), other]));
    let another = offering(json!([{ "name": "add", "inputSchema": { "type": "object" } }, find()]));
    for project in [&one, &another] {
        project.run(&format!("snapshot --out shop.json {OFFERING}")).exits(0, &[]);
    }
    assert_eq!(one.read("shop.json"), another.read("shop.json"));
    let lock: Value = one.read("shop.json").parse().unwrap();
    assert_eq!(lock["connectors"]["faulty-mcp"]["protocolVersion"], "2025-11-25");
    assert!(lock["connectors"]["faulty-mcp"]["clientCapabilities"]["elicitation"].is_object());

    let one = one.file("tools.json", json!([other]).to_string());
    one.run(&format!("snapshot --out NEW.JSON {OFFERING}")).exits(0, &[]);
    one.run("diff shop.json shop.json").exits(0, &["No change"]);
    one.run("diff shop.json NEW.JSON").exits(1, &["`find` was removed"]);
    one.run("diff NEW.JSON shop.json").exits(0, &["`find` is new"]);
    one.run(&format!("snapshot --out tools.json {OFFERING}"))
        .exits(2, &["tools.json is not a valid snapshot"]);
}

#[test]
fn check_holds_a_suite_against_its_lock_file() {
    let suite = "connectors:\n  shop: { command: faulty-mcp --tools tools.json, fixtures: { calls: [{ prompt: greet, args: { name: Ada } }] } }\n";
    let project = Project::new()
        .file("a/toolvouch.yaml", suite)
        .file("a/tools.json", json!([find()]).to_string());
    project.run("diff a").exits(2, &["Take a snapshot first"]);
    project.run("snapshot a").exits(0, &["a/toolvouch.lock.json"]);
    project.check("a").passes();

    let project = project.file("a/tools.json", json!([taking(json!({}))]).to_string());
    project
        .check("a")
        .fails_at("tools_list", &["no longer has an `outputSchema`", "toolvouch snapshot"]);
    project.report("diff", "a").fails_at("diff", &["no longer has an `outputSchema`"]);
    project.run("snapshot a").exits(0, &[]);
    project.check("a").passes();

    let project =
        project.file("a/toolvouch.yaml", format!("{suite}  second: {{ command: faulty-mcp }}\n"));
    assert_eq!(
        column(
            &project.report("diff", "a").is("nothing_checked", 4).report["connectors"],
            "verdict"
        ),
        ["passed", "nothing_checked"]
    );
    project.check("a --only second").finds(&["warning not-in-lock tools_list"]);
    project.run("snapshot a --only second").exits(0, &[]);
    let project = project.file("a/toolvouch.yaml", suite);
    project.run("diff a").exits(1, &["The connector was removed"]);
    project.run("snapshot a").exits(0, &[]);
    project.run("diff a").exits(0, &["No change"]);

    let project = project.file("a/toolvouch.lock.json", "{\n<<<<<<< ours\n");
    project.run("check a").exits(2, &["merge conflict"]);
    project.run("snapshot a").exits(0, &[]);
}

#[test]
fn two_live_targets_are_compared_and_a_dead_one_writes_nothing() {
    let suite = |parameters: &str| {
        format!(
            "connectors: {{ t: {{ code_file: t.js, parameters: {{ type: object, required: [{parameters}] }} }} }}"
        )
    };
    let project = Project::new()
        .file("t.js", crate::harness::tool("return 1"))
        .file("old.yaml", suite(""))
        .file("new.yaml", suite("city"));
    project.run("diff old.yaml new.yaml").exits(1, &["now requires the input `city`"]);
    project.run("diff new.yaml old.yaml").exits(0, &["1 compatible change"]);
    project.run("snapshot -- faulty-mcp crashes-at-start").exits(1, &["was not written"]);
    assert!(!project.path("toolvouch.lock.json").exists());
}
