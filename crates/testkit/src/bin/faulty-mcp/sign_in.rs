//! The bearer token, the challenge and the two metadata documents. The shop is its own provider.

use axum::Json;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use crate::{Fault, Switches};

pub const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
pub const PROVIDER_METADATA: &str = "/.well-known/oauth-authorization-server";

pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

pub fn is_signed_in(switches: &Switches, headers: &HeaderMap) -> bool {
    let Some(right) = &switches.token else { return true };
    header(headers, "authorization").strip_prefix("Bearer ").is_some_and(|token| {
        token == right
            || switches.has(Fault::AcceptsAnyToken)
            || switches.has(Fault::TrustsAnyJwt) && token.split('.').count() == 3
    })
}

pub fn challenge(switches: &Switches, headers: &HeaderMap) -> Response {
    if switches.has(Fault::BadTokenStatus) && headers.contains_key("authorization") {
        return (StatusCode::INTERNAL_SERVER_ERROR, "jwt malformed").into_response();
    }
    let path =
        if switches.has(Fault::NamesMissingMetadata) { "/metadata" } else { RESOURCE_METADATA };
    let challenge = format!("Bearer resource_metadata=\"{}{path}\"", origin(switches, headers));
    let caller = header(headers, "authorization").trim_start_matches("Bearer ");
    let body = format!("unknown caller {caller}");
    (StatusCode::UNAUTHORIZED, [("www-authenticate", challenge)], body).into_response()
}

pub fn resource_metadata(switches: &Switches, headers: &HeaderMap) -> Json<Value> {
    let resource = if switches.has(Fault::BadResourceMetadata) {
        "ORIGIN/api"
    } else if switches.has(Fault::MetadataMismatch) {
        "ORIGIN/mcp/"
    } else {
        "ORIGIN"
    };
    let metadata = json!({
        "resource": resource,
        "authorization_servers": ["ORIGIN"],
        "scopes_supported": ["orders.read"],
    });
    changed(&metadata, &switches.resource_metadata, &origin(switches, headers))
}

pub fn provider_metadata(switches: &Switches, headers: &HeaderMap) -> Json<Value> {
    let metadata = json!({
        "issuer": if switches.has(Fault::BadProviderMetadata) { "ORIGIN/tenant" } else { "ORIGIN" },
        "authorization_endpoint": "ORIGIN/authorize",
        "token_endpoint": "ORIGIN/token",
        "registration_endpoint": "ORIGIN/register",
        "scopes_supported": ["orders.read", "orders.write"],
        "response_types_supported": ["code"],
        "code_challenge_methods_supported": [if switches.has(Fault::NoPkce) { "plain" } else { "S256" }],
    });
    changed(&metadata, &switches.provider_metadata, &origin(switches, headers))
}

fn origin(switches: &Switches, headers: &HeaderMap) -> String {
    let scheme = if switches.certificate.is_some() { "https" } else { "http" };
    format!("{scheme}://{}", header(headers, "host"))
}

fn changed(metadata: &Value, changes: &str, origin: &str) -> Json<Value> {
    let read = |text: &str| -> Map<String, Value> {
        serde_json::from_str(&text.replace("ORIGIN", origin)).expect("it is an object")
    };
    let mut fields = read(&metadata.to_string());
    fields.extend(read(changes));
    fields.retain(|_, value| !value.is_null());
    Json(fields.into())
}
