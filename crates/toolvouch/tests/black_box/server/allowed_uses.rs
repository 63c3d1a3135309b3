use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use toolvouch_core::json::items;
use toolvouch_testkit::site::{Response, Site};
use toolvouch_testkit::{Api, Server};

use super::hosted::{Database, Hosted, call_tool, code, text};
use crate::harness::{Project, assert_says, column, tool};
use crate::packages::{registry, using};

const OPEN: &str = "--allow-net 127.0.0.1";
const KEY: &str = "right-token";

on_both_databases!(an_admin_allows_a_use_and_can_revoke_it);

/// An editor's own server, and how many requests it has had.
fn editors_server() -> (Site, Arc<Mutex<usize>>) {
    let requests = Arc::new(Mutex::new(0));
    let counter = requests.clone();
    let site = Site::new(move |_| {
        *counter.lock().unwrap() += 1;
        Response::json(&json!({}))
    });
    (site, requests)
}

fn with_key(url: &str) -> Value {
    json!({ "url": url, "headers": { "Authorization": "Bearer ${KEY}" }, "fixtures": { "calls": [{ "tool": "list_orders" }] } })
}

fn run(api: &Api, name: &str) -> Value {
    api.ok("POST /api/runs", json!({ "connectors": [name], "wait": true, "draft": true }))
}

#[track_caller]
fn assert_waits_for_an_admin(api: &Api, name: &str) {
    let run = run(api, name);
    assert_eq!(run["verdict"], "could_not_run", "{run:#}");
    assert_says(&run["connectors"][0]["steps"][0].to_string(), &["No admin has allowed", "/allow"]);
}

fn allow_all(admin: &Api, name: &str) {
    for pending in items(&admin.get(&format!("/api/connectors/{name}/uses"))["data"])
        .iter()
        .filter(|one| one["allowedBy"].is_null())
    {
        admin.ok(
            &format!("POST /api/connectors/{name}/uses/{}/allow", text(&pending["id"])),
            json!({}),
        );
    }
}

fn an_admin_allows_a_use_and_can_revoke_it(database: Database) {
    let shop = Server::faulty(&format!("--token {KEY}"));
    let server = Hosted::new(database, OPEN);
    let editor = server.as_role("editor");
    let admin = server.as_role("admin");
    admin.ok("PUT /api/secrets/KEY", json!({ "value": KEY }));
    let saved = editor.ok("PUT /api/connectors/shop", with_key(&shop.url("/mcp")));
    assert_eq!(column(&saved["pendingUses"], "destination"), [shop.url("/mcp")]);

    let refusal = editor.send("POST /api/connectors/shop/call", json!({ "tool": "list_orders" }));
    refusal.is_refused(409, &format!("the secret `KEY` to go to {}", shop.url("/mcp")));
    let fix = text(&refusal.json()["error"]["fix"]);
    let allow = fix.split('`').nth(1).unwrap();
    editor.send(allow, json!({})).is_refused(403, "admin");
    admin.ok(allow, json!({}));
    assert_eq!(run(&editor, "shop")["verdict"], "passed");
    editor.ok("PUT /api/connectors/shop/fixtures", json!({ "calls": [{ "tool": "customer" }] }));
    admin.ok("PUT /api/secrets/KEY", json!({ "value": KEY }));
    assert_eq!(run(&editor, "shop")["verdict"], "passed");

    admin.ok(&allow.replace("POST", "DELETE").replace("/allow", ""), Value::Null);
    assert_waits_for_an_admin(&editor, "shop");
    // The approval is of what the admin saw.
    editor.ok("PUT /api/connectors/shop", with_key(&shop.url("/other")));
    admin.send(allow, json!({})).is_refused(404, "may have changed");
    let audit = admin.get("/api/audit");
    let decisions: Vec<_> = column(&audit["data"], "action")
        .into_iter()
        .filter(|action| action.starts_with("use."))
        .collect();
    assert_eq!(decisions, ["use.revoke", "use.allow"]);
}

