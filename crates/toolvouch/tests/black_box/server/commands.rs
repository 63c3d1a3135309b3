use serde_json::{Value, json};
use toolvouch_testkit::{Postgres, Server, root};

use super::hosted::{Database, Hosted, Node, code, text};
use crate::harness::{Project, column, tool};

fn suite(shop: &Server) -> Project {
    let yaml = format!(
        "connectors:
  weather:
    code_file: tools/t.js
    secrets: {{ KEY: 0012345 }}
    fixtures:
      calls:
        - {{ tool: weather, expect: {{ contains: [007, 1.10] }}, test_file: a.test.js }}
  shop:
    url: {}
    fixtures:
      calls:
        - {{ prompt: greet, args: {{ name: 007 }}, expect: {{ contains: hello to 007 }} }}
        - {{ tool: list_orders, expect: {{ min_items: 3 }} }}
",
        shop.url("/mcp")
    );
    let project = Project::new()
        .file("toolvouch.yaml", yaml)
        .file("tools/t.js", tool("\r\n  return `007 1.10 ${config.KEY.length}`;\r\n"));
    project.file(
        "a.test.js",
        "\u{feff}test('key', () => {\n  expect(res.getText()).to.match(/ 7$/);\n});\n",
    )
}

#[test]
fn push_check_and_pull_agree_with_the_local_suite() {
    let shop = Server::faulty("");
    let server = Hosted::of(suite(&shop), Database::Sqlite, "--allow-net 127.0.0.1");
    server.cli("check").exits(4, &["Nothing was checked"]);
    server.cli("push --dry-run").exits(0, &["created    weather", "dry run"]);
    assert_eq!(
        [server.get("/api/connectors")["data"].clone(), server.get("/api/secrets")["data"].clone()],
        [json!([]), json!([])]
    );
    server.cli("check toolvouch.yaml").exits(2, &["toolvouch push"]);
    server.cli("push").exits(0, &["created    shop (version 1)", "`WEATHER_KEY`"]);
    server.cli("push").exits(0, &["unchanged  weather", "unchanged  shop"]);

    let local = server.project.run("check");
    let remote = server.cli("check toolvouch.yaml --junit j.xml");
    let shape = |output: &str| {
        let steps = output.lines().filter(|line| !line.starts_with("weather"));
        let steps = steps
            .filter(|line| !line.contains("  where  "))
            .map(|line| line.split("  toolvouch.yaml:").next().unwrap());
        steps
            .map(|line| {
                line.trim_end_matches(" ms")
                    .trim_end_matches(|last: char| last.is_ascii_digit() || last == ' ')
                    .to_owned()
            })
            .collect::<Vec<_>>()
    };
    assert_eq!((remote.code, shape(&remote.stdout)), (1, shape(&local.stdout)));
    assert!(server.project.read("j.xml").contains("<failure"));
    let as_json: Value =
        server.cli("check --only weather --json").exits(0, &[]).stdout.parse().unwrap();
    assert_eq!(
        json!([as_json["formatVersion"], as_json["verdict"], as_json["connectors"][0]["version"]]),
        json!([1, "passed", 1])
    );
    server.cli("check --filter greet").exits(0, &["1 of 1 fixture passed", "filtered out"]);
    server.cli("check --only wether").exits(4, &["`wether`"]);

    server.cli("pull").exits(2, &["already exists"]);
    server.cli("pull pulled.yaml").exits(0, &["2 connectors"]);
    server.cli("push pulled.yaml").exits(0, &["unchanged  weather", "unchanged  shop"]);
    server.project.run("check pulled.yaml --only weather --env WEATHER_KEY=0012345").exits(0, &[]);
}

#[test]
fn push_shows_its_changes_and_applies_all_or_nothing() {
    let shop = Server::faulty("");
    let server = Hosted::of(suite(&shop), Database::Sqlite, "--allow-net 127.0.0.1");
    server.cli("push").exits(0, &[]);
    let edited = server.project.read("toolvouch.yaml").replace("min_items: 3", "min_items: 2");
    std::fs::write(
        server.project.path("toolvouch.yaml"),
        format!("{edited}  local: {{ command: faulty-mcp }}\n"),
    )
    .unwrap();
    server.cli("push").exits(2, &["local: A connector with `command`", "Nothing was changed"]);
    std::fs::write(server.project.path("toolvouch.yaml"), edited).unwrap();
    server.cli("push --draft").exits(
        0,
        &["changed    shop (version 2, a draft)", "/fixtures/calls/1/expect/min_items: 3 -> 2"],
    );
    server.cli("check").exits(1, &[]);
    server.cli("check --draft").exits(0, &[]);
    server.ok("PUT /api/connectors/stale", json!({}));
    server.cli("push --prune").exits(0, &["deleted    stale"]);
    assert_eq!(column(&server.get("/api/connectors")["data"], "name"), ["shop", "weather"]);
}

