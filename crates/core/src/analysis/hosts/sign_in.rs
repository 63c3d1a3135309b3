//! The rules of a profile about the discovery of a sign-in.

use serde_json::Value;
use url::Url;

use super::evidence::{HostEvidence, Untried};
use crate::json;
use crate::model::finding::Rule;
use crate::model::host_profile::Limits;
use crate::model::sign_in::SignInDiscovery;

type Check = fn(&SignInDiscovery, &Url, &Limits) -> Option<String>;

const CHECKS: [(Rule, Check); 7] = [
    (Rule::NEEDS_OAUTH, oauth),
    (Rule::BAD_CHALLENGE, challenge),
    (Rule::METADATA_MISMATCH, exact_resource),
    (Rule::BAD_PROVIDER_METADATA, first_provider),
    (Rule::NO_PKCE, pkce),
    (Rule::NO_CLIENT_REGISTRATION, registration),
    (Rule::SLOW_SIGN_IN, |found, _, limits| {
        limits.lateness("A request for OAuth metadata", found.slowest)
    }),
];

pub(super) fn check_for(rule: Rule) -> Option<Check> {
    CHECKS.iter().find(|(known, _)| *known == rule).map(|(_, check)| *check)
}

pub(super) fn apply(
    check: Check,
    evidence: &HostEvidence<'_>,
    limits: &Limits,
) -> Result<Option<String>, Untried> {
    match (evidence.url, &evidence.sign_in.obstacle) {
        (None, _) => Ok(None),
        (Some(_), Some(obstacle)) => Err(obstacle.clone()),
        (Some(url), None) => match check(evidence.sign_in, url, limits) {
            Some(problem) if evidence.sign_in.is_unconfirmed => Err(format!(
                "{problem}. That matters only if a call needs a sign-in, and no tool was called"
            )),
            found => Ok(found),
        },
    }
}

fn lists(list: &Value, value: &str) -> bool {
    json::items(list).iter().any(|item| item == value)
}

fn oauth(found: &SignInDiscovery, _: &Url, _: &Limits) -> Option<String> {
    (found.refusal.is_some() && !found.has_oauth())
        .then(|| "The server needs a credential, and has no OAuth metadata".to_owned())
}

fn challenge(found: &SignInDiscovery, _: &Url, _: &Limits) -> Option<String> {
    let status = found.refusal.filter(|status| *status != 401 && found.has_oauth())?;
    Some(format!("A request with no credentials gets HTTP {status}, not 401"))
}

fn exact_resource(found: &SignInDiscovery, url: &Url, _: &Limits) -> Option<String> {
    let resource = found.resource.as_ref()?["resource"].as_str().unwrap_or_default();
    let address = url.origin().ascii_serialization() + url.path();
    let is_exact = Url::parse(resource).is_ok_and(|named| named.as_str() == address);
    (!is_exact).then(|| format!("The metadata's `resource` is `{resource}`, not `{address}`"))
}

fn first_provider(found: &SignInDiscovery, _: &Url, _: &Limits) -> Option<String> {
    let problem = match &found.provider {
        None if found.resource.is_some() => "has no metadata",
        Some(provider) if !signs_in_users(provider) => "has no authorization code flow",
        _ => return None,
    };
    Some(format!("The first provider that the server names {problem}"))
}

fn signs_in_users(provider: &Value) -> bool {
    let grants = provider.get("grant_types_supported");
    provider["authorization_endpoint"].is_string()
        && grants.is_none_or(|grants| lists(grants, "authorization_code"))
}

fn pkce(found: &SignInDiscovery, _: &Url, _: &Limits) -> Option<String> {
    let provider = found.provider.as_ref().filter(|provider| signs_in_users(provider))?;
    (!lists(&provider["code_challenge_methods_supported"], "S256"))
        .then(|| "The provider's metadata does not list `S256`".to_owned())
}

fn registration(found: &SignInDiscovery, _: &Url, _: &Limits) -> Option<String> {
    let provider = found.provider.as_ref().filter(|provider| signs_in_users(provider))?;
    let registers = provider["registration_endpoint"].is_string()
        || provider["client_id_metadata_document_supported"] == true;
    (!registers).then(|| "The provider does not register clients".to_owned())
}
