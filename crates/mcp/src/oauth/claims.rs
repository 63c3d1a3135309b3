//! Gets a token's verified claims: from its signature, by introspection, or from userinfo.

use std::sync::Arc;

use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use toolvouch_core::json;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_net::HeaderMap;
use toolvouch_net::header::AUTHORIZATION;
use url::Url;

use super::access_token::AccessToken;
use super::authenticator::Authenticator;
use super::discovery::{self, Provider};
use super::jose::{Jwt, VERIFIABLE};
use super::origin_pins::Recipient;
use super::provider_client::{ProviderClient, shown};
use super::{Result, failed, origin_of};

pub struct Claims {
    pub claims: Value,
    /// How they were vouched for, as in "its signature".
    pub proof: &'static str,
    /// They are a JWT's own, which must say who issued it, for whom and until when.
    pub is_signed: bool,
    /// What `iss` and `aud` should be, where that is known.
    pub issuer: Option<String>,
    pub audience: Option<String>,
}

impl Authenticator {
    pub async fn claims(self: &Arc<Self>) -> Result<Claims> {
        let current = self.sign_in().await?;
        let (mut provider, audience) = match &current.issue {
            Some(issue) => (issue.provider.clone(), issue.grant.resource.clone()),
            None => self
                .discover(&self.first_challenge())
                .await
                .map(|found| (found.provider, found.resource))?,
        };
        if provider.0.get("response_types_supported").is_none() {
            // Only its token endpoint is known.
            provider =
                discovery::provider(&self.web, provider.issuer()).await.map_err(as_setup_error)?;
        }
        let claims = match Jwt::parse(current.token.expose_secret())
            .filter(|jwt| !jwt.algorithm().starts_with("HS"))
        {
            Some(jwt) => verify(&self.web, jwt, &provider.endpoint("jwks_uri")?).await?,
            None => self.ask_about(&current, &provider).await?,
        };
        Ok(Claims { issuer: Some(provider.issuer().to_owned()), audience, ..claims })
    }

    async fn ask_about(&self, current: &AccessToken, provider: &Provider) -> Result<Claims> {
        const PURPOSE: &str = "introspection";
        let client = current.issue.as_ref().map(|issue| issue.grant.client.clone());
        let client = client.filter(|_| provider.has("introspection_endpoint"));
        let url = match client {
            Some(_) => provider.endpoint("introspection_endpoint")?,
            None => userinfo_endpoint(provider)?,
        };
        {
            let mut locked = self.store.lock().await?;
            let mut stored = locked.read().await?;
            let recipient = Recipient { issuer: provider.issuer(), endpoint: &url, page: None };
            self.admit(&mut *locked, &mut stored, Some(recipient)).await?;
        }
        let Some(client) = client else { return userinfo(&self.web, current, &url).await };
        let form = vec![("token", current.token.expose_secret().to_owned())];
        let mut answer = self
            .post_as(&client, provider, (PURPOSE, &url), form)
            .await
            .map_err(|denied| denied.failure)?;
        if answer.status.is_success() && answer.json["active"] == true {
            return Ok(unsigned(answer.json.take(), PURPOSE));
        }
        // Many providers let only resource servers introspect.
        if provider.has("userinfo_endpoint") {
            return userinfo(&self.web, current, &userinfo_endpoint(provider)?).await;
        }
        Err(answer.failure(
            PURPOSE,
            &url,
            "Allow the client to introspect its own tokens, and check that they are active.",
        ))
    }
}

