//! Each stated limit refuses by name, in a process that would die if it took much memory or time to
//! do so. The server's are in `server/limits.rs`, and those of `fetch` in `tool_network.rs`.

use serde_json::{Value, json};
use toolvouch_testkit::site::{Response, Site};
use toolvouch_testkit::{Server, root};

use crate::harness::{Project, SHIPPED, on_each_transport, tool};
use crate::packages;

const MIB: usize = 1 << 20;
const CAP_MIB: usize = 512;

fn of(connector: Value) -> Project {
    Project::new()
        .capped(CAP_MIB)
        .file("toolvouch.json", json!({ "connectors": { "t": connector } }).to_string())
}

/// No value fits it, and a validator tries 2 to the 40 ways before it says so.
pub fn runaway_schema() -> Value {
    let link = |at: usize| json!({ "$ref": format!("#/$defs/{at}") });
    let choices =
        (0..40).map(|at| (at.to_string(), json!({ "anyOf": [link(at + 1), link(at + 1)] })));
    let definitions =
        Value::from_iter(choices.chain([("40".to_owned(), json!({ "type": "string" }))]));
    json!({ "type": "object", "$ref": "#/$defs/0", "$defs": definitions })
}

#[test]
fn a_file() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let laughs: String =
        (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let shop =
        |settings: &str| format!("connectors: {{ shop: {{ command: faulty-mcp, {settings} }} }}");
    let brackets = format!("${}{}", "[?@".repeat(7), "]".repeat(7));
    let errors: String = (0..300).map(|number| format!("unknown{number}: 1\n")).collect();
    let cases = [
        ("deep.yaml", nested(129), "limit of 128 levels"),
        ("deeper.yaml", nested(100_000), "limit of 128 levels"),
        ("deep.json", nested(129), "limit of 128 levels"),
        ("deeper.json", nested(100_000), "limit of 128 levels"),
        ("laughs.yaml", format!("a0: &a0 ha\n{laughs}"), "aliases expand past the limit"),
        (
            "path.yaml",
            shop(&format!("fixtures: {{ calls: [{{ tool: a, select: '{brackets}' }}] }}")),
            "limit of 6 levels",
        ),
        ("time.yaml", shop("timeout: 86401s"), "up to a day"),
        ("concurrency.yaml", shop("concurrency: 257"), "256"),
        ("retries.yaml", shop("retries: 11"), "10"),
        ("errors.yaml", errors, "more"),
    ];
    for (name, content, limit) in cases {
        let ran = Project::new().capped(CAP_MIB).file(name, content).run(&format!("check {name}"));
        assert!(!ran.exits(2, &[limit]).stderr.contains("`unknown200`"));
    }
}

#[test]
fn any_file_that_is_too_large_or_has_no_end() {
    let project = Project::with_code("", "secrets: { A: '${A}' }", &[]).capped(CAP_MIB);
    let project = project.file("large.yaml", "#".repeat(16 * MIB + 1));
    std::fs::hard_link(project.path("large.yaml"), project.path(".env")).unwrap();
    for name in ["endless.json", "endless.js"] {
        std::os::unix::fs::symlink("/dev/zero", project.path(name)).unwrap();
    }
    let lines = [
        "check large.yaml",
        "check endless.json",
        "check --from endless.json",
        "check t.js --fixtures endless.json",
        "exec t.js --mocks endless.json",
        "validate endless.js",
        "check toolvouch.yaml",
    ];
    for line in lines {
        project.run(line).exits(2, &["limit of 16 MiB"]);
    }
}

#[test]
fn a_message() {
    for (switch, limit) in
        [("endless-message", "limit of 32 MiB"), ("deep-nesting", "limit of 128 levels")]
    {
        let check = |settings: &str| {
            Project::with_shop(settings, &[SHIPPED])
                .capped(CAP_MIB)
                .check("")
                .fails_at("smoke_call", &[limit]);
        };
        on_each_transport(switch, |_, settings| check(settings));
        let plain = Server::faulty(&format!("{switch} plain-json"));
        check(&format!("url: '{}'", plain.url("/mcp")));
    }
}

