//! Finds a server's provider (RFC 9728), and the provider's endpoints (RFC 8414 and OpenID
//! Connect).

use serde_json::{Value, json};
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_core::{json, suite};
use toolvouch_net::HeaderMap;
use url::Url;

use super::challenge::Challenge;
use super::credentials::Credentials;
use super::provider_client::{ProviderClient, shown};
use super::{Result, failed, origin_of};

pub const OFFLINE_ACCESS: &str = "offline_access";

/// What a token is to be asked for, and of whom.
#[derive(Clone)]
pub struct Discovered {
    pub resource: Option<String>,
    pub scopes_supported: Vec<String>,
    pub provider: Provider,
}

/// A provider's metadata, whose `issuer` has been checked.
#[derive(Clone)]
pub struct Provider(pub Value);

impl Provider {
    pub fn issuer(&self) -> &str {
        self.0["issuer"].as_str().unwrap_or_default()
    }

    pub fn lists(&self, key: &str, value: &str) -> bool {
        json::items(&self.0[key]).iter().any(|listed| listed == value)
    }

    /// `scopes`, and `offline_access` if the provider has it.
    pub fn with_offline_access(&self, scopes: &[String]) -> Vec<String> {
        let mut scopes = scopes.to_vec();
        if self.lists("scopes_supported", OFFLINE_ACCESS)
            && !scopes.iter().any(|scope| scope == OFFLINE_ACCESS)
        {
            scopes.push(OFFLINE_ACCESS.to_owned());
        }
        scopes
    }

    pub fn has(&self, key: &str) -> bool {
        self.0[key].is_string()
    }

    pub fn endpoint(&self, key: &str) -> Result<Url> {
        let issuer = self.issuer();
        let url =
            self.0[key].as_str().and_then(|url| suite::parse_url(url).ok()).ok_or_else(|| {
                failed(
                    format!("The metadata of the provider {issuer} has no usable `{key}`"),
                    "Make the provider publish it as a full `https` URL.",
                )
            })?;
        require_no_downgrade(issuer, &url).map(|()| url)
    }
}

fn require_no_downgrade(from: &str, to: &Url) -> Result<()> {
    if from.starts_with("https:") && to.scheme() != "https" {
        let message = format!("{from} points to {}, which is not encrypted", shown(to));
        return Err(failed(message, "Change it to an `https` URL."));
    }
    Ok(())
}

pub async fn discover(
    web: &ProviderClient,
    account: &Credentials,
    service: Option<&Url>,
    challenge: &Challenge,
) -> Result<Discovered> {
    let mut tried = Attempts::default();
    let described = match service {
        Some(service) => resource_metadata(web, service, challenge, &mut tried).await?,
        None => Value::Null,
    };
    let listed: Vec<_> = texts(&described["authorization_servers"]);
    let is_same =
        |listed: &String, own: &String| listed.trim_end_matches('/') == own.trim_end_matches('/');
    let issuer = match &account.issuer {
        Some(own) if !listed.is_empty() => {
            Some(listed.iter().find(|listed| is_same(listed, own)).ok_or_else(|| {
                failed(
                    format!(
                        "The server names the provider {}, but the account is for {own}",
                        listed[0]
                    ),
                    "Correct the account's `issuer`, or the server's `authorization_servers`.",
                )
            })?)
        }
        own => own.as_ref().or(listed.first()),
    };
    if let Some((service, url)) = service.zip(issuer.and_then(|issuer| Url::parse(issuer).ok())) {
        require_no_downgrade(&origin_of(service), &url)?;
    }
    let mut provider = match (issuer, &account.token_url, service) {
        (Some(issuer), ..) => provider(web, issuer).await?,
        (None, Some(token_url), _) => Provider(json!({ "issuer": origin_of(token_url) })),
        (None, None, Some(service)) => provider_at_origin(web, service, tried).await?,
        (None, None, None) => {
            return Err(failed(
                "With no `url`, no provider can be discovered",
                "Give the account an `issuer`.",
            ));
        }
    };
    if let Some(token_url) = &account.token_url {
        provider.0["token_endpoint"] = token_url.as_str().into();
    }
    let named = described["resource"].as_str().map(str::to_owned);
    Ok(Discovered {
        resource: account
            .resource
            .clone()
            .or(named)
            .or(service.map(canonical))
            .filter(|_| !account.omits_resource),
        scopes_supported: texts(&described["scopes_supported"]),
        provider,
    })
}

pub(crate) fn texts(list: &Value) -> Vec<String> {
    toolvouch_core::json::items(list).iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

pub(crate) fn canonical(service: &Url) -> String {
    origin_of(service) + if service.path() == "/" { "" } else { service.path() }
}

/// Whether `resource` is the server's URL, or a parent of it.
pub fn resource_covers(resource: &str, service: &Url) -> bool {
    let path = |url: &Url| format!("{}/", url.path().trim_end_matches('/'));
    Url::parse(resource).is_ok_and(|named| {
        named.origin() == service.origin() && path(service).starts_with(&path(&named))
    })
}

/// In revision 2025-03-26 the server's own origin is the provider, with default endpoints if it has
/// no metadata.
async fn provider_at_origin(
    web: &ProviderClient,
    service: &Url,
    mut tried: Attempts,
) -> Result<Provider> {
    let origin = origin_of(service);
    if let Some(provider) = find_provider(web, &origin, &mut tried).await? {
        return Ok(provider);
    }
    let defaults = Provider(json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"),
        "registration_endpoint": format!("{origin}/register"),
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none", "client_secret_basic"],
    }));
    let token_url = defaults.endpoint("token_endpoint")?;
    if !tried.met_outage && is_token_endpoint(web, &token_url).await? {
        return Ok(defaults);
    }
    Err(tried.failure(
        format!("Discovery found no provider: no token endpoint at {token_url}, and no OAuth metadata"),
        "Make the server publish protected resource metadata with `authorization_servers`, or give the account an `issuer`.",
    ))
}

