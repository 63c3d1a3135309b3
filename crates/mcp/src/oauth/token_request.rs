//! Gets a token in the cheapest way that works: the stored one, a refresh, or a new grant. All of
//! it happens under the account's lock, since a provider revokes a grant whose refresh token is
//! sent twice.

use std::time::Instant;

use secrecy::ExposeSecret;

use super::access_token::{AccessToken, Issue, Need};
use super::authenticator::Authenticator;
use super::challenge::Challenge;
use super::credentials::{Method, UserAgent};
use super::discovery::{self, Discovered, Provider};
use super::jose::digest;
use super::origin_pins::Recipient;
use super::stored_grants::{Grant, LockedGrants, StoredGrants};
use super::{Result, failed, now, origin_of};

/// A stored token with no more time left than this would expire on its way.
const MARGIN_SECONDS: u64 = 10;

impl Authenticator {
    pub(super) async fn discover(&self, challenge: &Challenge) -> Result<Discovered> {
        discovery::discover(&self.web, &self.account, self.service.as_ref(), challenge).await
    }

    /// Locks the account, and checks that its credentials may go to this provider.
    pub(super) async fn open(
        &self,
        provider: &Provider,
    ) -> Result<(Box<dyn LockedGrants>, StoredGrants)> {
        let endpoint = provider.endpoint("token_endpoint")?;
        let has_pages = matches!(self.account.method, Method::Consent | Method::Agent(_));
        let page = has_pages.then(|| provider.endpoint("authorization_endpoint")).transpose()?;
        let mut locked = self.store.lock().await?;
        let mut stored = locked.read().await?;
        let recipient =
            Recipient { issuer: provider.issuer(), endpoint: &endpoint, page: page.as_ref() };
        self.admit(&mut *locked, &mut stored, Some(recipient)).await?;
        Ok((locked, stored))
    }

    pub(super) async fn obtain(&self, need: Need) -> Result<AccessToken> {
        let found = self.discover(&need.challenge).await?;
        let (mut locked, mut stored) = self.open(&found.provider).await?;
        let current = |grant: Grant, how, is_new| {
            let token = grant.access_token.clone().unwrap_or_default();
            AccessToken::new(
                token,
                Some(Issue { grant, provider: found.provider.clone(), how, is_new }),
            )
        };
        let mut earlier = self.grant_in(&stored, &found);
        let demanded = if need.is_step_up { need.challenge.scopes() } else { Vec::new() };
        let suffices = |grant: &Grant| {
            self.account.scopes.iter().chain(&demanded).all(|scope| grant.scopes.contains(scope))
        };

        if let Some(grant) = earlier.as_mut().filter(|grant| suffices(grant)) {
            if self.is_usable(grant, &need) {
                return current(grant.clone(), "a stored token", false);
            }
            if self.refresh(&found.provider, grant, &mut *locked, &mut stored).await? {
                return current(grant.clone(), "a refreshed token", true);
            }
        }

        let mut grant = self.new_grant(&found, &need.challenge, earlier.as_ref())?;
        let scope = (!grant.scopes.is_empty()).then(|| ("scope", grant.scopes.join(" ")));
        let (grant_type, mut form) = match &self.account.method {
            Method::ClientCredentials => ("client_credentials", Vec::new()),
            Method::PasswordGrant(login) => {
                let password = login.password.expose_secret().to_owned();
                ("password", vec![("username", login.username.clone()), ("password", password)])
            }
            Method::Agent(agent) => {
                let grant = self.authorize_through(&**agent, &found, grant, earlier).await?;
                stored.put(&grant);
                locked.write(&stored).await?;
                return current(grant, "a token from the provider's login page", true);
            }
            Method::Consent | Method::Bearer(_) => {
                let message = self.why_consent_is_needed(&found, earlier.as_ref(), &grant);
                if let Some(earlier) = earlier.filter(|_| need.is_step_up) {
                    stored.put(&Grant { demanded: grant.scopes, ..earlier });
                    locked.write(&stored).await?;
                }
                return Err(failed(message, self.store.how_to_consent().await?));
            }
        };
        form.extend(scope);
        form.extend(
            self.account.extra_params.iter().map(|(name, value)| (name.as_str(), value.clone())),
        );
        self.request_tokens(&found.provider, &mut grant, grant_type, form)
            .await
            .map_err(|denied| denied.failure)?;
        stored.put(&grant);
        locked.write(&stored).await?;
        current(grant, "a new token", true)
    }

    fn is_usable(&self, grant: &Grant, need: &Need) -> bool {
        let is_renewable =
            grant.refresh_token.is_some() || !matches!(self.account.method, Method::Consent);
        let margin = if is_renewable { MARGIN_SECONDS } else { 0 };
        let refused = need.refused.as_ref().map(ExposeSecret::expose_secret);
        grant.access_token.as_ref().is_some_and(|token| Some(token.expose_secret()) != refused)
            && grant.expires_at.is_none_or(|expiry| expiry > now() + margin)
            && !(self.account.wants_new_token && is_renewable)
    }

