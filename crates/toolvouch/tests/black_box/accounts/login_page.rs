//! `sign_in_form: true`, at a real provider.

use serde_json::{Value, json};

use super::storefront::{CUSTOMER, PASSWORD, Storefront, log_in};
use crate::harness::{Checked, Project, assert_says};

fn project(url: &str, account: Value) -> Project {
    let shop = json!({ "url": url, "auth": "customer", "fixtures": { "widgets": { "sign_in_form": true } } });
    let suite = json!({ "accounts": { "customer": account }, "connectors": { "shop": shop } });
    Project::new().file("toolvouch.yaml", suite.to_string())
}

#[track_caller]
fn assert_sees_the_form(checked: &Checked, shop: &Storefront) {
    let step = checked.step("sign_in_widget");
    assert_eq!(step["status"], "passed", "{:#}", checked.report);
    assert_says(step["message"].as_str().unwrap(), &[&shop.issuer, "shows the field"]);
    assert!(step["screenshot"].is_string());
}

#[test]
fn the_providers_form_is_found_before_and_after_consent() {
    let shop = Storefront::start();
    let project = project(&shop.url, json!({ "type": "oauth" }));
    assert_sees_the_form(&project.check(""), &shop);
    assert_eq!(log_in(&project, "customer", |page| shop.consent(page)).0, 0);
    assert_sees_the_form(project.check("").passes(), &shop);
}

#[test]
fn the_providers_form_is_found_for_a_password_account() {
    let shop = Storefront::start();
    let project = project(
        &shop.url,
        json!({ "type": "password", "username": CUSTOMER, "password": "${PASSWORD}" }),
    );
    let unset = project.check("");
    assert_says(
        unset.step("sign_in_widget")["message"].as_str().unwrap(),
        &["settings are incomplete"],
    );
    assert_sees_the_form(project.env("PASSWORD", PASSWORD).check("").passes(), &shop);
}
