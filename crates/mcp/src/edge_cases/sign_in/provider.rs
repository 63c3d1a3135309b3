//! The rules for a provider's metadata (RFC 8414 and OpenID Connect Discovery).

use serde_json::Value;
use toolvouch_core::model::finding::{Rule, Violation};
use url::Url;

use super::fields::Fields;
use crate::oauth::challenge::Challenge;
use crate::oauth::discovery::{OFFLINE_ACCESS, texts};

const PKCE: &str = "code_challenge_methods_supported";
const OPENID_SCOPES: [&str; 6] = ["openid", "profile", "email", "address", "phone", OFFLINE_ACCESS];

pub(super) fn review(metadata: &Value, issuer: &str, server: &Url) -> Vec<Violation> {
    let mut fields = Fields {
        metadata,
        title: "the provider's metadata",
        rule: Rule::BAD_PROVIDER_METADATA,
        server,
        violations: Vec::new(),
    };
    for key in ["issuer", "token_endpoint", "response_types_supported"] {
        fields.require(key);
    }
    fields.check_types();
    if let Some(claimed) = metadata["issuer"].as_str() {
        check_issuer(&mut fields, claimed, issuer);
    }
    let is_for_machines = fields.lists("grant_types_supported", "client_credentials") == Some(true);
    match fields.lists("grant_types_supported", "authorization_code") {
        Some(false) if is_for_machines => {}
        Some(false) => fields.report("grant_types_supported", "lacks `authorization_code`", None),
        Some(true) | None => check_code_flow(&mut fields),
    }
    let methods = texts(&metadata["token_endpoint_auth_methods_supported"]);
    if methods.iter().any(|method| method == "private_key_jwt" || method == "client_secret_jwt") {
        let key = "token_endpoint_auth_signing_alg_values_supported";
        if fields.lists(key, "none") == Some(true) {
            fields.report(key, "must not have `none`", None);
        }
    }
    fields.violations
}

fn check_issuer(fields: &mut Fields<'_>, claimed: &str, named: &str) {
    let is_origin = Url::parse(named).is_ok_and(|url| url.path() == "/");
    if claimed == named {
        if claimed.contains('?') {
            fields.report("issuer", "has a query", Some(claimed));
        }
    } else if is_origin && claimed.trim_end_matches('/') == named.trim_end_matches('/') {
        let problem = format!("differs from the server's {named} by its last slash");
        fields.report_as(Rule::METADATA_MISMATCH, "issuer", &problem, Some(claimed));
    } else {
        let quote = format!("{claimed}, and not {named}");
        fields.report("issuer", "is not the one that the server names", Some(&quote));
    }
}

fn check_code_flow(fields: &mut Fields<'_>) {
    fields.require("authorization_endpoint");
    if fields.lists("response_types_supported", "code") == Some(false) {
        fields.report("response_types_supported", "lacks `code`", None);
    }
    match fields.lists(PKCE, "S256") {
        Some(true) => {}
        Some(false) => fields.report_as(Rule::NO_PKCE, PKCE, "lacks `S256`", None),
        None => {
            fields.report_as(Rule::NO_PKCE, PKCE, "is missing, so it does not list `S256`", None)
        }
    }
}

/// What the provider says, against what the server says.
pub(super) fn compare(provider: &Value, resource: &Value, challenge: &Challenge) -> Vec<Violation> {
    let mut violations = Vec::new();
    let offered = texts(&provider["scopes_supported"]);
    // An OpenID provider often lists only the standard scopes, whatever else it grants.
    if !offered.iter().all(|scope| OPENID_SCOPES.contains(&scope.as_str())) {
        let mut unknown = [texts(&resource["scopes_supported"]), challenge.scopes()].concat();
        unknown.retain(|scope| !offered.contains(scope) && scope != OFFLINE_ACCESS);
        unknown.sort();
        unknown.dedup();
        if !unknown.is_empty() {
            let message = "The server asks for scopes that its provider does not list";
            violations
                .push(Violation::new(Rule::METADATA_MISMATCH, message).quoting(unknown.join(" ")));
        }
    }
    if let Some((served, name)) =
        provider["protected_resources"].as_array().zip(resource.get("resource"))
        && !served.contains(name)
    {
        let message =
            "In the provider's metadata, `protected_resources` lacks the server's `resource`";
        violations.push(Violation::new(Rule::METADATA_MISMATCH, message));
    }
    violations
}

pub(super) fn registers_clients(metadata: &Value) -> bool {
    metadata["registration_endpoint"].is_string()
        || metadata["client_id_metadata_document_supported"] == true
}
