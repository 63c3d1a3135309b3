//! Reads requests' bodies, within a limit for each and a budget for all.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use futures_util::StreamExt;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use toolvouch_core::json::{self, JsonError};
use toolvouch_core::limits::MIB;
use toolvouch_service::{Code, Error, Result};

pub const LIMIT: usize = 8 * MIB;
const BUDGET: usize = 128 * MIB;
/// What a JSON value takes once it is parsed, however short its text is.
const BYTES_PER_VALUE: usize = 100;
const READ_TIMEOUT: Duration = Duration::from_secs(60);

/// The memory that the bodies of all requests under way may take.
pub struct Budget(Arc<Semaphore>);

impl Default for Budget {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(BUDGET)))
    }
}

/// A body's part of the budget, until it is dropped.
#[derive(Default)]
pub struct Share(Option<OwnedSemaphorePermit>);

/// A body that is yet to be read. One that never is, is thrown away in the background: closing the
/// connection on a client that is still sending would lose it our answer.
pub struct UnreadBody {
    chunks: Option<BodyDataStream>,
    declared_bytes: u64,
}

impl From<Body> for UnreadBody {
    fn from(body: Body) -> Self {
        Self {
            declared_bytes: body.size_hint().lower(),
            chunks: (!body.is_end_stream()).then(|| body.into_data_stream()),
        }
    }
}

impl Drop for UnreadBody {
    fn drop(&mut self) {
        if let Some(mut chunks) = self.chunks.take() {
            tokio::spawn(tokio::time::timeout(READ_TIMEOUT, async move {
                while let Some(Ok(_)) = chunks.next().await {}
            }));
        }
    }
}

impl UnreadBody {
    /// Its type is not looked at, since `curl -d` calls everything a form. An empty body gives
    /// `None`.
    pub async fn json(mut self, budget: &Budget, limit: usize) -> Result<(Option<Value>, Share)> {
        let slow = |_| {
            Error::new(
                Code::RequestTimeout,
                format!("The body did not arrive within {} s", READ_TIMEOUT.as_secs()),
            )
        };
        let (bytes, share) =
            tokio::time::timeout(READ_TIMEOUT, self.read(budget, limit)).await.map_err(slow)??;
        let malformed = |cause: &dyn std::fmt::Display| {
            Error::new(Code::BadRequest, format!("The body is not valid JSON: {cause}"))
                .fix("Send JSON, as UTF-8.")
        };
        match encoding_rs::UTF_8.decode(&bytes) {
            (_, _, true) => Err(malformed(&"it is not UTF-8")),
            (text, ..) if text.trim().is_empty() => Ok((None, share)),
            (text, ..) => match json::parse(text.as_bytes()) {
                Ok(value) => Ok((Some(value), share)),
                Err(error @ JsonError::TooDense) => {
                    Err(Error::new(Code::TooLarge, format!("The body is too large: {error}"))
                        .fix("Send a smaller request."))
                }
                Err(error) => Err(malformed(&error)),
            },
        }
    }

    async fn read(&mut self, budget: &Budget, limit: usize) -> Result<(Vec<u8>, Share)> {
        let too_large = || {
            let limit =
                if limit < MIB { format!("{limit} bytes") } else { format!("{} MiB", limit / MIB) };
            Error::new(Code::TooLarge, format!("The body is larger than the limit of {limit}"))
        };
        if self.declared_bytes > limit as u64 {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        let mut share = Share::default();
        while let Some(chunks) = &mut self.chunks {
            match chunks.next().await {
                None => self.chunks = None,
                Some(Err(_)) => {
                    return Err(Error::new(Code::BadRequest, "The request body was incomplete"));
                }
                Some(Ok(chunk)) if bytes.len() + chunk.len() > limit => return Err(too_large()),
                Some(Ok(chunk)) => {
                    share.grow(budget, &chunk)?;
                    bytes.extend_from_slice(&chunk);
                }
            }
        }
        Ok((bytes, share))
    }
}

impl Share {
    /// No body is charged more than half of the budget, so that any one fits beside the small ones.
    fn grow(&mut self, budget: &Budget, chunk: &[u8]) -> Result<()> {
        let values = memchr::memchr3_iter(b',', b'[', b'{', chunk).count();
        let current = self.0.as_ref().map_or(0, OwnedSemaphorePermit::num_permits);
        let wanted = (chunk.len() + values * BYTES_PER_VALUE).min(BUDGET / 2 - current);
        let more = budget.0.clone().try_acquire_many_owned(wanted as u32).map_err(|_| {
            Error::new(Code::Overloaded, "The server has reached its memory limit for requests")
                .fix("Wait as long as `Retry-After` says.")
        })?;
        match &mut self.0 {
            Some(current) => current.merge(more),
            none => *none = Some(more),
        }
        Ok(())
    }
}
