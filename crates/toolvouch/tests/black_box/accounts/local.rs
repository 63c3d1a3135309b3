use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;
use toolvouch_testkit::root;

use super::storefront::{
    ALWAYS_REFRESH, CUSTOMER, PASSWORD, Storefront, assert_holds_none, log_in,
};
use crate::harness::{Project, SHIPPED, assert_says, column};
use crate::server::hosted::{ERAS, sdk};

const OAUTH: &str = "{ type: oauth }";

fn with_password(more: &str) -> String {
    format!("{{ type: password, username: {CUSTOMER}, password: '${{PW}}', {more} }}")
}

/// Every file under the project, which is also the user's home.
fn everything_in(project: &Project) -> String {
    let files = walkdir::WalkDir::new(project.path(""))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .map(|file| String::from_utf8_lossy(&std::fs::read(file.path()).unwrap()).into_owned())
        .collect()
}

#[test]
fn the_example_passes_after_one_consent_and_catches_the_wrong_order() {
    let shop = Storefront::start();
    let suite = std::fs::read(root().join("examples/storefront/toolvouch.yaml")).unwrap();
    let project = Project::new()
        .file("toolvouch.yaml", suite)
        .env("SHOP_URL", shop.url.trim_end_matches("/mcp"));
    let first = project.check("--filter order");
    first.fails_at("auth", &["Nobody has given `customer` consent", "`toolvouch login customer`"]);
    assert_eq!(first.step("reachable")["status"], "passed");

    let (code, page) = log_in(&project, "customer", |page| shop.consent_in_a_browser(page));
    assert!(code == 0 && page.contains("automatically"), "{page}");
    let checked = project.check("--html r.html --junit r.xml --markdown r.md --trace r.jsonl");
    assert_eq!(column(&checked.passes().connector()["steps"], "status"), ["passed"; 8]);
    assert_eq!(
        column(&checked.step("auth")["exchanges"], "purpose").last(),
        Some(&"refresh"),
        "`identity` needs a token that is minted now"
    );
    assert_says(&project.read("r.md"), &["/token (refresh) -> 200"]);
    assert_holds_none(
        &(everything_in(&project) + &checked.report.to_string()),
        &shop.seen("issued"),
    );
    for entry in walkdir::WalkDir::new(project.path(".local/share/toolvouch")) {
        assert_eq!(entry.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }

    shop.set(json!({ "wrongOrder": true }));
    let wrong = project.check("--filter order");
    assert_eq!(
        wrong.fails_at("fixture_call", &["AB-77 has shipped"]).step("smoke_call")["status"],
        "passed"
    );
}

#[test]
fn a_consent_outlasts_its_tokens_until_it_is_revoked() {
    let shop = Storefront::start();
    let project = shop.project(OAUTH);
    shop.set(json!({ "tokenSeconds": 1 }));
    assert_eq!(log_in(&project, "shop", |page| shop.consent(page)).0, 0);
    shop.set(json!({ "tokenSeconds": 300 }));
    shop.wait_until_tokens_expire();
    let how = || project.check("").passes().step("auth")["message"].to_string();
    assert_says(&how(), &["a refreshed token"]);
    assert_says(&how(), &["a stored token"]);
    shop.set(json!({ "blockedTokens": shop.seen("issued") }));
    assert_says(&how(), &["a refreshed token"]);

    shop.revoke();
    for _ in 0..2 {
        project.check("").fails_at("auth", &["invalid_grant", "revoked", "`toolvouch login shop`"]);
    }
    assert_eq!(shop.refreshes(), 3);
    assert_eq!(log_in(&project, "shop", |page| shop.consent(page)).0, 0);
    project.run("call shop list_orders").exits(0, &["Teapot"]);
    let verify = Some(("verify_tenant_private_tools", json!({})));
    let over_stdio = sdk(&project, ERAS[0], r#"["toolvouch", "mcp"]"#, "", verify);
    assert_eq!(over_stdio["result"]["structuredContent"]["verdict"], "passed", "{over_stdio}");
    project.run("login shop --forget").exits(0, &["Deleted the stored grants"]);
    project.check("").fails_at("auth", &["Nobody has given"]);
}

#[test]
fn twenty_runs_at_once_never_replay_a_refresh_token() {
    let shop = Storefront::start();
    shop.set(json!({ "tokenSeconds": ALWAYS_REFRESH }));
    let connector = |number| {
        format!(
            "  c{number}: {{ url: '{}', auth: customer, fixtures: {{ calls: [{SHIPPED}] }} }}\n",
            shop.url
        )
    };
    let connectors: String = (0..10).map(connector).collect();
    let project = Project::new().file(
        "toolvouch.yaml",
        format!("accounts: {{ customer: {OAUTH} }}\nconnectors:\n{connectors}"),
    );
    assert_eq!(log_in(&project, "customer", |page| shop.consent(page)).0, 0);
    let at_once = |processes, line: &str| {
        let started: Vec<_> = (0..processes)
            .map(|_| project.command(line).stdout(Stdio::piped()).spawn().unwrap())
            .collect();
        for output in started.into_iter().map(|process| process.wait_with_output().unwrap()) {
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        }
    };
    at_once(2, "check");
    at_once(20, "check --only c0");
    assert!(shop.refreshes() >= 40);
}

#[test]
fn a_password_needs_no_consent_by_hand_and_steps_up_by_itself() {
    let shop = Storefront::start();
    let settings = format!("url: '{}', auth: {}, timeout: 2m", shop.url, with_password(""));
    let calls = [SHIPPED, "{ tool: request_invoice, args: { order_number: AB-77 } }"];
    let project = Project::with_shop(&settings, &calls).env("PW", PASSWORD);
    project.check("--trace r.jsonl").passes();
    project.check("").passes();
    assert_eq!(shop.seen("grants"), ["authorization_code"; 2]);
    assert_holds_none(
        &everything_in(&project),
        &[shop.seen("issued"), vec![PASSWORD.to_owned()]].concat(),
    );

    let project = project.env("PW", "not-the-password");
    project
        .check("")
        .fails_at("auth", &["asked for the password again", "Wrong username", "set its password"]);
    let project = project.env("TOOLVOUCH_BROWSER", "/no/such/browser");
    project.check("").is("could_not_run", 3).stops_at("auth", &["TOOLVOUCH_BROWSER"]);
}

#[test]
fn a_person_is_asked_again_for_a_scope_that_a_call_needs() {
    let shop = Storefront::start();
    let calls = ["{ tool: request_invoice, args: { order_number: AB-77 } }", SHIPPED];
    let project = Project::with_shop(&format!("url: '{}', auth: {OAUTH}", shop.url), &calls);
    assert_eq!(log_in(&project, "shop", |page| shop.consent(page)).0, 0);
    let checked = project.check("");
    checked.fails_at("auth", &["does not cover the scopes `orders.write`", "toolvouch login shop"]);
    assert_eq!(checked.fixture_statuses(), ["failed", "passed"]);
    assert_eq!(log_in(&project, "shop", |page| shop.consent(page)).0, 0);
    project.check("").passes();
}

#[test]
fn accounts_with_no_pages_sign_in() {
    let shop = Storefront::start();
    let passes = |account: &str, value: &str| {
        let settings = format!("url: '{}', auth: {account}", shop.url);
        Project::with_shop(&settings, &["{ tool: list_orders }"])
            .env("PW", value)
            .check("")
            .passes();
    };
    passes(
        "{ type: client_credentials, client_id: robot, client_secret: '${PW}' }",
        "robot-secret+/=",
    );
    for key in shop.seen("privateKeys") {
        passes("{ type: client_credentials, client_id: signer, private_key: '${PW}' }", &key);
    }
    passes(&with_password("grant: password, client_id: direct"), PASSWORD);
    passes("{ type: bearer, token: '${PW}' }", &shop.seen("issued")[0]);
    assert_eq!(shop.seen("grants"), [vec!["client_credentials"; 4], vec!["password"]].concat());
}

#[test]
fn pointing_a_connector_or_an_account_elsewhere_sends_nothing() {
    let shop = Storefront::start();
    let password = with_password("grant: password, client_id: direct");
    shop.project(&password).env("PW", PASSWORD).check("").passes();
    let token = shop.seen("issued").remove(0);
    let edited = |project: Project, account: &str, url: &str| {
        project.file(
            "toolvouch.yaml",
            format!("connectors: {{ shop: {{ url: '{url}', auth: {account} }} }}"),
        )
    };
    for (account, value) in
        [(OAUTH, ""), (&password, PASSWORD), ("{ type: bearer, token: '${PW}' }", &token)]
    {
        let mut project = shop.project(account).env("PW", value);
        if account == OAUTH {
            assert_eq!(log_in(&project, "shop", |page| shop.consent(page)).0, 0);
        }
        project.check("").passes();
        let grants = shop.seen("grants");
        for path in ["own/own", "own/real", "real/real"] {
            project = edited(project, account, &format!("{}/{path}", shop.decoy));
            let why = match (account, path) {
                (_, "real/real") if !account.contains("bearer") => "but the server is",
                (OAUTH, _) => "Nobody has given",
                _ => "is pinned to",
            };
            project.check("").fails_at("auth", &[why]);
        }
        if account == password {
            let account = with_password(&format!(
                "grant: password, client_id: direct, token_url: '{}/token'",
                shop.decoy
            ));
            project = edited(project, &account, &shop.url);
            project
                .check("")
                .fails_at("auth", &["is pinned to", &shop.issuer, "toolvouch login shop --forget"]);
        }
        assert_eq!(shop.seen("grants"), grants);
    }
    assert_holds_none(
        &shop.seen("decoy").concat(),
        &[shop.seen("issued"), vec![PASSWORD.to_owned()]].concat(),
    );
}
