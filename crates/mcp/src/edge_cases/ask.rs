//! One request of an edge case, with any answer that it gets.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;
use toolvouch_core::json;
use toolvouch_core::model::outcome::CallFailure;
use toolvouch_net::{HeaderMap, StatusCode};

use crate::handshake::error_in;
use crate::meta::with_meta;
use crate::{Client, Error};

pub(super) const WAIT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) enum Answer {
    Result(Value),
    /// An HTTP error that carries a JSON-RPC error counts as that.
    Error(Value),
    /// Why there is no JSON-RPC response.
    Missing(String),
    /// A rate limit, a missing scope or an earlier crash, which says nothing about the request.
    Inconclusive,
}

/// A JSON-RPC error, for a quote.
pub(super) fn describe(error: &Value) -> String {
    format!("error {}, {}", error["code"], json::to_text(&error["message"]))
}

impl Client {
    pub(super) async fn ask(&self, method: &str, params: Value) -> Answer {
        if !self.is_usable() {
            return Answer::Inconclusive;
        }
        let response = timeout(WAIT_TIMEOUT, self.request(method, params, HeaderMap::new())).await;
        match response.unwrap_or(Err(Error::TimedOut(WAIT_TIMEOUT))) {
            Ok(Ok(result)) => Answer::Result(result),
            Ok(Err(error)) => Answer::Error(error),
            Err(error) if is_inconclusive(&error) => Answer::Inconclusive,
            Err(Error::Status { body, .. }) if error_in(&body).is_object() => {
                Answer::Error(error_in(&body))
            }
            Err(error) => Answer::Missing(CallFailure::from(error).message),
        }
    }

    pub(super) fn advertises(&self, capability: &str) -> bool {
        !self.agreement.capabilities[capability].is_null()
    }

    /// A method that changes nothing, and that this server is most likely to have.
    pub(super) fn harmless_method(&self) -> &'static str {
        match self.revision().is_stateless() {
            true => "server/discover",
            false if self.advertises("tools") => "tools/list",
            false => "ping",
        }
    }

    /// Why the connection no longer works. Unlike a call, this opens no new session.
    pub(super) async fn failure_of_connection(&self) -> Option<String> {
        let params = with_meta(json!({}), self.revision());
        let request = self.link.request(self.harmless_method(), params, HeaderMap::new());
        let response = timeout(WAIT_TIMEOUT, request).await;
        let error = response.unwrap_or(Err(Error::TimedOut(WAIT_TIMEOUT))).err()?;
        (!is_inconclusive(&error)).then(|| CallFailure::from(error).message)
    }
}

pub(super) fn is_inconclusive(error: &Error) -> bool {
    matches!(
        error,
        Error::Unauthorized { .. }
            | Error::SignIn { .. }
            | Error::Status { status: StatusCode::TOO_MANY_REQUESTS, .. }
    )
}
