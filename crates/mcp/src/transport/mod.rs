//! The three ways that messages travel. Each hands what it receives to the inbox.

pub(crate) mod endpoint;
pub(crate) mod events;
#[cfg(any(fuzzing, test))]
pub mod fuzzing;
pub(crate) mod http;
pub(crate) mod launch;
mod sse;
mod stdio;
mod streamable;

use std::time::Duration;

use serde_json::Value;
use toolvouch_net::HeaderMap;

use crate::Error;
use crate::inbox::{Delivery, Response};
pub use http::HttpTarget;
pub use launch::Launch;
pub use sse::Sse;
pub use stdio::Stdio;
pub use streamable::{SESSION_ID, Streamable};

pub enum Transport {
    Stdio(Stdio),
    Streamable(Streamable),
    Sse(Sse),
}

impl Transport {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Stdio(_) => "stdio",
            Self::Streamable(_) => "http",
            Self::Sse(_) => "sse",
        }
    }

    pub fn http_target(&self) -> Option<&HttpTarget> {
        match self {
            Self::Stdio(_) => None,
            Self::Streamable(streamable) => Some(&streamable.target),
            Self::Sse(sse) => Some(&sse.target),
        }
    }

    pub async fn request(
        &self,
        message: &Value,
        headers: HeaderMap,
        mut delivery: Delivery,
    ) -> Result<Response, Error> {
        let carried = match self {
            Self::Streamable(streamable) => streamable.exchange(message, headers).await,
            _ => self.send(message).await,
        };
        match carried {
            Ok(()) => delivery.await.unwrap_or(Err(Error::Closed)),
            Err(error) => delivery.try_recv().unwrap_or(Err(error)),
        }
    }

    pub async fn send(&self, message: &Value) -> Result<(), Error> {
        match self {
            Self::Stdio(stdio) => stdio.send(message).await,
            Self::Streamable(streamable) => streamable.send(message).await,
            Self::Sse(sse) => sse.send(message).await,
        }
    }

    /// Whether closing a request's stream is its cancellation, with no message needed.
    pub fn cancels_by_disconnecting(&self) -> bool {
        matches!(self, Self::Streamable(streamable) if streamable.is_stateless())
    }

    /// The error for a request that got no answer in time.
    pub fn timed_out(&self, waited: Duration) -> Error {
        match self {
            Self::Sse(_) => Error::StreamTimedOut(waited),
            Self::Streamable(streamable) if streamable.has_streamed() => {
                Error::StreamTimedOut(waited)
            }
            _ => Error::TimedOut(waited),
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Stdio(stdio) => stdio.close().await,
            Self::Streamable(streamable) => streamable.close().await,
            Self::Sse(_) => {}
        }
    }
}
