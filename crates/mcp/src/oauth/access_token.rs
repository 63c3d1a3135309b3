//! The token that a connection holds.

use secrecy::{ExposeSecret, SecretString};
use toolvouch_net::HeaderValue;

use super::challenge::Challenge;
use super::discovery::Provider;
use super::stored_grants::Grant;
use super::{Result, failed, now};

pub(super) struct AccessToken {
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

impl AccessToken {
    pub fn new(token: SecretString, issue: Option<Issue>) -> Result<Self> {
        let mut header = HeaderValue::try_from(format!("Bearer {}", token.expose_secret()))
            .map_err(|_| {
                failed(
                    "The token cannot be sent in a header",
                    "Remove any line break or control character from it.",
                )
            })?;
        header.set_sensitive(true);
        Ok(Self { token, header, issue })
    }

    pub(crate) fn is_about_to_expire(&self) -> bool {
        self.issue
            .as_ref()
            .and_then(|issue| issue.grant.expires_at)
            .is_some_and(|expiry| expiry <= now() + 2)
    }
}

pub(super) struct Need {
    pub challenge: Challenge,
    /// The token that the server has just refused.
    pub refused: Option<SecretString>,
    /// The challenge's scopes are what that token lacks.
    pub is_step_up: bool,
}
