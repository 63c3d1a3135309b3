use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_testkit::{Api, Reply, Server};

use super::hosted::{ADMIN, Database, Hosted, call_tool, rpc, text};
use crate::accounts::storefront::{
    ALWAYS_REFRESH, CUSTOMER, PASSWORD, Storefront, assert_holds_none, fill_forms, visit,
};
use crate::harness::{Checked, Project, assert_says, column};

const OPEN: &str = "--allow-net 127.0.0.1";

on_both_databases!(
    one_consent_lasts_across_nodes_and_restarts,
    a_generated_password_is_shown_once_and_sent_nowhere_else
);

fn connector(url: &str, auth: Value) -> Value {
    let call = json!({ "tool": "get_order_status", "args": { "order_number": "AB-77" }, "expect": { "contains": "shipped" } });
    json!({ "url": url, "auth": auth, "publish": true, "fixtures": { "calls": [call] } })
}

/// A server's run has no exit code, so it gets the one of its verdict.
fn run(api: &Api) -> Checked {
    let report = api.ok("POST /api/runs", json!({ "wait": true, "connectors": ["shop"] }));
    let code = ["passed", "failed", "", "could_not_run"]
        .iter()
        .position(|verdict| report["verdict"] == *verdict);
    Checked { code: code.unwrap_or_else(|| panic!("{report:#}")) as i32, report }
}

fn link_in(checked: &Checked) -> String {
    let fix = text(&checked.step("auth")["fix"]);
    fix.split(' ')
        .find(|word| word.starts_with("http"))
        .unwrap_or_else(|| panic!("no link in {fix}"))
        .to_owned()
}

fn open(link: &str, token: &str) -> Reply {
    Api::new(link).bearing(token).send("GET ", Value::Null)
}

fn one_consent_lasts_across_nodes_and_restarts(database: Database) {
    let shop = Storefront::start();
    let mut server = Hosted::new(database, OPEN);
    server.ok("PUT /api/connectors/shop", connector(&shop.url, json!("customer")));
    run(&server).is("could_not_run", 3).stops_at("config", &["no test account `customer`"]);
    server.ok("PUT /api/test-accounts/customer", json!({ "type": "oauth" }));
    let state = |server: &Hosted| server.get("/api/test-accounts/customer")["consent"].clone();
    let link = link_in(run(&server).fails_at("auth", &["Nobody has given", "only once"]));
    assert_eq!(
        (state(&server), server.get("/api/test-accounts/customer")["consentLink"].as_str()),
        (json!("needed"), Some(&*link))
    );
    assert_eq!(visit(&link).status, 401);
    let lured = Api::new(&link)
        .bearing(ADMIN)
        .with("sec-fetch-site", "cross-site")
        .send("GET ", Value::Null);
    assert!(lured.status == 200 && lured.text.contains("<form"), "{}", lured.text);
    assert_eq!(open(&link, &server.token("editor", "default")).status, 403);
    assert_eq!(open(&link, &server.token("admin", "other")).status, 403);

    shop.set(json!({ "tokenSeconds": 1 }));
    let page = fill_forms(&link, ADMIN, &format!("{}/auth", shop.issuer));
    let callback = shop.consent_in_a_browser(&page);
    let other = server.another_node(OPEN);
    assert_says(&visit(&callback.replace(&server.base, &other.base)).text, &["has consent"]);
    assert_says(&visit(&callback).text, &["has already been used"]);
    assert_eq!(state(&server), "given");
    shop.set(json!({ "tokenSeconds": ALWAYS_REFRESH }));
    shop.wait_until_tokens_expire();
    server.restart(OPEN);
    run(&server).passes();

    std::thread::scope(|scope| {
        for node in [&server.node, &other].repeat(10) {
            let api = Api::clone(node);
            scope.spawn(move || _ = run(&api).passes());
        }
    });
    assert!(shop.refreshes() >= 21);
    let tools = rpc(&server, "/mcp/gateway", "tools/list", json!({})).json();
    let called = call_tool(&server, "/mcp/gateway", "shop__list_orders", json!({})).json();
    assert!(
        tools["result"]["tools"] == json!([]) && called["result"]["isError"] == true,
        "{tools} {called}"
    );
    assert_says(
        &server.ok("POST /api/connectors/shop/call", json!({ "tool": "list_orders" })).to_string(),
        &["Teapot"],
    );

    shop.revoke();
    let link = link_in(run(&server).fails_at("auth", &["invalid_grant"]));
    assert_eq!(state(&server), "revoked");
    assert_eq!(visit(&shop.consent(open(&link, ADMIN).header("location"))).status, 200);
    run(&other).passes();
    assert_holds_none(
        &(everything_told(&server, "customer") + &server.everything_kept()),
        &shop.seen("issued"),
    );
    server.ok("DELETE /api/test-accounts/customer/consent", Value::Null);
    run(&other).fails_at("auth", &["Nobody has given"]);
    let audit = server.get("/api/audit");
    let actions = column(&audit["data"], "action")
        .into_iter()
        .filter_map(|action| action.strip_prefix("test_account."));
    assert_eq!(actions.collect::<Vec<_>>(), ["consent_delete", "consent", "consent", "save"]);
}

