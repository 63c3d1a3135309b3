//! The service's operations over HTTP and MCP. Nothing here decides who may do what, or touches the store.

mod body;
mod credentials;
mod dialect;
mod dispatch;
mod input;
mod listening;
pub mod mcp;
mod open;
mod openapi;
mod operation;
mod replies;
mod routes;
mod site;

use std::sync::Arc;

use toolvouch_service::Service;

pub use listening::{GRACE, serve};
pub use openapi::document as openapi;
pub use site::Site;

/// What each request has at hand.
struct App {
    service: Arc<Service>,
    site: Site,
    bodies: body::Budget,
}
