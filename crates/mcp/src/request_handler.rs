//! Answers the requests that a server makes during a call.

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
}