/// The cap is 12 times the answer's size and 50 MB, beside the 30 MiB that an idle debug build
/// needs.
#[test]
fn json_of_small_values() {
    let lists = ["0", "[0]", "{}", r#"{"a":0}"#, "[[[[]]]]"]
        .map(|item| format!("[{}]", vec![item; 500_000].join(",")));
    for list in lists {
        let check = |result: &str, expect: Value| {
            let server = r#"while read -r line; do
                id=${line#*'"id":'}; id=${id%%,*}
                case $line in
                *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}';;
                *tools/list*) result='{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}';;
                *tools/call*) result=$(cat result.json);;
                *) continue;;
                esac
                printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
            done"#;
            let calls = json!([{ "tool": "t", "expect": expect }]);
            of(json!({ "command": "sh server.sh", "protocol": "2025-06-18", "fixtures": { "calls": calls } }))
                .file("server.sh", server)
                .file("result.json", result)
                .capped(80 + 12 * result.len() / MIB)
                .check("")
        };
        let limit = "limit of 10 times its size";
        let structured = format!(r#"{{"content":[],"structuredContent":{{"a":{list}}}}}"#);
        check(&structured, json!({ "min_items": 1 }))
            .is("could_not_run", 3)
            .stops_at("smoke_call", &[limit]);
        let text = crate::scripted::text(&list).to_string();
        check(&text, json!({ "min_items": 1 }))
            .is("could_not_run", 3)
            .stops_at("fixture_call", &[limit]);
        check(&text, json!({ "not_contains": "error" })).is("passed", 0);
    }
}

#[test]
fn a_server_that_never_ends() {
    let form =
        json!({ "message": "Again?", "requestedSchema": { "type": "object", "properties": {} } });
    let asks = json!({ "resultType": "input_required", "inputRequests": { "a": { "method": "elicitation/create", "params": form } } });
    let cases = [
        ("endless-pages", "tools_list", "limit of 1000 pages"),
        ("endless-items", "tools_list", "limit of 50000 items"),
        ("flood", "reachable", "lines"),
        ("--revision 2026-07-28", "smoke_call", "after 32 rounds"),
    ];
    for (switches, step, limit) in cases {
        let calls = json!([{ "tool": "reply", "args": { "result": asks } }]);
        let checked = of(
            json!({ "command": format!("faulty-mcp {switches}"), "fixtures": { "calls": calls } }),
        )
        .check("");
        checked.fails_at(step, &[limit]);
    }
}

#[test]
fn what_is_cut_and_not_refused() {
    let calls = json!([{ "tool": "list_orders", "expect": { "contains": "no such text" } }]);
    let long =
        of(json!({ "command": "faulty-mcp huge-text", "fixtures": { "calls": calls } })).check("");
    let (kept, _) = long.fixture(0)["excerpt"].as_str().unwrap().split_once(" … (").unwrap();
    assert_eq!(kept.len(), 1_000);

    let project =
        of(json!({ "command": ["sh", "-c", "seq 1000000 >&2; exit 1"], "protocol": "2025-11-25" }));
    let checked = project.check("--trace trace");
    let stderr =
        checked.fails_at("reachable", &["1000000"]).step("reachable")["stderr"].as_str().unwrap();
    assert_eq!(stderr.lines().count(), 20);
    assert!((60_000..80_000).contains(&project.read("trace").len()));
}

