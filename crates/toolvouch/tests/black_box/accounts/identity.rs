use serde_json::{Value, json};

use super::storefront::{CUSTOMER, PASSWORD, Storefront, assert_holds_none, log_in};
use crate::harness::{Project, SHIPPED};

const STEP: &str = "identity_subject";

fn of(connector: Value) -> Project {
    Project::new()
        .file("toolvouch.json", json!({ "connectors": { "shop": connector } }).to_string())
}

#[test]
fn a_wrong_subject_or_claim_fails_this_step_alone() {
    let shop = Storefront::start();
    let check = |identity: &str, password: &str| {
        let auth = format!(
            "{{ type: password, grant: password, client_id: direct, username: {CUSTOMER}, password: {password} }}"
        );
        let connector = format!(
            "{{ url: '{}', auth: {auth}, fixtures: {{ calls: [{SHIPPED}], identity: {identity} }} }}",
            shop.url
        );
        Project::new()
            .file("toolvouch.yaml", format!("connectors: {{ shop: {connector} }}"))
            .check("")
    };
    let right =
        check(&format!("{{ subject: {CUSTOMER}, claims: {{ client_id: direct }} }}"), PASSWORD);
    let said = right.passes().step(STEP)["message"].to_string();
    crate::harness::assert_says(
        &said,
        &["its signature", "`sub`", "`iss`", "`aud`", "`client_id`", "`exp`"],
    );
    check("{ subject: test-customer-2 }", PASSWORD)
        .fails_at(STEP, &["`sub` is \"test-customer-1\"", "test-customer-2"]);
    check(&format!("{{ subject: {CUSTOMER}, claims: {{ plan: gold }} }}"), PASSWORD)
        .fails_at(STEP, &["`plan` is missing"]);
    assert_eq!(
        check("{ subject: anybody }", "not-the-one").fails_at("auth", &[]).step(STEP)["status"],
        "not_run"
    );
}

#[test]
fn a_minted_token_must_be_signed_by_the_provider_and_still_good() {
    let shop = Storefront::start();
    let mint = |fault: &str| {
        json!({ "url": format!("{}/mint", shop.control.base), "headers": { "X-Api-Key": "${KEY}" }, "token_path": "data.jwt",
            "body": { "user": { "id": "${WHO}" }, "fault": fault }, "jwks_url": format!("{}/keys", shop.control.base) })
    };
    let check = |mint: Value, key| {
        let identity = json!({ "subject": CUSTOMER, "claims": { "aud": "shop", "plan": "gold" } });
        of(json!({ "mint": mint, "fixtures": { "identity": identity } }))
            .env("KEY", key)
            .env("WHO", CUSTOMER)
            .check("")
    };
    let with = |key: &str, value: Option<&str>| {
        let mut mint = mint("none");
        let keys = mint.as_object_mut().unwrap();
        keys.remove(key);
        keys.extend(value.map(|value| (key.to_owned(), value.into())));
        check(mint, "mint-key-123")
    };
    assert_eq!(
        check(mint("none"), "mint-key-123").passes().step("tools_list")["status"],
        "not_applicable"
    );
    check(mint("signature"), "mint-key-123").fails_at(STEP, &["signature does not verify"]);
    check(mint("unsigned"), "mint-key-123").fails_at(STEP, &["\"none\""]);
    check(mint("expired"), "mint-key-123").fails_at(STEP, &["expired"]);
    check(mint("none"), "another-key").fails_at(STEP, &["401", "unknown key"]);
    let misplaced = with("token_path", Some("jwt"));
    assert_holds_none(
        &misplaced.fails_at(STEP, &["`$.jwt`", "`data`"]).report.to_string(),
        &shop.seen("issued"),
    );
    with("jwks_url", None).is("could_not_run", 3).stops_at(STEP, &["`jwks_url`"]);
}

#[test]
fn a_minted_token_must_be_from_this_provider_and_for_this_server() {
    let shop = Storefront::start();
    let server = toolvouch_testkit::Server::faulty("");
    let check = |url: Option<String>, overrides: Value| {
        let mint = json!({
            "url": format!("{}/mint", shop.control.base),
            "headers": { "X-Api-Key": "mint-key-123" },
            "body": { "user": { "id": CUSTOMER }, "overrides": overrides },
            "token_path": "data.jwt",
            "jwks_url": format!("{}/keys", shop.control.base),
        });
        let mut connector =
            json!({ "mint": mint, "fixtures": { "identity": { "subject": CUSTOMER } } });
        if let Some(url) = url {
            connector["url"] = url.into();
        }
        of(connector).check("")
    };
    let url = || Some(server.url("/mcp"));
    for audience in [json!(url()), json!(["another-service", server.url("")])] {
        let said =
            check(url(), json!({ "aud": audience })).passes().step(STEP)["message"].to_string();
        crate::harness::assert_says(&said, &["`iss`", "`aud`"]);
    }
    check(url(), json!({})).fails_at(STEP, &["`aud` is \"shop\""]);
    check(url(), json!({ "aud": url(), "iss": "https://other.example" }))
        .fails_at(STEP, &["`iss`"]);
    check(None, json!({})).is("could_not_run", 3).stops_at(STEP, &["\"shop\"", "`claims`"]);
    check(None, json!({ "aud": null })).fails_at(STEP, &["no `aud`"]);
}

#[test]
fn an_opaque_token_is_checked_with_its_provider() {
    let shop = Storefront::start();
    let connector = |auth: &Value, subject: &str| json!({ "auth": auth, "fixtures": { "identity": { "subject": subject } } });
    let project = of(connector(
        &json!({ "type": "oauth", "issuer": shop.issuer, "scopes": "openid" }),
        CUSTOMER,
    ));
    project.check("").fails_at(STEP, &["toolvouch login shop"]);
    assert_eq!(log_in(&project, "shop", |page| shop.consent(page)).0, 0);
    assert!(project.check("").passes().step(STEP)["message"].to_string().contains("introspection"));

    let fixed = json!({ "type": "bearer", "issuer": shop.issuer, "token": shop.seen("issued")[2] });
    assert!(
        of(connector(&fixed, CUSTOMER)).check("").passes().step(STEP)["message"]
            .to_string()
            .contains("userinfo")
    );
    of(connector(&fixed, "test-customer-2")).check("").fails_at(STEP, &["`sub`"]);
}

#[test]
fn with_no_provider_it_could_not_run() {
    let project = of(json!({ "fixtures": { "identity": { "subject": CUSTOMER } } }));
    project.check("").is("could_not_run", 3).stops_at(STEP, &["no provider", "`mint`"]);
}