/// What every route that reads, every tool that reads, and `pull` give.
fn everything_told(server: &Hosted, account: &str) -> String {
    let ids = |list: &str| {
        items(&server.get(list)["data"]).iter().map(|row| text(&row["id"])).collect::<Vec<_>>()
    };
    let runs = ids("/api/runs");
    let executions = ids("/api/executions");
    let mut told = String::new();
    let document = server.get("/api/openapi.json");
    for (path, _) in document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, methods)| methods["get"].is_object())
    {
        let path = path
            .replace("accounts/{name}", &format!("accounts/{account}"))
            .replace("{name}", "shop")
            .replace("{version}", "1");
        let queries: &[_] = if path.ends_with("/report") {
            &["", "?format=junit", "?format=markdown"]
        } else {
            &[""]
        };
        let ids = if path.contains("/runs") { &runs } else { &executions };
        for id in &ids[..if path.contains("{id}") { ids.len() } else { 1 }] {
            for query in queries {
                told += &server
                    .send(&format!("GET {}{query}", path.replace("{id}", id)), Value::Null)
                    .text;
            }
        }
    }
    for tool in items(&rpc(server, "/mcp", "tools/list", json!({})).json()["result"]["tools"]) {
        let takes = |key: &str| items(&tool["inputSchema"]["required"]).contains(&json!(key));
        let arguments =
            [("id", &*runs[0]), ("name", account)].into_iter().filter(|(key, _)| takes(key));
        told += &call_tool(server, "/mcp", &text(&tool["name"]), arguments.collect()).text;
    }
    assert_says(&told, &["shipped", "exchanges", "pinnedTo"]);
    told + &server.cli("pull -").exits(0, &["accounts:"]).stdout
}

fn a_generated_password_is_shown_once_and_sent_nowhere_else(database: Database) {
    let shop = Storefront::start();
    let server = Hosted::new(database, OPEN);
    let point =
        |url: &str| server.ok("PUT /api/connectors/shop", connector(url, json!("customer")));
    server.ok("PUT /api/test-accounts/customer", json!({ "type": "password" }));
    point(&shop.url);
    run(&server)
        .is("could_not_run", 3)
        .stops_at("config", &["POST /api/test-accounts/customer/password"]);
    let generate =
        |body| text(&server.ok("POST /api/test-accounts/customer/password", body)["password"]);
    let first = generate(json!({ "username": CUSTOMER }));
    for path in ["own/own", "own/real"] {
        point(&format!("{}/{path}", shop.decoy));
        run(&server).fails_at("auth", &["is pinned to"]);
    }
    point(&shop.url);
    let declare = |account: &Value| server.ok("PUT /api/test-accounts/customer", account.clone());
    let token_url = format!("{}/token", shop.decoy);
    declare(
        &json!({ "type": "password", "grant": "password", "client_id": "direct", "token_url": token_url }),
    );
    run(&server).fails_at("auth", &["is pinned to the provider that it was generated for"]);
    declare(&json!({ "type": "password" }));
    shop.set(json!({ "password": first }));
    run(&server).passes();

    server.ok("DELETE /api/test-accounts/customer/consent", Value::Null);
    let direct = json!({ "type": "password", "grant": "password", "client_id": "direct" });
    let mut elsewhere = direct.clone();
    elsewhere["token_url"] = json!(token_url);
    elsewhere["origins"] = json!([shop.url, shop.decoy]);
    declare(&elsewhere);
    run(&server).fails_at("auth", &["is pinned to", &shop.issuer]);
    declare(&direct);
    let second = generate(json!({}));
    run(&server).fails_at("auth", &["invalid_grant"]);
    shop.set(json!({ "password": second }));
    run(&server).passes();

    let account = server.get("/api/test-accounts/customer");
    assert!(
        account["username"] == CUSTOMER && account["passwordSetAt"].is_string() && first != second,
        "{account}"
    );
    let everything = everything_told(&server, "customer")
        + &server.everything_kept()
        + &shop.seen("decoy").concat();
    assert_holds_none(&everything, &[shop.seen("issued"), vec![first, second]].concat());
    server.ok("DELETE /api/test-accounts/customer/password", Value::Null);
    run(&server).is("could_not_run", 3).stops_at("config", &["has no password"]);
    server.ok("DELETE /api/test-accounts/customer", Value::Null);
    server.send("GET /api/test-accounts/customer", Value::Null).is_refused(404, "no test account");
}