#[test]
fn a_server_that_cannot_be_asked_is_never_a_verdict() {
    let mut server = Hosted::new(Database::Sqlite, "");
    let other = Server::faulty("web-page");
    server
        .project
        .run(&format!("check --server {}", server.base))
        .exits(3, &["401", "TOOLVOUCH_TOKEN"]);
    server
        .project
        .run(&format!("check --server {}", other.url("")))
        .exits(3, &["is not a compatible toolvouch server"]);
    server.cli("check --watch").exits(2, &["cannot be used with"]);
    let port = server.base.rsplit(':').next().unwrap();
    server
        .project
        .run(&format!("serve --data other --port {port}"))
        .exits(3, &["Cannot listen", "--port"]);
    server.kill();
    server.cli("check").exits(3, &["cannot be reached"]);
}

#[test]
fn tokens_are_managed_with_a_server_or_without() {
    let project = Project::new();
    project.run("token list").exits(3, &["There is no database"]);
    let first = project
        .run("token create --role admin --name first --data data")
        .exits(0, &["not shown again"])
        .stdout
        .trim()
        .to_owned();
    let server = Hosted::of(project, Database::Sqlite, "");
    assert_eq!(server.bearing(&first).get("/api/me")["name"], "first");
    let second: Value = server.cli("token create --role viewer --json").stdout.parse().unwrap();
    server.project.run(&format!("token revoke {} --data data", text(&second["id"]))).exits(0, &[]);
    server
        .bearing(&text(&second["token"]))
        .send("GET /api/me", Value::Null)
        .is_refused(401, "revoked");
    assert!(
        !server
            .cli("token list")
            .exits(0, &["admin      active   first", "viewer     revoked"])
            .stdout
            .contains("tvk_")
    );
}

#[test]
fn a_backup_of_a_running_server_moves_it_to_the_other_database_and_back() {
    let mut server = Hosted::new(Database::Sqlite, "");
    let mut connector = code("js", "return `length ${config.KEY.length}`", "length 9");
    connector["secrets"] = json!({ "KEY": "nine-long" });
    server.ok("PUT /api/connectors/js", connector);
    server.ok("POST /api/runs", json!({ "wait": true }));
    let token = server.token("admin", "default");
    let all = |node: &Node| {
        ["connectors/js", "runs", "executions", "executions/totals", "secrets", "audit"]
            .map(|path| node.bearing(&token).get(&format!("/api/{path}")))
    };
    let before = all(&server.node);
    server.project.run("backup 'første kopi.db' --data data").exits(0, &["secret.key"]);
    server.project.run("backup 'første kopi.db' --data data").exits(2, &["already exists"]);
    server.project.run("restore 'første kopi.db' --data data").exits(3, &["already contains data"]);
    server.project.run("restore server.log --data new").exits(2, &["is not a valid backup"]);

    server.database = Database::Postgres(Postgres::start());
    server
        .project
        .run(&format!("restore 'første kopi.db' {}", server.database.flags()))
        .exits(0, &[]);
    server.restart("");
    assert_eq!(all(&server.node), before);
    server.project.run(&format!("backup second.db {}", server.database.flags())).exits(0, &[]);
    server.project.run("restore second.db --data data --database sqlite:third.db").exits(0, &[]);
    let third = Node::start(&server.project, "--data data --database sqlite:third.db");
    assert_eq!(all(&third), before);
    assert_eq!(third.ok("POST /api/runs", json!({ "wait": true }))["verdict"], "passed");
}

#[test]
fn the_committed_openapi_document_is_current() {
    let committed = std::fs::read_to_string(root().join("schema/openapi.json")).unwrap();
    assert!(Project::new().run("openapi").stdout == committed, "run `cargo xtask generate`");
}

#[test]
fn check_on_a_server_refuses_a_suite_whose_account_differs() {
    let shop = Server::faulty("--token right-token");
    let write_suite = |server: &Hosted, token: &str| {
        let connector = json!({ "url": shop.url("/mcp"), "auth": "customer", "fixtures": { "calls": [{ "tool": "list_orders" }] } });
        let accounts = json!({ "customer": { "type": "bearer", "token": token }, "unused": { "type": "oauth" } });
        let suite = json!({ "accounts": accounts, "connectors": { "shop": connector } });
        std::fs::write(server.project.path("s.json"), suite.to_string()).unwrap();
    };
    let server = Hosted::new(Database::Sqlite, "--allow-net 127.0.0.1");
    write_suite(&server, "right-token");
    server.cli("push s.json").exits(0, &[]);
    server.ok("DELETE /api/test-accounts/unused", Value::Null);
    server.cli("check s.json").exits(0, &[]);

    let as_editor = format!(
        "check s.json --server {} --token {}",
        server.base,
        server.token("editor", "default")
    );
    write_suite(&server, "${CUSTOMER_TOKEN}");
    server.project.run(&as_editor).exits(0, &[]);
    write_suite(&server, "wrong-token");
    for ran in [server.cli("check s.json"), server.project.run(&as_editor)] {
        ran.exits(2, &["the test account `customer`", "toolvouch push"]);
    }
}
