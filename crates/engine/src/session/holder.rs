//! The owner of a held session, who sees its messages and answers the server's requests.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use toolvouch_core::json;
use toolvouch_core::redact::{Redacted, Reply};
use toolvouch_mcp::RequestHandler;

use crate::connector::mcp::roots_result;
use crate::context::Context;

/// What a server can ask of its client.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ask {
    /// The answer is `{action, content}`.
    Input,
    /// The answer is a text.
    Sampling,
    /// The answer is a list of paths.
    Roots,
}

impl Ask {
    pub fn method(self) -> &'static str {
        match self {
            Self::Input => "elicitation/create",
            Self::Sampling => "sampling/createMessage",
            Self::Roots => "roots/list",
        }
    }
}

pub trait Holder: Send + Sync {
    /// An entry of the transcript, as it happens.
    fn hear(&self, kind: &str, content: Redacted<Value>);

    fn hear_progress(&self, text: Redacted<String>);

    /// `None` declines, or for roots gives those of the connector.
    fn answer(&self, ask: Ask, params: Reply) -> BoxFuture<'_, Option<Value>>;

    /// For how long some request has waited for an answer, in all.
    fn time_waited(&self) -> Duration;
}

pub(super) struct Handler {
    pub holder: Arc<dyn Holder>,
    pub context: Context,
}

impl Handler {
    fn ask(&self, ask: Ask, params: &Value) -> BoxFuture<'_, Option<Value>> {
        self.holder.answer(ask, self.context.redactor.reply(params))
    }
}

impl RequestHandler for Handler {
    fn elicit<'a>(&'a self, params: &'a Value) -> BoxFuture<'a, Option<Value>> {
        self.ask(Ask::Input, params)
    }

    fn sample<'a>(&'a self, params: &'a Value) -> BoxFuture<'a, Option<String>> {
        Box::pin(async { Some(self.ask(Ask::Sampling, params).await?.as_str()?.to_owned()) })
    }

    fn roots(&self) -> BoxFuture<'_, Option<Value>> {
        Box::pin(async {
            let paths = self.ask(Ask::Roots, &json!({})).await?;
            let paths = json::items(&paths).iter().map(json::to_text).collect();
            Some(roots_result(paths, &self.context.job))
        })
    }

    fn time_waited(&self) -> Duration {
        self.holder.time_waited()
    }
}
