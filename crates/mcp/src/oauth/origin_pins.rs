//! Ties each lasting credential to the origins that it was first used for, so that no edit can send
//! it elsewhere.

use secrecy::{ExposeSecret, SecretString};
use toolvouch_core::model::outcome::{CallFailure, Cause};
use url::Url;

use super::authenticator::Authenticator;
use super::credentials::Method;
use super::jose::digest;
use super::stored_grants::{LockedGrants, Pin, StoredGrants};
use super::{Result, failed, origin_of};

impl StoredGrants {
    /// Pins a credential ahead of its first use. Its provider must be a `declared` one, or one that
    /// a service names.
    pub fn pin(&mut self, credential: &SecretString, services: Vec<String>, declared: Vec<String>) {
        let digest = digest(credential.expose_secret());
        self.0.pins.push(Pin { digest, services, provider: Vec::new(), declared: Some(declared) });
    }

    pub fn unpin_all_but(&mut self, credential: Option<&SecretString>) {
        let stored = credential.map(|credential| digest(credential.expose_secret()));
        self.0.pins.retain(|pin| Some(&pin.digest) == stored.as_ref());
    }

    /// Every origin that a credential is pinned to.
    pub fn pinned_origins(&self) -> Vec<String> {
        let all = self.0.pins.iter().flat_map(|pin| pin.services.iter().chain(&pin.provider));
        all.cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

/// The provider that credentials are about to be shown to.
pub(super) struct Recipient<'a> {
    pub issuer: &'a str,
    /// Where the client's own credential goes.
    pub endpoint: &'a Url,
    /// Where a password is typed in, if not there too.
    pub page: Option<&'a Url>,
}

impl Authenticator {
    /// Refuses unless the account's credentials may go to this service and provider. A new pin is
    /// stored first.
    pub(super) async fn admit(
        &self,
        locked: &mut dyn LockedGrants,
        stored: &mut StoredGrants,
        recipient: Option<Recipient<'_>>,
    ) -> Result<()> {
        let account = &self.account;
        let service = self.service.as_ref().map(origin_of);
        let name = &account.name;
        if let Some(service) = service.as_ref().filter(|_| !account.origins.is_empty())
            && !account.origins.contains(service)
        {
            return Err(failed(
                format!(
                    "The account `{name}` is for {}, so nothing was sent to {service}",
                    account.origins.join(", ")
                ),
                "Correct the connector's `url`, or the account's `origins`.",
            ));
        }
        let shown_to = |url: fn(&Recipient<'_>) -> String| {
            let issuer = |to: &Recipient<'_>| {
                Url::parse(to.issuer).map_or(String::new(), |url| origin_of(&url))
            };
            recipient.as_ref().map_or(Vec::new(), |to| vec![issuer(to), url(to)])
        };
        for url in recipient.iter().flat_map(|to| [Some(to.endpoint), to.page]).flatten() {
            self.require_within_limits(url)?;
        }
        let to_endpoint = shown_to(|to| origin_of(to.endpoint));
        let to_page = shown_to(|to| origin_of(to.page.unwrap_or(to.endpoint)));
        let token = if let Method::Bearer(token) = &account.method { Some(token) } else { None };
        let credentials = [
            ("token", token, &to_endpoint),
            ("password", account.login().map(|login| &login.password), &to_page),
            ("client secret", account.client_secret.as_ref(), &to_endpoint),
            ("private key", account.private_key.as_ref().map(|key| &key.pem), &to_endpoint),
        ];
        let mut has_changed = false;
        for (noun, credential, provider) in credentials {
            let Some(credential) = credential else { continue };
            let own = digest(credential.expose_secret());
            let position =
                stored.0.pins.iter().position(|pin| pin.digest == own).unwrap_or_else(|| {
                    stored.0.pins.push(Pin { digest: own, ..Pin::default() });
                    stored.0.pins.len() - 1
                });
            let pin = &mut stored.0.pins[position];
            let services =
                if account.origins.is_empty() { service.as_slice() } else { &account.origins };
            let newly_declared = pin
                .declared
                .as_ref()
                .filter(|_| pin.provider.is_empty())
                .and_then(|then| account.declared_providers().find(|now| !then.contains(now)));
            for (pinned, now) in [(&mut pin.services, services), (&mut pin.provider, provider)] {
                if pinned.is_empty() && !now.is_empty() {
                    *pinned = now.to_vec();
                    has_changed = true;
                }
            }
            let stray_service = service.iter().find(|origin| !pin.services.contains(origin));
            let stray_provider = provider.iter().find(|origin| !pin.provider.contains(origin));
            pin.provider.dedup();
            let (pinned, stray) = match (stray_service, stray_provider, &newly_declared) {
                (Some(stray), ..) => (pin.services.join(", "), stray),
                (_, Some(stray), _) => (pin.provider.join(", "), stray),
                (.., Some(stray)) => ("the provider that it was generated for".to_owned(), stray),
                _ => continue,
            };
            return Err(failed(
                format!(
                    "The {noun} of `{name}` is pinned to {pinned}, so it was not used for {stray}"
                ),
                format!(
                    "Check the connector's `url` and its provider. If the change is intended, {}. An account for several origins lists them in `origins`.",
                    self.store.how_to_unpin()
                ),
            ));
        }
        if has_changed { locked.write(stored).await } else { Ok(()) }
    }

    fn require_within_limits(&self, url: &Url) -> Result<()> {
        let mut limits = self.account.limits.iter();
        let Some((name, _)) =
            limits.find(|(_, hosts)| !hosts.iter().any(|host| host.is_named_by(url)))
        else {
            return Ok(());
        };
        Err(CallFailure::new(
            Cause::Checker,
            format!(
                "The secret `{name}` is limited to hosts, and {} is not one of them",
                origin_of(url)
            ),
            "Correct the account, or ask an admin to change the secret's `hosts`.",
        ))
    }
}