#[test]
fn an_assistant_gets_a_link_and_never_the_password() {
    let server = Hosted::new(Database::Sqlite, "");
    let set = |arguments| {
        call_tool(&server, "/mcp", "set_test_account", arguments).json()["result"]["structuredContent"].take()
    };
    let written = json!({ "type": "password", "username": CUSTOMER, "password": PASSWORD });
    assert_says(
        &set(json!({ "name": "customer", "definition": written })).to_string(),
        &["cannot be set through"],
    );
    let reply = set(json!({ "name": "customer", "username": CUSTOMER }));
    assert!(reply["username"] == CUSTOMER && reply["passwordSetAt"].is_null(), "{reply}");
    let link = text(&reply["passwordLink"]);
    let post = |token: &str| {
        Api::new(&link).try_send("POST ", format!("token={token}").as_bytes()).unwrap()
    };
    assert!(!open(&link, ADMIN).text.contains("<code"));
    assert_eq!((post("").status, post(&server.token("editor", "default")).status), (401, 403));
    let page = post(ADMIN).text;
    let password =
        page.split_once("id=\"password\">").unwrap().1.split('<').next().unwrap().to_owned();
    assert_eq!((password.len(), post(ADMIN).status), (24, 404));
    let read = call_tool(&server, "/mcp", "get_test_account", json!({ "name": "customer" }));
    assert!(read.json()["result"]["structuredContent"]["passwordSetAt"].is_string());
    assert_holds_none(&(read.text + &server.everything_kept()), &[password]);
}

#[test]
fn literals_become_secrets_and_limits_and_the_guard_hold() {
    const SECRET: &str = "robot-secret+/=";
    let shop = Storefront::start();
    let mut server = Hosted::new(Database::Sqlite, OPEN);
    let robot = |secret: &str| json!({ "type": "client_credentials", "client_id": "robot", "client_secret": secret });
    let save = |server: &Hosted, more: Value| {
        let mut definition =
            json!({ "url": shop.url, "fixtures": { "calls": [{ "tool": "list_orders" }] } });
        definition.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap());
        server.ok("PUT /api/connectors/shop", definition)
    };
    let mint = json!({ "url": shop.decoy, "headers": { "X-Api-Key": "mint-key-123" }, "body": { "a": { "secret": "in-the-body" } } });
    let saved = save(&server, json!({ "auth": robot(SECRET), "mint": mint }));
    assert_eq!(
        saved["movedSecrets"],
        json!(["SHOP_CLIENT_SECRET", "SHOP_X_API_KEY", "SHOP_SECRET"])
    );
    run(&server).passes();
    assert_eq!(server.get("/api/test-accounts/shop")["declaredIn"], "connector");
    server.send("PUT /api/test-accounts/shop", robot("x")).is_refused(409, "connector");

    let account = server.ok("PUT /api/test-accounts/robot", robot(SECRET));
    assert_eq!(account["definition"], robot("${ROBOT_CLIENT_SECRET}"));
    save(&server, json!({ "headers": { "X-Taken": "${ROBOT_CLIENT_SECRET}" } }));
    run(&server).is("could_not_run", 3).stops_at("config", &["is not set"]);
    save(&server, json!({ "auth": "robot" }));
    run(&server).passes();
    let limit = |server: &Hosted, url: &str| {
        server.ok(
            "PUT /api/secrets/ROBOT_CLIENT_SECRET",
            json!({ "hosts": [url.trim_start_matches("http://")] }),
        )
    };
    limit(&server, &shop.decoy);
    run(&server).is("could_not_run", 3).stops_at("auth", &["limited to hosts"]);
    limit(&server, &shop.issuer);
    run(&server).passes();
    let secrets = [SECRET, "mint-key-123", "in-the-body"].map(str::to_owned);
    assert_holds_none(&(server.cli("pull -").stdout + &server.everything_kept()), &secrets);

    server.restart(&format!(
        "--allow-net {}",
        shop.url.trim_start_matches("http://").trim_end_matches("/mcp")
    ));
    run(&server)
        .is("could_not_run", 3)
        .stops_at("auth", &["provider metadata", "was not sent", "--allow-net"]);
}

