//! Signing in as a test account, as the MCP authorization specification has it.

mod access_token;
mod authenticator;
pub(crate) mod challenge;
mod claims;
mod client_authentication;
mod connect;
mod consent;
mod credentials;
pub(crate) mod discovery;
mod jose;
mod origin_pins;
mod provider_client;
mod refresh;
mod registered_client;
mod registration;
pub(crate) mod sign_in_hint;
mod stored_grants;
mod token_endpoint;
mod token_request;
mod unauthorized;

use toolvouch_core::model::outcome::{CallFailure, Cause};

pub use authenticator::Authenticator;
pub use claims::{Claims, claims_of_minted};
pub use consent::PendingConsent;
pub use credentials::{Credentials, Login, Method, UserAgent};
pub use discovery::resource_covers;
pub use jose::SigningKey;
pub use provider_client::{ProviderClient, ProviderResponse};
pub use stored_grants::{Consent, GrantStore, LockedGrants, StoredGrants};

/// Each failure says which exchange it was, why, and the fix.
pub type Result<T> = std::result::Result<T, CallFailure>;

fn failed(message: impl Into<String>, fix: impl Into<String>) -> CallFailure {
    CallFailure::new(Cause::Unauthorized, message, fix)
}

/// Seconds since 1970.
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

fn origin_of(url: &url::Url) -> String {
    url.origin().ascii_serialization()
}
