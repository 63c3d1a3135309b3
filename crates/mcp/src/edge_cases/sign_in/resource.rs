//! The rules for protected resource metadata (RFC 9728).

use serde_json::Value;
use toolvouch_core::model::finding::{Rule, Violation};
use url::Url;

use super::fields::Fields;
use crate::oauth::challenge::Challenge;
use crate::oauth::discovery::{OFFLINE_ACCESS, canonical, resource_covers, texts};

const PROVIDERS: &str = "authorization_servers";
const MAX_PROVIDERS: usize = 10;

pub(super) fn is_for(metadata: &Value, server: &Url) -> bool {
    metadata["resource"].as_str().is_some_and(|resource| resource_covers(resource, server))
}

pub(super) fn review(metadata: &Value, server: &Url, challenge: &Challenge) -> Vec<Violation> {
    let mut fields = Fields {
        metadata,
        title: "the resource metadata",
        rule: Rule::BAD_RESOURCE_METADATA,
        server,
        violations: Vec::new(),
    };
    fields.require("resource");
    fields.require(PROVIDERS);
    fields.check_types();
    if let Some(resource) = metadata["resource"].as_str() {
        check_resource(&mut fields, resource);
    }
    if metadata[PROVIDERS].as_array().is_some_and(Vec::is_empty) {
        fields.report(PROVIDERS, "is empty", None);
    }
    for issuer in texts(&metadata[PROVIDERS]).iter().take(MAX_PROVIDERS) {
        fields.check_address(PROVIDERS, issuer);
    }
    if fields.lists("bearer_methods_supported", "header") == Some(false) {
        let problem = "lacks `header`, which is the only way that MCP sends a token";
        fields.report("bearer_methods_supported", problem, None);
    }
    if fields.lists("scopes_supported", OFFLINE_ACCESS) == Some(true) {
        let problem =
            "has `offline_access`, which is a scope of the provider and not of the server";
        fields.report_as(Rule::METADATA_MISMATCH, "scopes_supported", problem, None);
    } else if challenge.scopes().iter().any(|scope| scope == OFFLINE_ACCESS) {
        let message = "The challenge asks for `offline_access`, which is a scope of the provider and not of the server";
        fields.violations.push(Violation::new(Rule::METADATA_MISMATCH, message));
    }
    fields.violations
}

fn check_resource(fields: &mut Fields<'_>, resource: &str) {
    let address = canonical(fields.server);
    if resource.contains('#') {
        fields.report("resource", "has a fragment", Some(resource));
    } else if !resource_covers(resource, fields.server) {
        fields.report(
            "resource",
            &format!("is not the server's address, {address}"),
            Some(resource),
        );
    } else if fields.server.path() != "/"
        && resource != address
        && resource.trim_end_matches('/') == address.trim_end_matches('/')
    {
        let problem = format!("differs from the server's address, {address}, by its last slash");
        fields.report_as(Rule::METADATA_MISMATCH, "resource", &problem, Some(resource));
    }
}
