//! Signing in as a test account, as the MCP authorization specification has it.

mod authenticator;
mod client;
mod consent;
mod credentials;
mod discovery;
mod jose;
mod kept;
mod obtaining;
mod pins;
mod refresh;
mod refusal;
mod subject;
mod tokens;
mod web;

use toolvouch_core::outcome::{Cause, NoAnswer};

pub use authenticator::Authenticator;
pub use consent::Pending;
pub use credentials::{Credentials, Login, Method, UserAgent};
pub use discovery::resource_covers;
pub use jose::SigningKey;
pub use kept::{Consent, GrantStore, Kept, Locked};
pub use subject::{Claims, claims_of_minted};
pub use web::{Answer, Web};

/// Each failure says which exchange it was, why, and the fix.
pub type Result<T> = std::result::Result<T, NoAnswer>;

fn failed(message: impl Into<String>, fix: impl Into<String>) -> NoAnswer {
    NoAnswer::new(Cause::Unauthorized, message, fix)
}

/// Seconds since 1970.
pub fn now() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

fn origin_of(url: &url::Url) -> String {
    url.origin().ascii_serialization()
}
