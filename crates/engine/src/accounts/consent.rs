//! A person's consent to a test account.

use std::sync::Arc;

use toolvouch_core::model::outcome::CallFailure;
use toolvouch_core::model::step_report::Exchange;
use toolvouch_core::redact::{Redacted, Redactor};
use toolvouch_core::suite::{DEFAULT_CONNECT_TIMEOUT, GrantType, Source};
use toolvouch_mcp::oauth::{Authenticator, PendingConsent};
use toolvouch_mcp::{Endpoint, Error, Options};
use toolvouch_net::GuardError;
use url::Url;

use crate::connector::mcp::resolve_url;
use crate::job::Job;
use crate::settings::account;
use crate::setup_error::SetupError;

/// A person's consent to a job's account. Its failures are redacted.
pub struct ConsentFlow<'a> {
    job: &'a Job,
    redactor: Arc<Redactor>,
    authenticator: Arc<Authenticator>,
    endpoint: Option<Endpoint>,
}

impl<'a> ConsentFlow<'a> {
    pub fn new(job: &'a Job, redactor: Arc<Redactor>) -> Result<Self, SetupError> {
        if let Some(obstacle) = &job.obstacle {
            return Err(obstacle.clone());
        }
        let server = match &job.connector.source {
            Some(Source::Url(source)) => Some(resolve_url(source, job, &redactor)?),
            _ => None,
        };
        let account = job.connector.auth.as_ref().and_then(|auth| auth.account.as_ref());
        let not_needed = || {
            SetupError::new(
                "Only an account of type `oauth` needs consent",
                "Run the check without signing in.",
            )
        };
        account.filter(|account| account.by == GrantType::Consent).ok_or_else(not_needed)?;
        let (authenticator, endpoint) = match server {
            Some(server) => (server.authenticator(), Some(server.endpoint)),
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

    /// The requests to the provider since this was last asked.
    pub fn take_exchanges(&self) -> Redacted<Vec<Exchange>> {
        self.redactor.redact(self.authenticator.web.take_exchanges())
    }

    fn redacted(&self, failure: &CallFailure) -> SetupError {
        let message = self.redactor.quoted(&failure.message, failure.quote.as_deref());
        SetupError::new(self.redactor.text(&message), self.redactor.text(&failure.fix))
    }
}
