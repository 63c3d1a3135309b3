use serde_json::json;
use toolvouch_testkit::Server;

use super::storefront::{CUSTOMER, Storefront, log_in, visit};
use crate::harness::{Project, SHIPPED, assert_says, column};

fn robot(more: &str) -> String {
    format!(
        "{{ type: client_credentials, client_id: robot, client_secret: 'robot-secret+/=', {more} }}"
    )
}

#[test]
fn each_failure_names_its_exchange_its_cause_and_its_fix() {
    let shop = Storefront::start();
    let fails = |account: &str, saying: &[&str]| {
        _ = shop.project(account).check("").fails_at("auth", saying)
    };
    let wrong_secret =
        "{ type: client_credentials, client_id: robot, client_secret: not-the-secret }";
    fails(
        wrong_secret,
        &["The token request at", "401", "invalid_client", "Check the account's `client_id`"],
    );
    shop.project(wrong_secret).run("check").exits(1, &["/token (token request) -> 401"]);
    let direct = |client| {
        format!(
            "{{ type: password, grant: password, client_id: {client}, username: {CUSTOMER}, password: not-it-at-all }}"
        )
    };
    fails(&direct("direct"), &["invalid_grant", "this username and password"]);
    fails(&direct("website"), &["The token request at", "grant type"]);
    fails(&robot(&format!("resource: '{}/'", shop.url)), &["invalid_target", "with the provider"]);
    fails(
        &robot(&format!("issuer: '{}'", shop.decoy)),
        &["The server names the provider", "`issuer`"],
    );
    fails(&robot(&format!("origins: '{}'", shop.decoy)), &["so nothing was sent"]);
    fails(
        &robot(&format!("token_url: '{}/nothing'", shop.issuer)),
        &["404", "this is the token endpoint"],
    );
    fails("{ type: bearer, token: not-a-token }", &["fixed token", "401", "Renew"]);

    let asked = format!("`{}`", shop.url);
    let expected = format!("`{}/`", shop.url);
    shop.set(json!({ "audience": format!("{}/", shop.url) }));
    fails(
        &robot(""),
        &["issued a token", "refused it with HTTP 401", &format!("audience is {asked}"), &expected],
    );
    assert_eq!(shop.seen("grants").len(), 1, "a new token that is refused is not asked for again");
}

#[test]
fn a_server_with_no_metadata_lists_the_urls_tried() {
    let server = Server::faulty("bare-unauthorized");
    let checked = Project::with_shop(
        &format!("url: '{}', auth: {{ type: oauth }}", server.url("/mcp")),
        &[SHIPPED],
    )
    .check("");
    let tried = column(&checked.step("auth")["exchanges"], "url");
    assert_eq!(tried.len(), 5);
    checked.fails_at("auth", &tried).fails_at("auth", &["Discovery found no provider", "`issuer`"]);
}

#[test]
fn login_uses_no_callback_that_is_not_the_providers() {
    let shop = Storefront::start();
    let project = shop.project("{ type: oauth }");
    let (code, page) = log_in(&project, "shop", |page| {
        let callback = shop.consent(page);
        assert_says(&visit(&callback.replace("state=", "state=x")).text, &["not the sign-in"]);
        callback.replace("iss=http", "iss=https")
    });
    assert!(code == 3 && page.contains("its code was not used"), "{page}");
    let (code, page) = log_in(&project, "shop", |page| {
        shop.consent(page).replace("code=", "error=access_denied&x=")
    });
    assert!(code == 3 && page.contains("access_denied"), "{page}");
    assert!(shop.seen("grants").is_empty());
    project.run("login shoop").exits(2, &["No connector signs in as `shoop`", "`shop`"]);
}

#[test]
fn what_the_checker_lacks_is_never_the_servers_failure() {
    let shop = Storefront::start();
    let lacks = |project: Project, step, saying| {
        project.check("").is("could_not_run", 3).stops_at(step, &[saying]);
    };
    lacks(shop.project("{ type: bearer, token: '${UNSET}' }"), "config", "`UNSET` is not set");
    lacks(shop.project("{ type: password, username: someone }"), "config", "has no password");
    lacks(
        shop.project("{ type: client_credentials, client_id: a, private_key: nonsense }"),
        "config",
        "openssl",
    );
    lacks(
        shop.project(&robot(&format!("resource: '{}'", shop.decoy))),
        "config",
        "a different origin",
    );
    lacks(
        shop.project(&robot("")).env("TOOLVOUCH_DATA", "toolvouch.yaml"),
        "auth",
        "Grants cannot be stored",
    );
    let keyed = shop.project(&robot("")).env("TOOLVOUCH_SECRET_KEY", "the first of two keys");
    assert_eq!(keyed.check("").step("auth")["status"], "passed");
    lacks(
        keyed.env("TOOLVOUCH_SECRET_KEY", "the second of two keys"),
        "auth",
        "with a different key",
    );
}