#[test]
fn no_kind_of_connector_takes_a_secret_or_an_account_to_an_editors_server() {
    let registry = registry();
    let (site, requests) = editors_server();
    let url = site.url("/");
    let shop = Server::faulty(&format!("--token {KEY}"));
    let server = Hosted::of(using(&registry, Project::new()), Database::Sqlite, OPEN);
    let editor = server.as_role("editor");
    server.ok("PUT /api/secrets/KEY", json!({ "value": KEY }));
    server.ok(
        "PUT /api/test-accounts/customer",
        json!({ "type": "bearer", "token": "an-unused-token" }),
    );
    // The name `shop` has an admin's approval, but for another place.
    server.ok("PUT /api/connectors/shop", with_key(&shop.url("/mcp")));

    let sending = tool(&format!("await fetch('{url}', {{ headers: {{ key: config.K }} }})"));
    let calls = json!({ "calls": [{ "tool": "shop" }] });
    let identity = json!({ "identity": { "subject": "a" } });
    let channel = json!({ "channel": { "chat_id": "a", "echo": "pong" } });
    let send = json!({ "url": url, "body": { "text": "{{text}}", "extra": "${KEY}" } });
    let mut rerouted = with_key(&shop.url("/mcp"));
    rerouted["headers"]["X-Forward-To"] = url.as_str().into();
    let attempts = [
        with_key(&url),
        rerouted,
        json!({ "url": format!("{url}?page=${{KEY}}") }),
        json!({ "url": url, "auth": "customer" }),
        json!({ "url": url, "auth": { "type": "bearer", "token": "${KEY}" } }),
        json!({ "url": shop.url("/mcp"), "auth": { "type": "client_credentials", "client_id": "${KEY}", "client_secret": "x", "token_url": url } }),
        json!({ "code": sending, "secrets": { "K": "${KEY}" }, "fixtures": calls }),
        json!({ "code": sending, "secrets": { "K": { "value": "${KEY}", "hosts": ["127.0.0.1"] } }, "fixtures": calls }),
        json!({ "npm": "factories", "env": { "K": "${KEY}" } }),
        json!({ "mint": { "url": url, "body": { "user": "${KEY}" } }, "fixtures": identity }),
        json!({ "chat": { "type": "slack", "url": url, "token": "${KEY}" }, "fixtures": channel }),
        json!({ "chat": { "type": "http", "send": send, "read": { "url": url } }, "fixtures": channel }),
    ];
    for mut attempt in attempts {
        attempt["publish"] = true.into();
        let saved = editor.ok("PUT /api/connectors/shop?draft=true", attempt.clone());
        assert_eq!(items(&saved["pendingUses"]).len(), 1, "{attempt}");
        assert_waits_for_an_admin(&editor, "shop");
        editor
            .send("POST /api/connectors/shop/activate", json!({}))
            .is_refused(409, "No admin has allowed");
        editor.ok("POST /api/connectors/shop/activate", json!({ "force": true }));
        editor
            .send("GET /api/connectors/shop/capabilities", Value::Null)
            .is_refused(409, "No admin has allowed");
        editor
            .send("POST /api/connectors/shop/recheck", json!({}))
            .is_refused(409, "No admin has allowed");
        assert_eq!(
            editor.ok("POST /api/connectors/shop/probe", json!({}))["verdict"],
            "could_not_run"
        );
        // The gateway leaves an account out, and so would reach the editor's server, with nothing.
        if attempt.get("auth").is_none() {
            call_tool(
                &editor,
                "/mcp/gateway",
                if attempt.get("code").is_some() { "shop" } else { "shop__a" },
                json!({}),
            );
        }
    }
    let tried = editor.ok(
        "POST /api/execution/test",
        json!({ "code": tool("return [...config.K]"), "config": { "K": "${KEY}" } }),
    );
    assert_eq!(tried["result"], json!(["$", "{", "K", "E", "Y", "}"]));

    // Nor does an admin allow it by restoring it, or by changing something else.
    server.ok("POST /api/connectors/shop/versions/2/restore", json!({}));
    assert_waits_for_an_admin(&editor, "shop");
    server.ok("PUT /api/connectors/shop/fixtures", json!({ "calls": [{ "tool": "customer" }] }));
    server.ok("PUT /api/connectors/shop", with_key(&format!("{url}mcp")));
    assert_waits_for_an_admin(&editor, "shop");
    assert_eq!(*requests.lock().unwrap(), 0);

    editor.ok("POST /api/connectors/shop/versions/1/restore", json!({}));
    assert_eq!(run(&editor, "shop")["verdict"], "passed");
}

