//! Test accounts, against the storefront example and its real OAuth provider.

mod diagnosis;
mod identity;
mod local;
mod login_page;
mod provider_dialects;
mod refresh;
pub mod storefront;
