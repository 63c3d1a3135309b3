//! How a tool's `fetch` is answered. A worker has no network, so the caller of the sandbox decides.

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};

pub trait Fetch: Send + Sync {
    /// The future is dropped if the tool aborts the request, or ends first.
    fn fetch(&self, request: FetchRequest) -> BoxFuture<'_, Result<FetchResponse, FetchFailure>>;
}

/// Just as the guest gave it: nothing in it has been checked. It has no `Debug`, since it may hold
/// secrets.
#[derive(Clone, Deserialize)]
pub struct FetchRequest {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub redirect: Redirect,
    #[serde(skip)]
    pub body: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Redirect {
    Follow,
    Manual,
    Error,
}

#[derive(Clone)]
pub struct FetchResponse {
    pub status: u16,
    pub status_text: String,
    pub headers: Vec<(String, String)>,
    /// Where the response came from, after any redirects.
    pub url: String,
    pub redirected: bool,
    pub body: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct FetchFailure {
    pub reason: FailureReason,
    pub message: String,
    /// Node's name for the cause, such as `ECONNREFUSED`.
    pub code: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureReason {
    /// The tool sees Node's "fetch failed", with the message as its cause.
    Network,
    Timeout,
    /// A guard or a limit said no. The tool sees the message itself.
    Refused,
}
