//! A refresh token that the provider may have used is never sent again.

use std::process::Stdio;

use serde_json::json;
use toolvouch_testkit::{Api, wait_until};

use super::storefront::{ALWAYS_REFRESH, Storefront, log_in, visit};
use crate::harness::{Project, assert_says};
use crate::server::hosted::{Database, Hosted, text};

fn with_consent(shop: &Storefront) -> Project {
    shop.set(json!({ "tokenSeconds": ALWAYS_REFRESH }));
    let project = shop.project("{ type: oauth }");
    assert_eq!(log_in(&project, "shop", |page| shop.consent(page)).0, 0);
    project
}

#[test]
fn after_a_kill_during_a_refresh() {
    let shop = Storefront::start();
    let project = with_consent(&shop);
    shop.set(json!({ "refreshAnswer": "hold", "blockedTokens": shop.seen("issued") }));
    let mut child = project.command("check").stdout(Stdio::null()).spawn().unwrap();
    wait_until("the provider has refreshed", || shop.refreshes() == 1);
    child.kill().and_then(|()| child.wait()).unwrap();

    shop.set(json!({ "refreshAnswer": null }));
    project.check("").fails_at("auth", &["was interrupted", "`toolvouch login shop`"]);
    assert_eq!(log_in(&project, "shop", |page| shop.consent(page)).0, 0);
    project.check("").passes();
    assert_eq!(shop.refreshes(), 2);
}

#[test]
fn after_a_lost_answer() {
    let shop = Storefront::start();
    let project = with_consent(&shop);
    shop.set(json!({ "refreshAnswer": "reset", "blockedTokens": shop.seen("issued") }));
    for _ in 0..2 {
        project.check("").fails_at("auth", &["not sent again", "`toolvouch login shop`"]);
    }
    assert_eq!(shop.refreshes(), 1);
}

#[test]
fn after_a_server_is_killed_during_a_refresh() {
    const OPEN: &str = "--allow-net 127.0.0.1";
    let shop = Storefront::start();
    shop.set(json!({ "tokenSeconds": ALWAYS_REFRESH }));
    let mut server = Hosted::new(Database::Sqlite, OPEN);
    server.ok("PUT /api/connectors/shop", json!({ "url": shop.url, "auth": { "type": "oauth" } }));
    let run = |api: &Api| api.ok("POST /api/runs", json!({ "wait": true })).to_string();
    let page = text(&server.ok("POST /api/test-accounts/shop/consent", json!({}))["url"]);
    assert_eq!(visit(&shop.consent(&page)).status, 200);

    shop.set(json!({ "refreshAnswer": "hold", "blockedTokens": shop.seen("issued") }));
    server.ok("POST /api/runs", json!({}));
    wait_until("the provider has refreshed", || shop.refreshes() == 1);
    server.restart(OPEN);
    shop.set(json!({ "refreshAnswer": null }));
    // Past the dead node's hold on the account.
    server.set_clock(&(jiff::Timestamp::now() + jiff::SignedDuration::from_mins(2)).to_string());
    assert_says(&run(&server), &["was interrupted"]);
    assert_eq!(shop.refreshes(), 1);
}
