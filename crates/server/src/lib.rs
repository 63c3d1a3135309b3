//! The service's operations over HTTP and MCP. Nothing here decides who may do what, or touches the store.

mod account_links;
mod body;
mod console;
mod credentials;
mod dialect;
mod dispatch;
mod input;
mod listening;
mod loopback_callback;
pub mod mcp;
mod open;
mod openapi;
mod operation;
mod page;
mod replies;
mod routes;
mod site;

use std::sync::Arc;

use toolvouch_service::Service;

pub use listening::{GRACE, serve};
pub use loopback_callback::await_callback;
pub use openapi::document as openapi;
pub use page::after_consent;
pub use site::Site;

/// What each request has at hand.
struct App {
    service: Arc<Service>,
    site: Site,
    bodies: body::Budget,
}
