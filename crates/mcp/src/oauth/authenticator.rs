//! Holds one connection's token, and gets another when the server refuses it.

use std::sync::{Arc, Mutex};

use secrecy::{ExposeSecret, SecretString};
use toolvouch_core::outcome::{Cause, NoAnswer};
use toolvouch_net::{HeaderValue, StatusCode};
use url::Url;

use super::discovery::Provider;
use super::kept::Grant;
use super::obtaining::Need;
use super::refusal::{Challenge, Refusal};
use super::{Credentials, GrantStore, Method, Result, Web, failed, now};
use crate::{Client, Endpoint, Error, Options, Witness, lock, shutdown};

/// Enough for a stored token that is refused, its refresh, and a step up.
const MOST_RENEWALS: usize = 4;

pub struct Authenticator {
    pub(super) account: Credentials,
    /// The connector's URL, if it has one.
    pub(super) service: Option<Url>,
    pub web: Web,
    pub(super) store: Arc<dyn GrantStore>,
    held: Mutex<Option<Arc<Held>>>,
    /// What the server said to a request with no token.
    first_challenge: Mutex<Challenge>,
    /// Why a renewal failed. It is not tried again, since a wrong password would lock the user out.
    renewing: tokio::sync::Mutex<Option<NoAnswer>>,
    failure: Mutex<Option<NoAnswer>>,
}

pub(super) struct Held {
    pub token: SecretString,
    pub header: HeaderValue,
    /// None for a fixed token.
    pub issue: Option<Issue>,
}

pub(super) struct Issue {
    pub grant: Grant,
    pub provider: Provider,
    pub how: &'static str,
    pub is_new: bool,
}

impl Held {
    pub fn new(token: SecretString, issue: Option<Issue>) -> Result<Self> {
        let mut header =
            HeaderValue::try_from(format!("Bearer {}", token.expose_secret())).map_err(|_| {
                failed(
                    "The token cannot be sent in a header",
                    "Remove any line break or control character from it.",
                )
            })?;
        header.set_sensitive(true);
        Ok(Self { token, header, issue })
    }

    fn is_about_to_expire(&self) -> bool {
        self.issue.as_ref().and_then(|issue| issue.grant.expires_at).is_some_and(|expiry| expiry <= now() + 2)
    }
}

impl Authenticator {
    pub fn new(
        account: Credentials,
        service: Option<Url>,
        web: Web,
        store: Arc<dyn GrantStore>,
    ) -> Arc<Self> {
        let (held, first_challenge, renewing, failure) = Default::default();
        Arc::new(Self { account, service, web, store, held, first_challenge, renewing, failure })
    }

    pub(super) fn held(&self) -> Option<Arc<Held>> {
        lock(&self.held).clone()
    }

    pub(super) fn first_challenge(&self) -> Challenge {
        lock(&self.first_challenge).clone()
    }

