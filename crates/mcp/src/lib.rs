//! A thin MCP client over raw JSON. Unlike an application's client it hides nothing: results come as
//! they were sent, and whatever breaks the protocol is written down by a [`Witness`].

mod call;
mod capability;
mod challenge;
mod client;
mod connect;
mod detection;
mod edges;
mod elicitation;
mod error;
mod header_mirror;
mod inbox;
mod link;
mod list;
pub mod oauth;
mod shape;
mod shutdown;
mod task;
mod transport;
mod witness;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use call::{Call, Called, NextAnswer};
pub use capability::Capability;
pub use challenge::{SignIn, inspect_sign_in};
pub use client::{Client, capabilities};
pub use connect::Options;
pub use error::Error;
pub use list::Listing;
pub use shutdown::shut_down;
#[cfg(any(fuzzing, test))]
pub use transport::fuzzing;
pub use transport::{Endpoint, HttpTarget, Launch};
pub use witness::{Progress, Witness};

/// No lock here guards an invariant that a panic could leave half kept.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
