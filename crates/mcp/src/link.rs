//! JSON-RPC over one transport: requests that wait for their answers, and messages that do not.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::AbortOnDropHandle;
use toolvouch_net::HeaderMap;

use crate::inbox::{Inbox, PROBE, Response};
use crate::transport::Transport;
use crate::{Error, Witness};

const QUEUED_MESSAGES: usize = 1024;
/// How long a close waits for queued cancellations to go out.
const FLUSH_WITHIN: Duration = Duration::from_millis(250);

pub struct Link {
    pub inbox: Arc<Inbox>,
    pub transport: Arc<Transport>,
    courier: AbortOnDropHandle<()>,
    stop_courier: oneshot::Sender<()>,
}

impl Link {
    pub async fn open<Opening>(
        witness: &Arc<Witness>,
        open: impl FnOnce(Arc<Inbox>) -> Opening,
    ) -> Result<Self, Error>
    where
        Opening: Future<Output = Result<Transport, Error>>,
    {
        let (outgoing, queue) = mpsc::channel(QUEUED_MESSAGES);
        let inbox = Arc::new(Inbox::new(witness.clone(), outgoing));
        let transport = Arc::new(open(inbox.clone()).await?);
        let (stop_courier, stop) = oneshot::channel();
        let courier = AbortOnDropHandle::new(tokio::spawn(carry(queue, stop, transport.clone())));
        Ok(Self { inbox, transport, courier, stop_courier })
    }

    /// Dropping the future, as a timeout does, cancels the request.
    pub async fn request(&self, method: &str, params: Value, headers: HeaderMap) -> Result<Response, Error> {
        let (id, delivery) = self.inbox.expect(method)?;
        let _open = OpenRequest { link: self, id, is_cancellable: !matches!(method, PROBE | "initialize") };
        self.transport.request(&request(id, method, params), headers, delivery).await
    }

    /// Sends a request whose answer does not matter.
    pub fn request_later(&self, method: &str, params: Value) {
        if let Ok((id, _)) = self.inbox.expect(method) {
            self.inbox.abandon(id);
            self.inbox.send_later(request(id, method, params));
        }
    }

    pub async fn close(self) {
        let _ = self.stop_courier.send(());
        let _ = tokio::time::timeout(FLUSH_WITHIN, self.courier).await;
        self.transport.close().await;
    }
}

fn request(id: u64, method: &str, params: Value) -> Value {
    let mut request = json!({ "jsonrpc": "2.0", "id": id, "method": method });
    request["params"] = params;
    request
}

/// Sends what is queued, in order. Once told to stop, it finishes the queue first.
async fn carry(mut queue: mpsc::Receiver<Value>, mut stop: oneshot::Receiver<()>, transport: Arc<Transport>) {
    loop {
        tokio::select! {
            biased;
            // A failure shows in the request that waits on this reply.
            Some(message) = queue.recv() => drop(transport.send(&message).await),
            _ = &mut stop => return,
        }
    }
}

struct OpenRequest<'a> {
    link: &'a Link,
    id: u64,
    is_cancellable: bool,
}

impl Drop for OpenRequest<'_> {
    fn drop(&mut self) {
        let Link { inbox, transport, .. } = self.link;
        if inbox.abandon(self.id) && self.is_cancellable && !transport.cancels_by_hanging_up() {
            let params = json!({ "requestId": self.id, "reason": "The client stopped waiting" });
            inbox.send_later(
                json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }),
            );
        }
    }
}