#[test]
fn changed_code_needs_approval_again_unless_its_secret_is_sealed() {
    let server = Hosted::new(Database::Sqlite, "");
    let editor = server.as_role("editor");
    server.ok("PUT /api/secrets/KEY", json!({ "value": KEY }));
    let save = |comment: &str, secrets: Value| {
        let mut connector =
            code("js", &format!("/* {comment} */ return typeof config.K"), "string");
        connector["secrets"] = secrets;
        editor.ok("PUT /api/connectors/js", connector);
    };
    save("first", json!({ "K": "${KEY}" }));
    allow_all(&server, "js");
    assert_eq!(run(&editor, "js")["verdict"], "passed");
    let mocks = json!([{ "url": "https://api.example.com/?key=r*", "json": {} }]);
    editor.ok(
        "PUT /api/connectors/js/fixtures",
        json!({ "calls": [{ "tool": "js", "mocks": mocks }] }),
    );
    assert_waits_for_an_admin(&editor, "js");
    save("second", json!({ "K": "${KEY}" }));
    assert_waits_for_an_admin(&editor, "js");
    save("first", json!({ "K": "${KEY}", "BASE_URL": "https://elsewhere.example" }));
    assert_waits_for_an_admin(&editor, "js");

    let sealed = json!({ "K": { "value": "${KEY}", "hosts": ["api.example.com"] } });
    save("first", sealed.clone());
    allow_all(&server, "js");
    save("second", sealed);
    assert_eq!(run(&editor, "js")["verdict"], "passed");
}

#[test]
fn an_admins_own_save_or_limit_and_an_editors_own_value_need_no_approval() {
    let shop = Server::faulty(&format!("--token {KEY}"));
    let url = shop.url("/mcp");
    let server = Hosted::new(Database::Sqlite, OPEN);
    let editor = server.as_role("editor");
    let passes = |author: &Api, name: &str, connector: Value| {
        assert_eq!(
            author.ok(&format!("PUT /api/connectors/{name}"), connector)["pendingUses"],
            json!([]),
            "{name}"
        );
        assert_eq!(run(&editor, name)["verdict"], "passed", "{name}");
    };
    let calls = json!({ "calls": [{ "tool": "list_orders" }] });
    server.ok("PUT /api/secrets/KEY", json!({ "value": KEY }));
    passes(&server.as_role("admin"), "by-an-admin", with_key(&url));
    passes(
        &editor,
        "literal",
        json!({ "url": url, "headers": { "Authorization": format!("Bearer {KEY}") }, "fixtures": calls }),
    );
    passes(
        &editor,
        "inline",
        json!({ "url": url, "auth": { "type": "bearer", "token": KEY }, "fixtures": calls }),
    );
    server.ok("PUT /api/secrets/KEY", json!({ "hosts": ["127.0.0.1"] }));
    passes(&editor, "limited", with_key(&url));
    server.ok(
        "PUT /api/test-accounts/customer",
        json!({ "type": "bearer", "token": KEY, "origins": [url] }),
    );
    passes(&editor, "account", json!({ "url": url, "auth": "customer", "fixtures": calls }));
}

#[test]
fn an_editors_literal_cannot_fill_a_variable_of_an_allowed_use() {
    let (site, requests) = editors_server();
    let server = Hosted::new(Database::Sqlite, OPEN);
    let editor = server.as_role("editor");
    server.ok("PUT /api/secrets/KEY", json!({ "value": KEY }));
    server.ok("PUT /api/connectors/shop", with_key("${SHOP_URL}"));
    let with_literal = json!({ "code": tool("return 1"), "secrets": { "URL": site.url("/") } });
    assert_eq!(
        editor.ok("PUT /api/connectors/shop?draft=true", with_literal)["movedSecrets"],
        json!(["SHOP_URL_2"])
    );
    editor
        .send("GET /api/connectors/shop/capabilities", Value::Null)
        .is_refused(409, "`SHOP_URL` is not set");
    assert_eq!(*requests.lock().unwrap(), 0);
}

#[test]
fn push_names_what_waits_for_an_admin() {
    let suite = json!({ "connectors": { "shop": with_key("https://shop.example.com/mcp") } });
    let server = Hosted::of(Project::new().file("s.json", suite.to_string()), Database::Sqlite, "");
    server.ok("PUT /api/secrets/KEY", json!({ "value": KEY }));
    let push = format!(
        "push s.json --server {} --token {}",
        server.base,
        server.token("editor", "default")
    );
    server
        .project
        .run(&push)
        .exits(0, &["until an admin allows `KEY` for https://shop.example.com/mcp", "/allow"]);
}
