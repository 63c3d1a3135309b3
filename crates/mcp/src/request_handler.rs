//! Answers the requests that a server makes during a call.

use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::Value;

/// It is asynchronous, so that a person can be the one who answers.
pub trait RequestHandler: Send + Sync {
    /// The answer to `elicitation/create`, or `None` to decline it.
    fn elicit<'a>(&'a self, params: &'a Value) -> BoxFuture<'a, Option<Value>>;

    /// The model's text for `sampling/createMessage`, or `None` to refuse it.
    fn sample<'a>(&'a self, _params: &'a Value) -> BoxFuture<'a, Option<String>> {
        Box::pin(async { None })
    }

    /// The result of `roots/list`, or `None` for the roots that the client was opened with.
    fn roots(&self) -> BoxFuture<'_, Option<Value>> {
        Box::pin(async { None })
    }

    /// For how long it has kept the server waiting, in all. That time is not the server's.
    fn time_waited(&self) -> Duration {
        Duration::ZERO
    }
}