    /// Asks the server where to sign in, and does not do so.
    pub async fn hear_challenge(&self, endpoint: &Endpoint, options: Options) -> Result<()> {
        match Client::connect(endpoint, options, &Arc::default()).await {
            Ok(client) => client.close().await,
            Err(Error::Unauthorized { challenge, .. }) => {
                *lock(&self.first_challenge) = Challenge::parse(&challenge.unwrap_or_default());
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    pub(crate) fn header(&self) -> Option<HeaderValue> {
        Some(self.held()?.header.clone())
    }

    /// What it holds, as in "a refreshed token for `customer`".
    pub fn describe(&self) -> String {
        let how = self.held().and_then(|held| Some(held.issue.as_ref()?.how)).unwrap_or("the fixed token");
        format!("{how} for `{}`", self.account.name)
    }

    /// The first refusal that could not be cured.
    pub fn failure(&self) -> Option<NoAnswer> {
        lock(&self.failure).clone()
    }

    /// The first try goes with no token, as a new client's would, since the challenge says where to get one.
    pub async fn connect(
        self: &Arc<Self>,
        endpoint: &Endpoint,
        options: Options,
        witness: &Arc<Witness>,
    ) -> std::result::Result<Client, Error> {
        (*self.renewing.lock().await, *lock(&self.failure)) = (None, None);
        if matches!(self.account.method, Method::Bearer(_)) {
            self.sign_in().await.map_err(|failure| Error::SignIn { failure, has_answered: false })?;
        }
        loop {
            let client = self.retrying(|| Client::connect(endpoint, options, witness)).await?;
            if self.held().is_some() {
                return Ok(client);
            }
            // A server that lets strangers in may show them other tools and other data.
            client.close().await;
            self.sign_in().await.map_err(|failure| Error::SignIn { failure, has_answered: true })?;
        }
    }

    /// Gets a token unasked, unless it holds one that is still good.
    pub(super) async fn sign_in(self: &Arc<Self>) -> Result<Arc<Held>> {
        match self.held() {
            Some(held) if !held.is_about_to_expire() => Ok(held),
            old => {
                let refused = old.as_ref().map(|old| old.token.clone());
                self.renew(old, Need { challenge: self.first_challenge(), refused, is_step_up: false }).await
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
            let used = self.held();
            let (status, challenge, body) = match attempt().await {
                Err(Error::Unauthorized { status, challenge, body }) => (status, challenge, body),
                other => return other,
            };
            let challenge = Challenge::parse(challenge.as_deref().unwrap_or_default());
            if used.is_none() {
                *lock(&self.first_challenge) = challenge.clone();
            }
            let refusal = Refusal { status, challenge, body: &body };
            let renewed = match used.as_deref().filter(|used| !may_cure(used, &refusal, renewals)) {
                Some(used) => Err(refusal.explain(&self.account.name, used)),
                None => {
                    let refused = used.as_ref().map(|used| used.token.clone());
                    let is_step_up = refusal.is_for_scope();
                    self.renew(used, Need { is_step_up, refused, challenge: refusal.challenge }).await
                }
            };
            if let Err(failure) = renewed {
                lock(&self.failure).get_or_insert_with(|| failure.clone());
                return Err(Error::SignIn { failure, has_answered: true });
            }
            renewals += 1;
        }
    }

    /// In a task of its own: if a call's timeout or Ctrl-C cut a refresh short, its new token would be lost.
    async fn renew(self: &Arc<Self>, used: Option<Arc<Held>>, need: Need) -> Result<Arc<Held>> {
        let this = self.clone();
        let renewal = shutdown::spawn(async move {
            let mut earlier_failure = this.renewing.lock().await;
            if let Some(newer) = this.held().filter(|held| !used.is_some_and(|used| Arc::ptr_eq(&used, held)))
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
            let is_final = |failure: &NoAnswer| !is_step_up && !failure.is_worth_retrying();
            let held =
                obtained.inspect_err(|failure| *earlier_failure = Some(failure.clone()).filter(is_final))?;
            lock(&this.failure).take_if(|failure| failure.is_worth_retrying());
            Ok(lock(&this.held).insert(Arc::new(held)).clone())
        });
        renewal.await.unwrap_or_else(|_| {
            Err(NoAnswer::new(Cause::Checker, "Signing in was cut short", "Run it again."))
        })
    }

    async fn admit_fixed(&self, token: &SecretString) -> Result<Held> {
        let mut locked = self.store.lock().await?;
        let mut kept = locked.read().await?;
        self.admit(&mut *locked, &mut kept, None).await?;
        Held::new(token.clone(), None)
    }
}

fn may_cure(used: &Held, refusal: &Refusal<'_>, renewals: usize) -> bool {
    let Some(Issue { grant, is_new, .. }) = used.issue.as_ref().filter(|_| renewals < MOST_RENEWALS) else {
        return false;
    };
    if refusal.is_for_scope() {
        return refusal.challenge.scopes().iter().any(|scope| !grant.scopes.contains(scope));
    }
    let was_issued_for_this = *is_new && renewals > 0 && grant.expires_at.is_none_or(|expiry| expiry > now());
    refusal.status == StatusCode::UNAUTHORIZED && !was_issued_for_this
}
