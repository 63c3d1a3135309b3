//! A stream of server-sent events, with the limit on one message's size.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt, TryStreamExt};
use sse_stream::{Sse, SseByteStream};
use toolvouch_core::limits::MESSAGE_BYTES;
use toolvouch_core::model::finding::{Rule, Violation};
use toolvouch_net::{NetError, Response};

use crate::Error;
use crate::inbox::Inbox;

const DEFAULT_RETRY: Duration = Duration::from_millis(500);
/// A server that asks for no pause at all is not polled in a tight loop.
const MIN_RETRY_DELAY: Duration = Duration::from_millis(10);

pub struct Events {
    stream: SseByteStream<BoxStream<'static, Result<Bytes, Interruption>>>,
    bytes_since_event: Arc<AtomicUsize>,
    pub last_id: Option<String>,
    /// How long to wait before resuming.
    pub retry: Duration,
}

#[derive(Debug, thiserror::Error)]
#[error("the event stream was interrupted")]
struct Interruption(Error);

impl Events {
    pub fn new(response: Response) -> Self {
        Self::of_chunks(response.bytes_stream().map_err(NetError::from))
    }

    pub(super) fn of_chunks(
        chunks: impl Stream<Item = Result<Bytes, NetError>> + Send + 'static,
    ) -> Self {
        let bytes_since_event = Arc::new(AtomicUsize::new(0));
        let counter = bytes_since_event.clone();
        let chunks = chunks.map(move |chunk| {
            let chunk = chunk.map_err(|error| Interruption(error.into()))?;
            match counter.fetch_add(chunk.len(), Ordering::Relaxed) > MESSAGE_BYTES {
                true => Err(Interruption(Error::TooLarge)),
                false => Ok(chunk),
            }
        });
        Self {
            stream: SseByteStream::new(chunks.boxed()),
            bytes_since_event,
            last_id: None,
            retry: DEFAULT_RETRY,
        }
    }

    /// Goes on with the stream that resumes this one.
    pub fn resume(&mut self, response: Response) {
        *self = Self { last_id: self.last_id.take(), retry: self.retry, ..Self::new(response) };
    }

    pub async fn next(&mut self) -> Result<Option<Sse>, Error> {
        let Some(event) = self.stream.next().await.transpose().map_err(explain)? else {
            return Ok(None);
        };
        self.bytes_since_event.store(0, Ordering::Relaxed);
        if event.data.as_ref().is_some_and(|data| data.len() > MESSAGE_BYTES) {
            return Err(Error::TooLarge);
        }
        self.last_id = event.id.clone().or(self.last_id.take());
        self.retry = event.retry.map_or(self.retry, Duration::from_millis).max(MIN_RETRY_DELAY);
        Ok(Some(event))
    }

    /// Hands the next event to the inbox. Returns whether the stream goes on.
    pub async fn forward_next(&mut self, inbox: &Inbox) -> Result<bool, Error> {
        let Some(event) = self.next().await? else { return Ok(false) };
        // Events of other types are keep-alives, and one with no data only sets the id to resume
        // from.
        let is_message =
            event.event.as_deref().is_none_or(|kind| kind.is_empty() || kind == "message");
        if let Some(data) = event.data.filter(|data| is_message && !data.trim().is_empty())
            && inbox.receive(data.as_bytes()).is_err()
        {
            let message = "The server sent an event that is not an MCP message";
            inbox
                .connection_log
                .observe(Violation::new(Rule::INVALID_MESSAGE, message).quoting(data));
        }
        Ok(true)
    }

    /// Forwards events until the stream ends, and says how it did.
    pub async fn forward_all(&mut self, inbox: &Inbox) -> Error {
        loop {
            match self.forward_next(inbox).await {
                Ok(true) => {}
                Ok(false) => return Error::Closed,
                Err(error) => return error,
            }
        }
    }
}

fn explain(error: sse_stream::Error) -> Error {
    match error {
        sse_stream::Error::Body(cause) => {
            cause.downcast::<Interruption>().map_or(Error::Closed, |cause| cause.0)
        }
        other => Error::Breach(format!("The server's event stream cannot be read ({other})")),
    }
}
