//! An account's stored state between runs, and the trait of its store.

use futures_util::future::BoxFuture;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use toolvouch_core::model::outcome::{CallFailure, Cause};

use super::Result;
use super::registered_client::{Client, expose};

/// One account's place in a store.
pub trait GrantStore: Send + Sync {
    /// Waits until no other task, process or node has the lock. Dropping the value releases it.
    fn lock(&self) -> BoxFuture<'_, Result<Box<dyn LockedGrants>>>;

    /// The fix for a missing consent.
    fn how_to_consent(&self) -> BoxFuture<'_, Result<String>>;

    /// How a credential is freed from the origins that it is pinned to.
    fn how_to_unpin(&self) -> String;
}

pub trait LockedGrants: Send {
    fn read(&mut self) -> BoxFuture<'_, Result<StoredGrants>>;

    /// It is durable when this returns.
    fn write<'a>(&'a mut self, stored: &'a StoredGrants) -> BoxFuture<'a, Result<()>>;
}

/// It leaves only as a secret text, to be encrypted.
#[derive(Clone, Default)]
pub struct StoredGrants(pub(super) Contents);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Contents {
    pub grants: Vec<Grant>,
    pub pins: Vec<Pin>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Grant {
    /// The only origin that its access token goes to.
    pub service: Option<String>,
    pub resource: Option<String>,
    pub issuer: String,
    /// The only origin that its refresh token goes to.
    pub token_origin: String,
    /// A digest of whom the account signs in as.
    pub holder: String,
    pub client: Client,
    pub redirect_uri: Option<String>,
    /// Those that were asked for.
    pub scopes: Vec<String>,
    /// Those that the server has since demanded, for the next consent.
    pub demanded: Vec<String>,
    #[serde(serialize_with = "expose")]
    pub access_token: Option<SecretString>,
    #[serde(serialize_with = "expose")]
    pub refresh_token: Option<SecretString>,
    pub expires_at: Option<u64>,
    pub granted_at: u64,
    /// What the provider said when it refused a refresh.
    pub revoked: Option<String>,
    /// Its refresh token was sent, and no answer was stored.
    #[serde(default)]
    pub is_refresh_lost: bool,
    /// The last refresh left the refresh token as it was, so the provider expects it again.
    #[serde(default)]
    pub is_refresh_token_reusable: bool,
}

/// The part of a grant that is not secret. Times are seconds since 1970.
pub struct Consent {
    pub resource: Option<String>,
    pub issuer: String,
    pub scopes: Vec<String>,
    pub granted_at: u64,
    pub is_revoked: bool,
    pub has_expired: bool,
}

impl StoredGrants {
    pub fn from_text(text: Option<SecretString>) -> Result<Self> {
        let Some(text) = text else { return Ok(Self::default()) };
        serde_json::from_str(text.expose_secret()).map(Self).map_err(|_| {
            let fix = "Use the version of toolvouch that stored them.";
            CallFailure::new(Cause::Checker, "The account's stored grants cannot be read", fix)
        })
    }

    pub fn to_text(&self) -> SecretString {
        serde_json::json!(self.0).to_string().into()
    }

    pub fn consents(&self) -> Vec<Consent> {
        let show = |grant: &Grant| Consent {
            resource: grant.resource.clone(),
            issuer: grant.issuer.clone(),
            scopes: grant.scopes.clone(),
            granted_at: grant.granted_at,
            is_revoked: grant.revoked.is_some(),
            has_expired: grant.refresh_token.is_none()
                && grant.expires_at.is_some_and(|at| at <= super::now()),
        };
        self.0.grants.iter().map(show).collect()
    }

    pub fn forget_grants(&mut self) {
        self.0.grants.clear();
    }

    pub(super) fn put(&mut self, grant: &Grant) {
        self.0
            .grants
            .retain(|old| (&old.service, &old.resource) != (&grant.service, &grant.resource));
        self.0.grants.push(grant.clone());
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Pin {
    pub(crate) digest: String,
    /// Where it goes, or the tokens that it buys. Empty until that is known.
    pub(crate) services: Vec<String>,
    /// The issuer's origin, and that of the endpoint which is shown it. Empty until that is known.
    pub(crate) provider: Vec<String>,
    /// If it was pinned ahead of its first use: the origins of the `issuer` and `token_url` that
    /// were declared then.
    pub(crate) declared: Option<Vec<String>>,
}
