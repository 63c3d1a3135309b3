//! Our own MCP server, in both protocol eras. Only the gateway keeps state between requests.

mod client_session;
mod downgrade;
mod http;
mod portable_schema;
mod protocol;
mod stdio;
mod tools;
mod waiting_calls;

pub(crate) use http::router;
pub use stdio::serve_stdio;
pub(crate) use waiting_calls::WaitingCalls;

/// Which tools an endpoint has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Offer {
    Own,
    /// Those of our own that need no stored data.
    Local,
    /// The workspace's published ones.
    Gateway,
}
