//! Connecting as a test account.

use std::sync::Arc;

use super::Result;
use super::authenticator::Authenticator;
use super::challenge::Challenge;
use super::credentials::Method;
use crate::{Client, ConnectionLog, Endpoint, Error, Options, lock};

impl Authenticator {
    /// Asks the server where to sign in, and does not do so.
    pub async fn fetch_challenge(&self, endpoint: &Endpoint, options: Options<'_>) -> Result<()> {
        match Client::connect(endpoint, options, &Arc::default()).await {
            Ok(client) => client.close().await,
            Err(Error::Unauthorized { challenge, .. }) => {
                *lock(&self.first_challenge) = Challenge::parse(&challenge.unwrap_or_default());
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    /// The first try goes with no token, as a new client's would, since the challenge says where to
    /// get one.
    pub async fn connect(
        self: &Arc<Self>,
        endpoint: &Endpoint,
        options: Options<'_>,
        connection_log: &Arc<ConnectionLog>,
    ) -> std::result::Result<Client, Error> {
        *self.renewing.lock().await = None;
        *lock(&self.failure) = None;
        if matches!(self.account.method, Method::Bearer(_)) {
            self.sign_in()
                .await
                .map_err(|failure| Error::SignIn { failure, has_answered: false })?;
        }
        loop {
            let client =
                self.retrying(|| Client::connect(endpoint, options, connection_log)).await?;
            if self.access_token().is_some() {
                return Ok(client);
            }
            // A server that lets strangers in may show them other tools and other data.
            client.close().await;
            self.sign_in()
                .await
                .map_err(|failure| Error::SignIn { failure, has_answered: true })?;
        }
    }
}
