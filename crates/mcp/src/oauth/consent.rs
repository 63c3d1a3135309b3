//! The authorization code flow with PKCE, in two halves with a person or a browser between them.

use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::Url;

use super::authenticator::Authenticator;
use super::credentials::Method;
use super::discovery::{OFFLINE_ACCESS, Provider};
use super::jose::{digest, random};
use super::stored_grants::Grant;
use super::token_endpoint::{OMIT_RESOURCE_FIX, rejects_resource};
use super::{Result, failed};

/// An authorization that awaits its callback.
pub struct PendingConsent {
    /// The provider's page, where it starts.
    pub page: Url,
    pub state: String,
    verifier: SecretString,
    provider: Provider,
    grant: Grant,
}

impl PendingConsent {
    /// To be encrypted, for the node that gets the callback.
    pub fn to_text(&self) -> SecretString {
        let Self { page, state, verifier, provider, grant } = self;
        json!([page.as_str(), state, verifier.expose_secret(), provider.0, grant])
            .to_string()
            .into()
    }

    pub fn from_text(text: &str) -> Option<Self> {
        let (page, state, verifier, provider, grant): (String, _, _, Value, _) =
            serde_json::from_str(text).ok()?;
        Some(Self {
            page: page.parse().ok()?,
            state,
            verifier,
            provider: Provider(provider),
            grant,
        })
    }
}

impl Authenticator {
    pub fn redirect_uri(&self) -> Option<&Url> {
        self.account.redirect_uri.as_ref()
    }

    pub async fn begin_consent(&self, redirect_uri: &Url) -> Result<PendingConsent> {
        let challenge = self.first_challenge();
        let found = self.discover(&challenge).await?;
        let earlier =
            self.open(&found.provider).await.map(|(_, stored)| self.grant_in(&stored, &found))?;
        let mut grant = self.new_grant(&found, &challenge, earlier.as_ref())?;
        // Never an earlier registration: if the provider has dropped it, the person would be
        // stranded.
        grant.client = self.client_for(&found.provider, redirect_uri, &grant.scopes).await?;
        self.prepare(&found.provider, grant, redirect_uri)
    }

    /// `query` is the callback's. Returns whether the grant can be refreshed.
    pub async fn finish_consent(&self, pending: PendingConsent, query: &str) -> Result<bool> {
        let (mut locked, mut stored) = self.open(&pending.provider).await?;
        let grant = self.redeem(pending, query).await?;
        stored.put(&grant);
        locked.write(&stored).await?;
        Ok(grant.refresh_token.is_some())
    }

    /// The provider's login page as a visitor would be sent to it, if the account signs in at one.
    pub async fn login_page(&self) -> Result<Option<Url>> {
        if !matches!(self.account.method, Method::Consent | Method::Agent(_)) {
            return Ok(None);
        }
        let current = self.access_token();
        let issue = current.as_ref().and_then(|current| current.issue.as_ref());
        let pending = match issue
            .and_then(|issue| Some((issue, issue.grant.redirect_uri.as_ref()?.parse().ok()?)))
        {
            Some((issue, redirect_uri)) => {
                self.prepare(&issue.provider, issue.grant.clone(), &redirect_uri)?
            }
            None => self.begin_consent(&self.unattended_redirect_uri()).await?,
        };
        Ok(Some(pending.page))
    }

    /// Nothing needs to listen there, since the user agent stops short of it.
    pub(super) fn unattended_redirect_uri(&self) -> Url {
        let default = || "http://127.0.0.1/callback".parse().expect("it is a URL");
        self.account.redirect_uri.clone().unwrap_or_else(default)
    }

