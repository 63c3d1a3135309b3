//! A refresh that never replays a one-time token, whenever this process or the connection dies.

use secrecy::ExposeSecret;

use super::Result;
use super::authenticator::Authenticator;
use super::credentials::Method;
use super::discovery::Provider;
use super::stored_grants::{Grant, LockedGrants, StoredGrants};

/// The standard code for a refresh token that is no longer valid, then GitHub's and Slack's.
const INVALID_TOKEN_CODES: [&str; 3] =
    ["invalid_grant", "bad_refresh_token", "invalid_refresh_token"];
const UNKNOWN_CLIENT_CODES: [&str; 2] = ["invalid_client", "unauthorized_client"];

impl Authenticator {
    /// Returns whether `grant` has a new access token. If not, it takes a new grant.
    pub(super) async fn refresh(
        &self,
        provider: &Provider,
        grant: &mut Grant,
        locked: &mut dyn LockedGrants,
        stored: &mut StoredGrants,
    ) -> Result<bool> {
        let Some(token) = grant.refresh_token.clone() else { return Ok(false) };
        // The token leaves the store before it is sent, and only an answer puts one back.
        if !grant.is_refresh_token_reusable {
            stored.put(&Grant { refresh_token: None, is_refresh_lost: true, ..grant.clone() });
            locked.write(stored).await?;
        }
        let form = vec![("refresh_token", token.expose_secret().to_owned())];
        let refreshed = match self.request_tokens(provider, grant, "refresh_token", form).await {
            Ok(()) => {
                grant.is_refresh_token_reusable = grant
                    .refresh_token
                    .as_ref()
                    .is_some_and(|new| new.expose_secret() == token.expose_secret());
                Ok(true)
            }
            Err(denied) if ends_grant(&denied.code, grant) => {
                grant.access_token = None;
                grant.refresh_token = None;
                grant.revoked = Some(denied.code);
                Ok(false)
            }
            Err(mut denied)
                if denied.may_have_been_processed && !grant.is_refresh_token_reusable =>
            {
                if matches!(self.account.method, Method::Consent) {
                    denied.failure.fix = format!(
                        "The provider may have used the refresh token, so it is not sent again. {}",
                        self.store.how_to_consent().await?
                    );
                }
                return Err(denied.failure);
            }
            Err(denied) => Err(denied.failure),
        };
        stored.put(grant);
        locked.write(stored).await?;
        refreshed
    }
}

/// A client that we registered ourselves may have been dropped. Any other is the account's to
/// correct.
fn ends_grant(code: &str, grant: &Grant) -> bool {
    INVALID_TOKEN_CODES.contains(&code)
        || UNKNOWN_CLIENT_CODES.contains(&code) && grant.client.registered_for.is_some()
}
