//! Holds one connection's token, and gets another when the server refuses it.

use std::sync::{Arc, Mutex};

use secrecy::SecretString;
use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_net::{HeaderValue, StatusCode};
use url::Url;

use super::access_token::{AccessToken, Issue, Need};
use super::challenge::Challenge;
use super::credentials::{Credentials, Method};
use super::provider_client::ProviderClient;
use super::stored_grants::GrantStore;
use super::unauthorized::Refusal;
use super::{Result, now};
use crate::{Error, lock, shutdown};

/// Enough for a stored token that is refused, its refresh, and a step up.
const MAX_RENEWALS: usize = 4;

pub struct Authenticator {
    pub(super) account: Credentials,
    /// The connector's URL, if it has one.
    pub(super) service: Option<Url>,
    pub web: ProviderClient,
    pub(super) store: Arc<dyn GrantStore>,
    held: Mutex<Option<Arc<AccessToken>>>,
    /// What the server said to a request with no token.
    pub(crate) first_challenge: Mutex<Challenge>,
    /// Why a renewal failed. It is not tried again, since a wrong password would lock the user out.
    pub(crate) renewing: tokio::sync::Mutex<Option<CallFailure>>,
    pub(crate) failure: Mutex<Option<CallFailure>>,
}

impl Authenticator {
    pub fn new(
        account: Credentials,
        service: Option<Url>,
        web: ProviderClient,
        store: Arc<dyn GrantStore>,
    ) -> Arc<Self> {
        let (held, first_challenge, renewing, failure) = Default::default();
        Arc::new(Self { account, service, web, store, held, first_challenge, renewing, failure })
    }

    pub(super) fn access_token(&self) -> Option<Arc<AccessToken>> {
        lock(&self.held).clone()
    }

    pub(super) fn first_challenge(&self) -> Challenge {
        lock(&self.first_challenge).clone()
    }

    pub(crate) fn header(&self) -> Option<HeaderValue> {
        Some(self.access_token()?.header.clone())
    }

    /// What it holds, as in "a refreshed token for `customer`".
    pub fn describe(&self) -> String {
        let how = self
            .access_token()
            .and_then(|held| Some(held.issue.as_ref()?.how))
            .unwrap_or("the fixed token");
        format!("{how} for `{}`", self.account.name)
    }

    /// The first refusal that could not be cured.
    pub fn failure(&self) -> Option<CallFailure> {
        lock(&self.failure).clone()
    }

    /// Gets a token without waiting for a 401, unless the current one is still valid.
    pub(super) async fn sign_in(self: &Arc<Self>) -> Result<Arc<AccessToken>> {
        match self.access_token() {
            Some(held) if !held.is_about_to_expire() => Ok(held),
            old => {
                let refused = old.as_ref().map(|old| old.token.clone());
                self.renew(
                    old,
                    Need { challenge: self.first_challenge(), refused, is_step_up: false },
                )
                .await
            }
        }
    }

    /// Repeats `attempt` for as long as another token may cure its refusal.
    pub(crate) async fn retrying<T, Attempt: Future<Output = std::result::Result<T, Error>>>(
        self: &Arc<Self>,
        attempt: impl Fn() -> Attempt,
    ) -> std::result::Result<T, Error> {
        let mut renewals = 0;
        loop {
            let used = self.access_token();
            let (status, challenge, body) = match attempt().await {
                Err(Error::Unauthorized { status, challenge, body }) => (status, challenge, body),
                other => return other,
            };
            let challenge = Challenge::parse(challenge.as_deref().unwrap_or_default());
            if used.is_none() {
                *lock(&self.first_challenge) = challenge.clone();
            }
            let refusal = Refusal { status, challenge, body: &body };
            let renewed = match used.as_deref().filter(|used| !may_fix(used, &refusal, renewals)) {
                Some(used) => Err(refusal.explain(&self.account.name, used)),
                None => {
                    let refused = used.as_ref().map(|used| used.token.clone());
                    let is_step_up = refusal.is_for_scope();
                    self.renew(used, Need { is_step_up, refused, challenge: refusal.challenge })
                        .await
                }
            };
            if let Err(failure) = renewed {
                lock(&self.failure).get_or_insert_with(|| failure.clone());
                return Err(Error::SignIn { failure, has_answered: true });
            }
            renewals += 1;
        }
    }

    /// In a task of its own: if a call's timeout or Ctrl-C cut a refresh short, its new token would
    /// be lost.
    async fn renew(
        self: &Arc<Self>,
        used: Option<Arc<AccessToken>>,
        need: Need,
    ) -> Result<Arc<AccessToken>> {
        let this = self.clone();
        let renewal = shutdown::spawn(async move {
            let mut earlier_failure = this.renewing.lock().await;
            if let Some(newer) = this
                .access_token()
                .filter(|held| !used.is_some_and(|used| Arc::ptr_eq(&used, held)))
            {
                return Ok(newer);
            }
            if let Some(failure) = earlier_failure.clone().filter(|_| !need.is_step_up) {
                return Err(failure);
            }
            let is_step_up = need.is_step_up;
            let obtained = match &this.account.method {
                Method::Bearer(token) => this.admit_fixed(token).await,
                _ => this.obtain(need).await,
            };
            let is_final = |failure: &CallFailure| !is_step_up && !failure.is_worth_retrying();
            let held = obtained
                .inspect_err(|failure| *earlier_failure = Some(failure.clone()).filter(is_final))?;
            lock(&this.failure).take_if(|failure| failure.is_worth_retrying());
            Ok(lock(&this.held).insert(Arc::new(held)).clone())
        });
        renewal.await.unwrap_or_else(|_| {
            Err(CallFailure::new(Cause::Checker, "Signing in was interrupted", "Run it again."))
        })
    }

    async fn admit_fixed(&self, token: &SecretString) -> Result<AccessToken> {
        let mut locked = self.store.lock().await?;
        let mut stored = locked.read().await?;
        self.admit(&mut *locked, &mut stored, None).await?;
        AccessToken::new(token.clone(), None)
    }
}

fn may_fix(used: &AccessToken, refusal: &Refusal<'_>, renewals: usize) -> bool {
    let Some(Issue { grant, is_new, .. }) = used.issue.as_ref().filter(|_| renewals < MAX_RENEWALS)
    else {
        return false;
    };
    if refusal.is_for_scope() {
        return refusal.challenge.scopes().iter().any(|scope| !grant.scopes.contains(scope));
    }
    let was_issued_for_this =
        *is_new && renewals > 0 && grant.expires_at.is_none_or(|expiry| expiry > now());
    refusal.status == StatusCode::UNAUTHORIZED && !was_issued_for_this
}
