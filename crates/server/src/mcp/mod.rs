//! Our own MCP server, in both protocol eras. It keeps no sessions, so any node can answer any
//! request.

mod downgrade;
mod http;
mod portable_schema;
mod protocol;
mod stdio;
mod tools;

pub(crate) use http::router;
pub use stdio::serve_stdio;

/// Which tools an endpoint has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Offer {
    Own,
    /// Those of our own that need no stored data.
    Local,
    /// The workspace's published ones.
    Gateway,
}
