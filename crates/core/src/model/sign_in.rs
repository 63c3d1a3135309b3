//! What a client with no account learns about a server's sign-in.

use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct SignInDiscovery {
    /// The status with which the server refuses a request that has no credentials.
    pub refusal: Option<u16>,
    /// The protected resource metadata.
    pub resource: Option<Value>,
    /// The metadata of the first provider that the server names.
    pub provider: Option<Value>,
    /// The server names a provider, but has not asked for credentials. It may ask at a call.
    pub is_unconfirmed: bool,
    /// Of the requests for metadata.
    pub slowest: Duration,
    /// Why the discovery did not get to its end.
    pub obstacle: Option<String>,
}

impl SignInDiscovery {
    pub fn has_oauth(&self) -> bool {
        self.resource.is_some() || self.provider.is_some()
    }
}
