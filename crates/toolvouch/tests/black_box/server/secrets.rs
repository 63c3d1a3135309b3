use serde_json::{Value, json};
use toolvouch_testkit::Server;

use super::hosted::{Database, Hosted, call_tool, code, text};
use crate::harness::{Project, assert_says, tool};

on_both_databases!(
    planted_secrets_are_in_no_reply_log_or_file,
    the_key_can_be_rotated_and_a_wrong_one_is_refused
);

fn planted_secrets_are_in_no_reply_log_or_file(database: Database) {
    let planted = [
        "planted-workspace-1",
        "planted-header-2",
        "planted-literal-3",
        "planted-config-4",
        "planted-password-5",
        "planted-env-6",
        "planted-suite-7",
        "planted-fixture-8",
    ];
    let shop = Server::faulty(&format!("--token {}", planted[1]));
    let suite = format!(
        "connectors:\n  local: {{ command: faulty-mcp, env: {{ SHOP_TOKEN: {} }}, fixtures: {{ calls: [{{ tool: customer }}, {{ tool: crash }}] }} }}",
        planted[6]
    );
    let server = Hosted::of(
        Project::new().file("s.yaml", suite),
        database,
        "--allow-net 127.0.0.1 --allow-commands --suite s.yaml",
    );
    let mut replies = String::new();
    let mut send = |line: &str, body: Value| {
        let reply = server.send(line, body);
        assert!(reply.status < 500, "{line}: {}", reply.text);
        replies += &reply.text;
        reply.json()
    };
    let leaky = "console.log(config, btoa(config.A)); if (params.fail) throw new Error(config.A + config.B); return { seen: Object.values(config).join() }";
    let calls = |calls: Value| json!({ "calls": calls });
    send("PUT /api/secrets/A", json!({ "value": planted[0] }));
    send(
        "PUT /api/connectors/js",
        json!({ "code": tool(leaky), "secrets": { "A": "${A}", "B": planted[2] }, "publish": true,
        "fixtures": calls(json!([{ "tool": "js", "expect": { "equals": 1 } }, { "tool": "js", "args": { "fail": true } }])) }),
    );
    let saved = send(
        "PUT /api/connectors/shop",
        json!({ "url": shop.url("/mcp"), "headers": { "Authorization": format!("Bearer {}", planted[1]) },
        "fixtures": calls(json!([{ "tool": "customer" }])) }),
    );
    assert_eq!(saved["definition"]["headers"]["Authorization"], "Bearer ${SHOP_AUTHORIZATION}");
    send(
        "PUT /api/connectors/program",
        json!({ "command": "faulty-mcp", "env": { "SHOP_TOKEN": planted[5] }, "fixtures": calls(json!([{ "tool": "env" }])) }),
    );
    send(
        "PUT /api/connectors/refused",
        json!({ "url": shop.url("/mcp"), "fixtures": calls(json!([{ "tool": "echo", "args": { "api_key": planted[7] } }])) }),
    );
    assert_eq!(
        send("POST /api/connectors/js/call", json!({ "tool": "js" }))["result"]["structuredContent"]
            ["seen"],
        "[redacted],[redacted]"
    );
    assert_eq!(
        send("POST /api/connectors/shop/call", json!({ "tool": "customer" }))["isError"],
        false
    );
    send(
        "POST /api/tests/run",
        json!({ "test": "test('a', () => expect(res.raw).to.equal(1))", "connector": "shop", "name": "customer" }),
    );
    send(
        "POST /api/execution/test",
        json!({ "code": tool(leaky), "config": { "A": planted[3] }, "params": { "fail": true, "note": planted[0] } }),
    );
    let run = text(&send("POST /api/runs", json!({ "wait": true }))["id"]);
    // The caller's own answer is whole, so only what is kept of it can be searched.
    let echoed = server.ok(
        "POST /api/connectors/shop/call",
        json!({ "tool": "echo", "args": { "password": planted[4] } }),
    );
    assert!(echoed.to_string().contains(planted[4]));
    assert_eq!(
        server.get(&format!("/api/executions/{}", text(&echoed["executionId"])))["params"],
        json!({ "password": "***" })
    );

    let of_run = ["", "/events", "/report", "/report?format=junit", "/report?format=markdown"]
        .map(|rest| format!("runs/{run}{rest}"));
    let of_connectors = ["js", "shop", "program", "local"].into_iter().flat_map(|name| {
        ["", "/versions/1", "/capabilities"].map(|rest| format!("connectors/{name}{rest}"))
    });
    let lists = [
        "connectors",
        "runs",
        "secrets",
        "audit",
        "executions",
        "executions/export",
        "executions/export?format=csv",
    ]
    .map(str::to_owned);
    for path in of_run.into_iter().chain(of_connectors).chain(lists) {
        assert!(send(&format!("GET /api/{path}"), Value::Null)["error"].is_null(), "{path}");
    }
    replies += &call_tool(&server, "/mcp/gateway", "js", json!({ "fail": true })).text;
    replies += &call_tool(&server, "/mcp", "verify_tenant_private_tools", json!({})).text;
    replies += &server.cli("pull -").exits(0, &["${JS_B}", "${LOCAL_SHOP_TOKEN}"]).stdout;
    server.project.run(&format!("backup data/copy.db {}", server.database.flags())).exits(0, &[]);

    let kept = server.everything_kept();
    assert!(kept.contains("out of teapots") && replies.contains("out of teapots"));
    for secret in planted {
        assert!(!replies.contains(secret), "{secret} is in a reply");
        assert!(!kept.contains(secret), "{secret} is kept");
    }
    assert!(!kept.contains("ada@example.com") && !kept.contains("tea-for-two"));
}