/// An empty request, so that no credential goes to an address that is only a guess.
async fn is_token_endpoint(web: &ProviderClient, url: &Url) -> Result<bool> {
    let answer =
        web.post_form("look for a default token endpoint", url, HeaderMap::new(), &[]).await?;
    Ok(match answer.status.as_u16() {
        200 => answer.json["access_token"].is_string(),
        400 | 422 => true,
        401 => {
            matches!(answer.json["error"].as_str(), Some("invalid_client" | "unauthorized_client"))
        }
        _ => false,
    })
}

/// The places that had no metadata.
#[derive(Default)]
struct Attempts {
    places: Vec<String>,
    /// One of them was failing, so the metadata may well exist.
    met_outage: bool,
}

impl Attempts {
    fn failure(&self, what: String, fix: &str) -> CallFailure {
        let message = format!("{what} at {}", self.places.join(" or "));
        if self.met_outage {
            return CallFailure::new(
                Cause::Transient,
                message,
                "The service is failing, or limiting requests. Look in its log.",
            );
        }
        failed(message, fix)
    }
}

/// Where a server's metadata is when its challenge names no address, in the order to try.
pub(crate) fn resource_metadata_places(service: &Url) -> [String; 2] {
    let root = format!("{}/.well-known/oauth-protected-resource", origin_of(service));
    [format!("{root}{}", service.path().trim_end_matches('/')), root]
}

/// Null if there is none.
async fn resource_metadata(
    web: &ProviderClient,
    service: &Url,
    challenge: &Challenge,
    tried: &mut Attempts,
) -> Result<Value> {
    let places = match challenge.get("resource_metadata") {
        Some(named) => vec![named.to_owned()],
        None => resource_metadata_places(service).into(),
    };
    let Some((place, metadata)) =
        first_document(web, "request for resource metadata", places, tried).await?
    else {
        return Ok(Value::Null);
    };
    let named = metadata["resource"].as_str().unwrap_or_default();
    // A server that names another's resource would be handed that one's token.
    if resource_covers(named, service) {
        return Ok(metadata);
    }
    Err(failed(
        format!(
            "The resource metadata at {place} is for `{named}`, but the server is `{}`",
            canonical(service)
        ),
        "Make the server give its own public address as `resource`, or put that address in `url`.",
    ))
}

pub async fn provider(web: &ProviderClient, issuer: &str) -> Result<Provider> {
    let mut tried = Attempts::default();
    find_provider(web, issuer, &mut tried).await?.ok_or_else(|| {
        tried.failure(
            format!("The provider {issuer} has no metadata"),
            "Check the issuer's address, or make the provider publish its metadata.",
        )
    })
}

/// Where a provider's metadata is, in the order to try.
pub(crate) fn provider_metadata_places(issuer: &Url) -> [String; 3] {
    let origin = origin_of(issuer);
    let path = issuer.path().trim_end_matches('/');
    [
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ]
}

async fn find_provider(
    web: &ProviderClient,
    issuer: &str,
    tried: &mut Attempts,
) -> Result<Option<Provider>> {
    let url = suite::parse_url(issuer)
        .map_err(|fix| failed("The provider's issuer is not a valid URL", fix).quoting(issuer))?;
    let origin = origin_of(&url);
    let path = url.path().trim_end_matches('/');
    let places = provider_metadata_places(&url).into();
    let Some((place, metadata)) =
        first_document(web, "request for provider metadata", places, tried).await?
    else {
        return Ok(None);
    };
    let claimed = metadata["issuer"].as_str().unwrap_or_default();
    // With and without the slash, a bare origin is one address.
    if claimed == issuer || path.is_empty() && claimed.trim_end_matches('/') == origin {
        return Ok(Some(Provider(metadata)));
    }
    Err(failed(
        format!(
            "The provider metadata at {place} is for the issuer `{claimed}`, and not for `{issuer}`"
        ),
        "Make the server's `authorization_servers` and the provider's `issuer` exactly the same.",
    ))
}

async fn first_document(
    web: &ProviderClient,
    purpose: &str,
    mut places: Vec<String>,
    tried: &mut Attempts,
) -> Result<Option<(String, Value)>> {
    places.dedup();
    for place in places {
        let url = suite::parse_url(&place).map_err(|fix| {
            failed(format!("The {purpose} has no usable address"), fix).quoting(&place)
        })?;
        let answer = web.get(purpose, &url).await?;
        if answer.status.is_success() && answer.json.is_object() {
            return Ok(Some((shown(&url), answer.json)));
        }
        tried.met_outage |= answer.is_outage();
        tried.places.push(format!("{} (HTTP {})", shown(&url), answer.status.as_u16()));
    }
    Ok(None)
}