#[test]
fn an_output_schema_that_runs_away() {
    let check = |schema: Value| {
        let tool =
            json!({ "name": "t", "inputSchema": { "type": "object" }, "outputSchema": schema });
        let calls = json!([{ "tool": "t", "args": { "result": { "content": [], "structuredContent": { "id": 7 } } } }]);
        of(json!({ "command": ["faulty-mcp", "--tool", tool.to_string()], "fixtures": { "calls": calls } }))
            .check("")
    };
    check(runaway_schema()).is("failed", 1).finds(&["error unusable-output-schema fixture_call"]);
    // Any schema with a reference is held in a worker, and must be judged there as it would be
    // here.
    let wanting = |kind| json!({ "type": "object", "properties": { "id": { "$ref": "#/$defs/id" } }, "$defs": { "id": { "type": kind, "pattern": "^(?=A)\\w+" } } });
    check(wanting("integer")).passes();
    check(wanting("string"))
        .fails_at("fixture_call", &["at /id"])
        .finds(&["error output-schema-mismatch fixture_call"]);
}

#[test]
fn an_answer_from_a_provider() {
    let provider = Site::new(|_| Response::json(&json!({ "issuer": "a".repeat(MIB) })));
    let account = json!({ "type": "client_credentials", "client_id": "robot", "client_secret": "the-robots-secret", "issuer": provider.url("") });
    of(json!({ "auth": account, "fixtures": { "identity": { "subject": "robot" } } }))
        .run("check")
        .exits(1, &["1 MiB"]);
}

#[test]
fn a_javascript_tool_or_script() {
    let grows = "for (const kept = []; ; ) kept.push(new ArrayBuffer(2 ** 20))";
    let passes = "test('a', () => {})";
    let large = json!({ "text": "a".repeat(4 * MIB) });
    let cases = [
        (" ".repeat(MIB), json!({}), passes, "The source is larger than the limit of 1 MiB"),
        (String::new(), large, passes, "The params are larger than the limit of 4 MiB"),
        ("return 'a'.repeat(2 ** 23)".to_owned(), json!({}), passes, "limit of 8 MiB"),
        (grows.to_owned(), json!({}), passes, "limit of 128 MiB"),
        (String::new(), json!({}), grows, "limit of 64 MiB"),
    ];
    for (body, args, script, limit) in cases {
        let calls = json!([{ "tool": "t", "args": args, "test": script }]);
        of(json!({ "code": tool(&body), "fixtures": { "calls": calls } }))
            .run("check")
            .exits(1, &[limit]);
    }
    for (variable, body, script) in
        [("TOOLVOUCH_TOOL_TIME", "for (;;);", passes), ("TOOLVOUCH_SCRIPT_TIME", "", "for (;;);")]
    {
        let connector = json!({ "code": tool(body), "fixtures": { "calls": [{ "tool": "t", "test": script }] } });
        of(connector).env(variable, "200ms").run("check").exits(1, &["limit of 200 ms"]);
    }
    for (logs, limit) in [("'a'", "limit of 1000 entries"), ("'a'.repeat(9000)", "limit of 1 MiB")]
    {
        let body = format!("for (let line = 0; line < 2000; line++) console.log({logs})");
        Project::new()
            .capped(CAP_MIB)
            .file("t.js", tool(&body))
            .run("exec t.js")
            .exits(0, &[limit]);
    }
}

#[test]
fn an_npm_package() {
    // Deno maps most of this before it runs any code.
    const CAP_MIB: usize = 1_792;
    let registry = packages::registry();
    let calls = json!([
        { "tool": "returnsText", "args": { "length": 4 * MIB + 1 } },
        { "tool": "chatters", "expect": { "contains": "nothing" } },
        { "tool": "fillsHeap" },
        { "tool": "returnsText", "args": { "text": "a".repeat(4 * MIB) } },
    ]);
    let project = of(
        json!({ "npm": root().join("crates/npm/tests/packages/unruly"), "fixtures": { "calls": calls } }),
    );
    let ran = packages::using(&registry, project).capped(CAP_MIB).run("check");
    ran.exits(1, &["limit of 8 MiB", "limit of 1000 entries", "512 MiB", "limit of 4 MiB"]);
}
