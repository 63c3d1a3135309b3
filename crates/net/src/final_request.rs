//! A last request, whose response nobody needs.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use tokio::sync::oneshot;
use url::Url;

use crate::{HeaderMap, HttpClient, is_loopback};

impl HttpClient {
    /// On loopback it returns once the request is written. Elsewhere it waits for the response,
    /// since a gateway drops the request of a client that has gone.
    pub async fn delete_without_waiting(&self, url: &Url, headers: HeaderMap) {
        let request = self.0.delete(url.clone()).headers(headers);
        if !is_loopback(url) {
            return drop(request.send().await);
        }
        let (written, is_written) = oneshot::channel();
        tokio::spawn(request.body(reqwest::Body::wrap(NoBody { _written: written })).send());
        let _ = is_written.await;
    }
}

/// The connection drops it in the same step in which it writes the request.
struct NoBody {
    _written: oneshot::Sender<()>,
}

impl Body for NoBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(None)
    }

    fn is_end_stream(&self) -> bool {
        true
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(0)
    }
}
