//! Test accounts: consent, signing in with a browser, and the `auth` step.

pub(crate) mod auth_step;
pub(crate) mod browser_login;
mod consent;
mod origins;

pub use consent::ConsentFlow;
pub use origins::Origins;
pub use toolvouch_mcp::oauth::{
    Consent, GrantStore, LockedGrants, Login, PendingConsent, StoredGrants,
};

pub use crate::job::AccountContext;