    pub(super) fn prepare(
        &self,
        provider: &Provider,
        mut grant: Grant,
        redirect_uri: &Url,
    ) -> Result<PendingConsent> {
        let provider = provider.clone();
        if !provider.lists("code_challenge_methods_supported", "S256") {
            return Err(failed(
                format!(
                    "The provider {} does not say that it supports PKCE, which MCP requires",
                    provider.issuer()
                ),
                "Make the provider list `S256` in `code_challenge_methods_supported`.",
            ));
        }
        grant.scopes = provider.with_offline_access(&grant.scopes);
        let state = random();
        let verifier = random();
        let mut page = provider.endpoint("authorization_endpoint")?;
        self.web.redactor.add_secret(&verifier);
        page.query_pairs_mut()
            .append_pair("response_type", "code")
            .append_pair("client_id", &grant.client.id)
            .append_pair("redirect_uri", redirect_uri.as_str())
            .append_pair("state", &state)
            .append_pair("code_challenge", &digest(&verifier))
            .append_pair("code_challenge_method", "S256")
            .extend_pairs(grant.resource.iter().map(|resource| ("resource", resource)))
            .extend_pairs((!grant.scopes.is_empty()).then(|| ("scope", grant.scopes.join(" "))))
            .extend_pairs(self.optional_params(&provider, &grant));
        grant.redirect_uri = Some(redirect_uri.to_string());
        Ok(PendingConsent { page, state, verifier: verifier.into(), provider, grant })
    }

    /// What gets a refresh token from this provider, and then the account's own parameters, which
    /// win.
    fn optional_params(&self, provider: &Provider, grant: &Grant) -> Vec<(&str, &str)> {
        let mut params = Vec::new();
        if grant.scopes.iter().any(|scope| scope == OFFLINE_ACCESS) {
            // OpenID Connect ignores `offline_access` without it.
            params.push(("prompt", "consent"));
        } else if matches!(self.account.method, Method::Consent) {
            // Google's form of the same. Other providers must ignore a parameter that they do not
            // know.
            params.push(("access_type", "offline"));
            // Without it, Google gives a refresh token only at a user's first consent.
            params.extend(
                provider.lists("scopes_supported", "openid").then_some(("prompt", "consent")),
            );
        }
        let extra = &self.account.extra_params;
        params.retain(|(name, _)| extra.iter().all(|(own, _)| own != name));
        params.extend(extra.iter().map(|(name, value)| (name.as_str(), value.as_str())));
        params
    }

    pub(super) async fn redeem(&self, pending: PendingConsent, query: &str) -> Result<Grant> {
        let PendingConsent { state, verifier, provider, mut grant, .. } = pending;
        let get = |name: &str| {
            url::form_urlencoded::parse(query.as_bytes())
                .find(|(key, _)| key == name)
                .map(|(_, value)| value)
        };
        if get("state").as_deref() != Some(&state) {
            let fix = "Sign in again. If it happens again, make the provider send `state` back unchanged.";
            return Err(failed(
                "The authorization response does not have the `state` of its request",
                fix,
            ));
        }
        // RFC 9207. Until this holds, not even the response's error can be believed.
        let issuer = provider.issuer();
        let is_promised = provider.0["authorization_response_iss_parameter_supported"] == true;
        let wrong_issuer = match get("iss") {
            Some(iss) if iss != issuer => {
                Some(format!("comes from the issuer `{iss}`, and not from `{issuer}`"))
            }
            None if is_promised => {
                Some(format!("has no `iss`, though {issuer} says that it sends one"))
            }
            _ => None,
        };
        if let Some(what) = wrong_issuer {
            let fix = "Make the provider send its exact `issuer` as `iss`.";
            return Err(failed(
                format!("The authorization response {what}, so its code was not used"),
                fix,
            ));
        }
        let Some(code) = get("code").filter(|_| get("error").is_none()) else {
            let fix = match get("error").as_deref() {
                _ if get("error_description").is_some_and(|stated| rejects_resource(&stated)) => {
                    OMIT_RESOURCE_FIX
                }
                Some("access_denied") => {
                    "Allow the test user this access, and accept on the provider's page."
                }
                Some("invalid_scope") => {
                    "Allow the client these scopes, or correct the account's `scopes`."
                }
                Some("invalid_target") => {
                    "Register the server's resource with the provider, or give the account `resource: none`."
                }
                _ => "Check the client's settings at the provider, and look in its log.",
            };
            let stated: Vec<_> =
                ["error", "error_description"].into_iter().filter_map(get).collect();
            return Err(
                failed("The authorization response has no code", fix).quoting(stated.join(", "))
            );
        };
        self.web.redactor.add_secret(&code);
        let form = vec![
            ("code", code.into_owned()),
            ("code_verifier", verifier.expose_secret().to_owned()),
            ("redirect_uri", grant.redirect_uri.clone().unwrap_or_default()),
        ];
        let requested =
            self.request_tokens(&provider, &mut grant, "authorization_code", form).await;
        requested.map(|()| grant).map_err(|denied| denied.failure)
    }
}