    /// Changes with anything that makes the account somebody else. A consent outlives a new client
    /// secret.
    fn holder(&self) -> String {
        let account = &self.account;
        let (kind, secret) = match &account.method {
            Method::ClientCredentials => ("client", account.client_secret.as_ref()),
            Method::Consent | Method::Bearer(_) => ("person", None),
            Method::Agent(_) | Method::PasswordGrant(_) => {
                ("login", account.login().map(|login| &login.password))
            }
        };
        let key = account.private_key.as_ref().filter(|_| kind == "client").map(|key| &key.pem);
        let username = account.login().map(|login| &login.username);
        let secret = secret.or(key).map(ExposeSecret::expose_secret);
        digest(&serde_json::json!([kind, account.client_id, username, secret]).to_string())
    }

    pub(super) fn grant_in(&self, stored: &StoredGrants, found: &Discovered) -> Option<Grant> {
        let blank = self.new_grant(found, &Challenge::default(), None).ok()?;
        let key = |grant: &Grant| {
            let Grant { service, resource, issuer, token_origin, holder, .. } = grant.clone();
            (service, resource, issuer, token_origin, holder)
        };
        let grant = stored.0.grants.iter().find(|grant| key(grant) == key(&blank))?;
        let secrets = [&grant.access_token, &grant.refresh_token, &grant.client.secret];
        secrets
            .into_iter()
            .flatten()
            .for_each(|secret| self.web.redactor.add_secret(secret.expose_secret()));
        Some(grant.clone())
    }

    /// One with no tokens yet. Its scopes include those of `earlier`, so that a step up loses
    /// nothing.
    pub(super) fn new_grant(
        &self,
        found: &Discovered,
        challenge: &Challenge,
        earlier: Option<&Grant>,
    ) -> Result<Grant> {
        let mut wanted = [self.account.scopes.clone(), challenge.scopes()].concat();
        if wanted.is_empty() {
            wanted = found.scopes_supported.clone();
        }
        let mut scopes = Vec::new();
        for scope in earlier
            .iter()
            .flat_map(|grant| grant.scopes.iter().chain(&grant.demanded))
            .chain(&wanted)
        {
            if !scopes.contains(scope) {
                scopes.push(scope.clone());
            }
        }
        Ok(Grant {
            service: self.service.as_ref().map(origin_of),
            resource: found.resource.clone(),
            issuer: found.provider.issuer().to_owned(),
            token_origin: origin_of(&found.provider.endpoint("token_endpoint")?),
            holder: self.holder(),
            client: self.own_client().unwrap_or_default(),
            redirect_uri: None,
            scopes,
            demanded: Vec::new(),
            access_token: None,
            refresh_token: None,
            expires_at: None,
            granted_at: now(),
            revoked: None,
            is_refresh_lost: false,
            is_refresh_token_reusable: false,
        })
    }

    async fn authorize_through(
        &self,
        agent: &dyn UserAgent,
        found: &Discovered,
        mut grant: Grant,
        earlier: Option<Grant>,
    ) -> Result<Grant> {
        let redirect_uri = self.unattended_redirect_uri();
        // A revoked grant may mean that the provider has dropped its client too, and a client is
        // held to its scopes.
        let is_reusable = |earlier: &Grant| {
            earlier.revoked.is_none()
                && grant.scopes.iter().all(|scope| earlier.scopes.contains(scope))
        };
        let registered = earlier.filter(is_reusable).map(|earlier| earlier.client);
        grant.client = match registered
            .filter(|client| client.registered_for == Some(redirect_uri.to_string()))
        {
            Some(client) => client,
            None => self.client_for(&found.provider, &redirect_uri, &grant.scopes).await?,
        };
        let pending = self.prepare(&found.provider, grant, &redirect_uri)?;
        let started = Instant::now();
        let ended = agent.authorize(&pending.page, &redirect_uri).await;
        let failure = ended.as_ref().err().map(|failure| failure.message.as_str());
        self.web.record("login in a browser", "GET", &pending.page, None, failure, started);
        self.redeem(pending, ended?.query().unwrap_or_default()).await
    }

    fn why_consent_is_needed(
        &self,
        found: &Discovered,
        earlier: Option<&Grant>,
        wanted: &Grant,
    ) -> String {
        let name = &self.account.name;
        let issuer = found.provider.issuer();
        let Some(earlier) = earlier else {
            return format!("Nobody has given `{name}` consent at {issuer} yet");
        };
        let lacking: Vec<_> =
            wanted.scopes.iter().filter(|scope| !earlier.scopes.contains(scope)).cloned().collect();
        match &earlier.revoked {
            Some(code) => format!(
                "The provider {issuer} refused the refresh with `{code}`, so the consent of `{name}` was revoked or has expired"
            ),
            None if earlier.is_refresh_lost => {
                format!(
                    "The last refresh for `{name}` was interrupted. {issuer} may have used its token, so that is not sent again"
                )
            }
            None if !lacking.is_empty() => {
                format!("The consent of `{name}` does not cover the scopes `{}`", lacking.join(" "))
            }
            None => format!(
                "The token of `{name}` is no longer valid, and {issuer} issued no refresh token. The provider must allow refresh tokens for this client, so that checks can run unattended"
            ),
        }
    }
}
