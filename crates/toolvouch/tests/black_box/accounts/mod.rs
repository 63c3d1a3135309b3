//! Test accounts, against the storefront example and its real OAuth provider.

mod diagnosis;
mod identity;
mod local;
pub mod storefront;