/// For a token from a provider's own endpoint, `minted_at`.
pub async fn claims_of_minted(
    web: &ProviderClient,
    token: SecretString,
    minted_at: &Url,
    jwks_url: Option<&Url>,
) -> Result<Claims> {
    let current = AccessToken::new(token, None)?;
    let jwt = match (Jwt::parse(current.token.expose_secret()), jwks_url) {
        (Some(jwt), Some(jwks_url)) => {
            let named = issuer_at(&jwt, minted_at).or_else(|| issuer_at(&jwt, jwks_url));
            let issuer = Some(named.unwrap_or_else(|| origin_of(jwks_url)));
            return Ok(Claims { issuer, ..verify(web, jwt, jwks_url).await? });
        }
        (jwt, _) => jwt,
    };
    let named = jwt.as_ref().and_then(|jwt| issuer_at(jwt, minted_at));
    let provider = discovery::provider(web, &named.unwrap_or(origin_of(minted_at))).await;
    let provider = provider.map_err(|failure| CallFailure {
        fix: "Give `mint` the `jwks_url` of the provider's keys.".to_owned(),
        ..as_setup_error(failure)
    })?;
    let claims = match jwt {
        Some(jwt) => verify(web, jwt, &provider.endpoint("jwks_uri")?).await?,
        None => userinfo(web, &current, &userinfo_endpoint(&provider)?).await?,
    };
    Ok(Claims { issuer: Some(provider.issuer().to_owned()), ..claims })
}

/// The token's `iss`, if it is at this origin. A token may name any issuer, and would then vouch
/// for itself.
fn issuer_at(jwt: &Jwt<'_>, place: &Url) -> Option<String> {
    let is_here =
        |issuer: &&str| Url::parse(issuer).is_ok_and(|url| url.origin() == place.origin());
    jwt.claims["iss"].as_str().filter(is_here).map(str::to_owned)
}

/// With no provider to ask, the check cannot be made at all.
fn as_setup_error(failure: CallFailure) -> CallFailure {
    if failure.cause == Cause::Unauthorized {
        CallFailure { cause: Cause::Checker, ..failure }
    } else {
        failure
    }
}

fn unsigned(claims: Value, proof: &'static str) -> Claims {
    Claims { claims, proof, is_signed: false, issuer: None, audience: None }
}

async fn verify(web: &ProviderClient, jwt: Jwt<'_>, keys_url: &Url) -> Result<Claims> {
    const PURPOSE: &str = "request for the provider's keys";
    if !VERIFIABLE.contains(&jwt.algorithm()) {
        let fix = format!("Make the provider sign with one of {}.", VERIFIABLE.join(", "));
        return Err(failed("The signature cannot be verified, as its algorithm is", fix)
            .quoting(jwt.header["alg"].to_string()));
    }
    let answer = web.get(PURPOSE, keys_url).await?;
    let keys = json::items(&answer.json["keys"]);
    if !answer.status.is_success() || keys.is_empty() {
        return Err(answer.failure(
            PURPOSE,
            keys_url,
            "Make the provider publish its keys there, as a JWK set.",
        ));
    }
    let is_named = |key: &&Value| jwt.header["kid"].is_null() || key["kid"] == jwt.header["kid"];
    if keys.iter().filter(is_named).any(|key| jwt.is_signed_by(key)) {
        return Ok(Claims { is_signed: true, ..unsigned(jwt.claims, "its signature") });
    }
    let why = match keys.iter().any(|key| is_named(&key)) {
        true => "does not verify against the keys".to_owned(),
        false => format!("uses the key {}, which is not among the keys", jwt.header["kid"]),
    };
    Err(failed(
        format!("The token's signature {why} at {}", shown(keys_url)),
        "Make the provider publish the key that it signs with. After a key rotation, look for a stale cache.",
    ))
}

fn userinfo_endpoint(provider: &Provider) -> Result<Url> {
    if provider.has("userinfo_endpoint") {
        return provider.endpoint("userinfo_endpoint");
    }
    Err(CallFailure::new(
        Cause::Checker,
        format!(
            "The token is opaque, and {} offers this account neither introspection nor userinfo",
            provider.issuer()
        ),
        "Make the provider offer one of them, or issue signed JWTs.",
    ))
}

async fn userinfo(web: &ProviderClient, current: &AccessToken, url: &Url) -> Result<Claims> {
    const PURPOSE: &str = "userinfo request";
    let headers = HeaderMap::from_iter([(AUTHORIZATION, current.header.clone())]);
    let mut answer = web.ask(PURPOSE, url, headers, None).await?;
    if answer.status.is_success() && answer.json.is_object() {
        return Ok(unsigned(answer.json.take(), "userinfo"));
    }
    Err(answer.failure(
        PURPOSE,
        url,
        "Add `openid` to the account's `scopes`, or let the client use introspection.",
    ))
}
