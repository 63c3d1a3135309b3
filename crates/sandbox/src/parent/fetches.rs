//! The requests that a tool has under way, bounded so that it cannot fill the parent's memory.

use std::collections::HashMap;

use futures_util::StreamExt;
use futures_util::future::{self, AbortHandle, Abortable, BoxFuture};
use futures_util::stream::FuturesUnordered;
use serde_json::json;
use tokio::sync::{Semaphore, SemaphorePermit};
use toolvouch_core::limits::size;

use super::error::InternalError;
use crate::frame::{self, Tag, Usage};
use crate::{FailureReason, Fetch, FetchFailure, FetchRequest, FetchResponse, Limits};

/// How many requests are made at once. The others wait their turn.
pub const LANES: usize = 16;
const MAX_OPEN: usize = 1_000;
/// The open requests may together be as large as this many of the largest body.
const OPEN_BODIES: usize = 4;

/// A frame for the worker. It keeps its lane until it is written, so responses cannot pile up
/// unread.
pub struct Reply<'a> {
    pub frame: Vec<u8>,
    pub _lane: Option<SemaphorePermit<'a>>,
}

pub struct Fetches<'a> {
    fetch: Option<&'a dyn Fetch>,
    lanes: &'a Semaphore,
    body_limit: usize,
    running: FuturesUnordered<Abortable<BoxFuture<'a, (u64, Reply<'a>)>>>,
    /// By id: how to abort the request, and its size.
    open: HashMap<u64, (AbortHandle, usize)>,
}

impl<'a> Fetches<'a> {
    pub fn new(fetch: Option<&'a dyn Fetch>, lanes: &'a Semaphore, limits: &Limits) -> Self {
        let body_limit = limits.request_body_bytes;
        Self { fetch, lanes, body_limit, running: FuturesUnordered::new(), open: HashMap::new() }
    }

    /// Gives a reply at once if the request is refused.
    pub fn start(
        &mut self,
        id: u64,
        request: Option<FetchRequest>,
    ) -> Result<Option<Reply<'a>>, InternalError> {
        let Some(fetch) = self.fetch.filter(|_| !self.open.contains_key(&id)) else {
            return Err(InternalError::Protocol(
                "it asked for a fetch at an unexpected time".to_owned(),
            ));
        };
        let Some(request) = request else {
            return Ok(Some(refusal(
                id,
                format!("The request is larger than the limit of {}", size(self.body_limit)),
            )));
        };
        if self.open.len() >= MAX_OPEN {
            return Ok(Some(refusal(
                id,
                format!("More requests are open than the limit of {MAX_OPEN}"),
            )));
        }
        let bytes = weight(&request);
        let limit = self.body_limit.saturating_mul(OPEN_BODIES);
        if !self.open.is_empty()
            && bytes + self.open.values().map(|(_, bytes)| bytes).sum::<usize>() > limit
        {
            return Ok(Some(refusal(
                id,
                format!("The open requests are larger than the limit of {}", size(limit)),
            )));
        }
        let lanes = self.lanes;
        let (answer, handle) = future::abortable::<BoxFuture<_>>(Box::pin(async move {
            let lane = lanes.acquire().await.ok();
            (id, Reply { frame: encode(id, fetch.fetch(request).await), _lane: lane })
        }));
        self.running.push(answer);
        self.open.insert(id, (handle, bytes));
        Ok(None)
    }

    pub fn abort(&mut self, id: u64) {
        if let Some((handle, _)) = self.open.remove(&id) {
            handle.abort();
        }
    }

    /// Waits for ever if no request is open. No reply is lost if the future is dropped.
    pub async fn next(&mut self) -> Reply<'a> {
        while let Some(ended) = self.running.next().await {
            if let Ok((id, reply)) = ended {
                self.open.remove(&id);
                return reply;
            }
        }
        future::pending().await
    }
}

fn weight(request: &FetchRequest) -> usize {
    let header =
        |(name, value): &(String, String)| size_of::<(String, String)>() + name.len() + value.len();
    request.method.len()
        + request.url.len()
        + request.body.len()
        + request.headers.iter().map(header).sum::<usize>()
}

fn refusal<'a>(id: u64, message: String) -> Reply<'a> {
    Reply {
        frame: encode(
            id,
            Err(FetchFailure { reason: FailureReason::Refused, message, code: None }),
        ),
        _lane: None,
    }
}

fn encode(id: u64, outcome: Result<FetchResponse, FetchFailure>) -> Vec<u8> {
    let (message, body) = match outcome {
        Ok(FetchResponse { status, status_text, headers, url, redirected, body }) => {
            let message = json!({
                "type": "response", "id": id, "status": status, "statusText": status_text,
                "headers": headers, "url": url, "redirected": redirected,
            });
            (message, body)
        }
        Err(FetchFailure { reason, message, code }) => {
            let mut message =
                json!({ "type": "fetchFailed", "id": id, "reason": reason, "message": message });
            if let Some(code) = code {
                message["code"] = code.into();
            }
            (message, Vec::new())
        }
    };
    frame::encode(Tag::Message, message.to_string().as_bytes(), &body, Usage::default())
}