#[test]
fn no_edit_takes_an_inline_accounts_credential_elsewhere() {
    let shop = Server::faulty("--token right-token");
    let other = Server::faulty("--token right-token");
    let server = Hosted::new(Database::Sqlite, OPEN);
    let run_with = |mut definition: Value| {
        definition["fixtures"] = json!({ "calls": [{ "tool": "list_orders" }] });
        server.ok("PUT /api/connectors/shop", definition);
        run(&server)
    };
    let bearer = |token: &str| json!({ "type": "bearer", "token": token });
    run_with(json!({ "url": shop.url("/mcp"), "auth": bearer("right-token") })).passes();
    for edited in [
        json!({ "url": other.url("/mcp"), "headers": { "Authorization": "Bearer ${SHOP_TOKEN}" } }),
        json!({ "url": other.url("/mcp"), "auth": bearer("${SHOP_TOKEN} ") }),
        json!({ "code": "const execute = (_, { T }) => [...T]", "secrets": { "T": "${SHOP_TOKEN}" } }),
        json!({ "url": shop.url("/mcp"), "auth": {
            "type": "client_credentials", "client_id": "${SHOP_TOKEN}", "client_secret": "x", "token_url": other.url("/token"),
        } }),
    ] {
        run_with(edited).is("could_not_run", 3).stops_at("config", &["`SHOP_TOKEN` is not set"]);
    }
    run_with(json!({ "url": shop.url("/mcp"), "auth": bearer("${SHOP_TOKEN}") })).passes();
}

#[test]
fn push_pull_and_a_followed_suite_carry_accounts() {
    let shop = Storefront::start();
    let account = json!({ "type": "password", "grant": "password", "client_id": "direct", "username": CUSTOMER, "password": PASSWORD });
    let suite = json!({ "accounts": { "customer": account }, "connectors": { "shop": connector(&shop.url, json!("customer")) } });
    let project = || Project::new().file("s.json", suite.to_string());

    let server = Hosted::of(project(), Database::Sqlite, OPEN);
    server.cli("push s.json --dry-run").exits(0, &["created    customer (test account)"]);
    assert_eq!(server.get("/api/test-accounts")["data"], json!([]));
    server.cli("push s.json").exits(0, &["created    customer"]);
    server.cli("push s.json").exits(0, &["unchanged  customer"]);
    run(&server).passes();
    server.cli("pull pulled.yaml").exits(0, &[]);
    assert_says(&server.project.read("pulled.yaml"), &["${CUSTOMER_PASSWORD}"]);
    let as_editor =
        format!("--server {} --token {}", server.base, server.token("editor", "default"));
    server.project.run(&format!("push pulled.yaml {as_editor}")).exits(0, &["unchanged  customer"]);

    let following = Hosted::of(project(), Database::Sqlite, &format!("{OPEN} --suite s.json"));
    run(&following).passes();
    following
        .send("PUT /api/test-accounts/customer", json!({ "type": "oauth" }))
        .is_refused(409, "suite file");
    following.ok("PUT /api/connectors/other", connector(&shop.url, json!("customer")));
    following
        .send("GET /api/connectors/other/capabilities", Value::Null)
        .is_refused(409, "suite file");
    assert_holds_none(
        &(everything_told(&following, "customer") + &following.everything_kept()),
        &[PASSWORD.to_owned()],
    );
}
