//! What the place where a job runs supplies for its test account, and giving that account consent.

use std::sync::Arc;

use toolvouch_core::model::outcome::{CallFailure, Cause};
use toolvouch_core::redact::Redactor;
use toolvouch_core::suite::{DEFAULT_CONNECT_TIMEOUT, GrantType, Source, Template, Variables};
use toolvouch_mcp::oauth::Authenticator;
pub use toolvouch_mcp::oauth::{
    Consent, GrantStore, LockedGrants, Login, PendingConsent, StoredGrants,
};
use toolvouch_mcp::{Endpoint, Error, Options};
use toolvouch_net::GuardError;
use url::Url;

use crate::settings::{Prepared, account};
use crate::{Job, SetupError};

#[derive(Clone)]
pub struct AccountContext {
    pub grants: Arc<dyn GrantStore>,
    /// Where the account's own `${NAME}`s are looked up, if not where the connector's are.
    pub variables: Option<Arc<dyn Variables>>,
    /// For an account that declares no password: the one that was generated, or the fix.
    pub generated: Result<Login, String>,
}

impl From<SetupError> for CallFailure {
    fn from(setup_error: SetupError) -> Self {
        Self::new(Cause::Checker, setup_error.message, setup_error.fix)
    }
}

/// A person's consent to a job's account. Its failures are redacted.
pub struct ConsentFlow<'a> {
    job: &'a Job,
    redactor: Arc<Redactor>,
    authenticator: Arc<Authenticator>,
    endpoint: Option<Endpoint>,
}

impl<'a> ConsentFlow<'a> {
    pub fn new(job: &'a Job, redactor: Arc<Redactor>) -> Result<Self, SetupError> {
        let resolved = job.resolve(&redactor).transpose()?.map(|settings| settings.source);
        let account = job.connector.auth.as_ref().and_then(|auth| auth.account.as_ref());
        let not_needed = || {
            SetupError::new("Only an account of type `oauth` needs consent", "Just run the check.")
        };
        account.filter(|account| account.by == GrantType::Consent).ok_or_else(not_needed)?;
        let (authenticator, endpoint) = match resolved {
            Some(Prepared::Server(server)) => (server.authenticator(), Some(server.endpoint)),
            _ => (account::resolve(job, None, None, &redactor)?, None),
        };
        Ok(Self { job, redactor, authenticator: authenticator.ok_or_else(not_needed)?, endpoint })
    }

    /// The one that the account declares.
    pub fn redirect_uri(&self) -> Option<&Url> {
        self.authenticator.redirect_uri()
    }

    pub async fn begin(&mut self, redirect_uri: &Url) -> Result<PendingConsent, SetupError> {
        let beginning = async {
            if let Some(endpoint) = &mut self.endpoint {
                if let (Some(guard), Endpoint::Http(target, _)) = (self.job.guard(), &mut *endpoint)
                {
                    target.client = guard.client_for_server(&target.url).await.map_err(
                        |error| match error {
                            GuardError::Net(error) => Error::Net(error).into(),
                            refusal => CallFailure::from(SetupError::new(
                                refusal.to_string(),
                                "Ask the server's operator.",
                            )),
                        },
                    )?;
                }
                let connector = &self.job.connector;
                let timeout = connector.connect_timeout.unwrap_or(DEFAULT_CONNECT_TIMEOUT);
                self.authenticator
                    .fetch_challenge(endpoint, Options::new(connector.protocol, timeout))
                    .await?;
            }
            self.authenticator.begin_consent(redirect_uri).await
        };
        beginning.await.map_err(|failure| self.redacted(&failure))
    }

    /// `query` is the callback's. Returns whether the grant can be refreshed.
    pub async fn finish(&self, pending: PendingConsent, query: &str) -> Result<bool, SetupError> {
        self.authenticator
            .finish_consent(pending, query)
            .await
            .map_err(|failure| self.redacted(&failure))
    }

    fn redacted(&self, failure: &CallFailure) -> SetupError {
        let message = self.redactor.quoted(&failure.message, failure.quote.as_deref());
        SetupError::new(self.redactor.text(&message), self.redactor.text(&failure.fix))
    }
}

/// The origins that a job names, as far as they can be filled in.
#[derive(Default)]
pub struct Origins {
    pub services: Vec<String>,
    pub providers: Vec<String>,
}

impl Origins {
    pub fn add(&mut self, job: &Job) {
        let add = |origins: &mut Vec<String>, url: &Template, variables: &dyn Variables| {
            let mut unset = Default::default();
            let url = Url::parse(url.fill(variables, &Redactor::default(), &mut unset).trim());
            let origin = url.ok().map(|url| url.origin().ascii_serialization());
            origins.extend(origin.filter(|origin| unset.is_empty() && !origins.contains(origin)));
        };
        let Some(account) = job.connector.auth.as_ref().and_then(|auth| auth.account.as_ref())
        else {
            return;
        };
        if let Some(Source::Url(source)) =
            job.connector.source.as_ref().filter(|_| account.get("origins").is_none())
        {
            add(&mut self.services, &source.url, &*job.variables);
        }
        let variables = job
            .account_context
            .as_ref()
            .and_then(|account_context| account_context.variables.as_ref())
            .unwrap_or(&job.variables);
        for (key, url) in &account.settings {
            match key.as_str() {
                "origins" => add(&mut self.services, url, &**variables),
                "issuer" | "token_url" => add(&mut self.providers, url, &**variables),
                _ => {}
            }
        }
    }
}