fn the_key_can_be_rotated_and_a_wrong_one_is_refused(database: Database) {
    let mut server = Hosted::new(database, "");
    let mut connector = code("js", "return `length ${config.KEY.length}`", "length 9");
    connector["secrets"] = json!({ "KEY": "nine-long" });
    server.ok("PUT /api/connectors/js", connector);
    let passes = |server: &Hosted| {
        assert_eq!(server.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed")
    };
    let first_key = server.project.read("data/secret.key");
    server.restart("--rotate-key");
    passes(&server);
    let second_key = server.project.read("data/secret.key");
    let second_key =
        second_key.strip_suffix(&first_key).expect("the old key stays, below the new one");
    assert_eq!(second_key.lines().count(), 1);

    server.kill();
    std::fs::remove_file(server.project.path("data/secret.key")).unwrap();
    let serve = format!("serve --port 0 {}", server.database.flags());
    server.project = server.project.env("TOOLVOUCH_SECRET_KEY", &first_key);
    server.project.run(&serve).exits(3, &["a different key", "TOOLVOUCH_OLD_SECRET_KEYS"]);
    server.project = server
        .project
        .env("TOOLVOUCH_SECRET_KEY", "a third key, from a variable")
        .env("TOOLVOUCH_OLD_SECRET_KEYS", second_key);
    server.restart("");
    server.project = server.project.env("TOOLVOUCH_OLD_SECRET_KEYS", "");
    server.restart("");
    passes(&server);
}

#[test]
fn a_limited_secret_goes_only_to_its_connectors_and_hosts() {
    let shop = Server::faulty("--token right-token");
    let server = Hosted::of(
        Project::new().env("FROM_ENV", "right-token"),
        Database::Sqlite,
        "--allow-net 127.0.0.1 --allow-commands",
    );
    let run = |name: &str, connector: Value| {
        server.ok(&format!("PUT /api/connectors/{name}"), connector);
        let run = server.ok("POST /api/runs", json!({ "connectors": [name], "wait": true }));
        (text(&run["verdict"]), run["connectors"][0]["steps"][0].to_string())
    };
    let with = |variable: &str| json!({ "url": shop.url("/mcp"), "headers": { "Authorization": format!("Bearer ${{{variable}}}") } });
    assert_says(&run("shop", with("FROM_ENV")).1, &["could_not_run", "PUT /api/secrets/NAME"]);

    server.ok(
        "PUT /api/secrets/KEY",
        json!({ "value": "old-token", "connectors": ["shop", "js", "program"], "hosts": ["127.0.0.1"] }),
    );
    assert_eq!(
        server.ok("PUT /api/secrets/KEY", json!({ "value": "right-token" }))["hosts"],
        json!(["127.0.0.1"])
    );
    assert_eq!(run("shop", with("KEY")).0, "reachable_only");
    assert_eq!(run("thief", with("KEY")).0, "could_not_run");
    assert_says(
        &run("program", json!({ "command": "faulty-mcp", "env": { "A": "${KEY}" } })).1,
        &["limited to hosts"],
    );
    let body = format!(
        "const sent = await fetch('{}', {{ method: 'DELETE', headers: {{ authorization: 'Bearer ' + config.KEY }} }}); \
        return `sees ${{config.KEY.slice(0, 6)}}, accepted ${{sent.status !== 401}}`",
        shop.url("/mcp")
    );
    let mut js = code("js", &body, "sees sealed, accepted true");
    js["secrets"] = json!({ "KEY": "${KEY}" });
    assert_eq!(run("js", js.clone()).0, "passed");

    server.ok("PUT /api/secrets/KEY", json!({ "hosts": ["api.example.com"] }));
    assert_says(&run("shop", with("KEY")).1, &["could_not_run", "limited to hosts"]);
    js["secrets"] = json!({ "KEY": { "value": "${KEY}", "hosts": ["127.0.0.1"] } });
    js["fixtures"]["calls"][0]["expect"]["contains"] = "sees sealed, accepted false".into();
    assert_eq!(run("js", js).0, "passed");
}

#[test]
fn a_literal_credential_never_overwrites_a_secret() {
    let server = Hosted::new(Database::Sqlite, "");
    server.ok("PUT /api/secrets/JS_KEY", json!({ "value": "the admin's own" }));
    let editor = server.as_role("editor");
    let save = |value: &str| {
        editor.send(
            "PUT /api/connectors/js",
            json!({ "code": tool("return config.KEY.length"), "secrets": { "KEY": value } }),
        )
    };
    assert_eq!(save("first").json()["movedSecrets"], json!(["JS_KEY_2"]));
    assert_eq!(save("first").json()["changed"], false);
    assert_eq!(save("the second").json()["movedSecrets"], json!(["JS_KEY_3"]));
    editor.ok("POST /api/connectors/js/versions/1/restore", json!({}));
    assert_eq!(
        editor.ok("POST /api/connectors/js/call", json!({ "tool": "js" }))["result"]["content"][0]
            ["text"],
        "5"
    );
    save("${KEY:-a-fallback}").is_refused(422, "default of `KEY`");
}
