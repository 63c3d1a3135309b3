//! Gateway calls that wait for a stateless client's input. Such a client ends its request, and sends
//! another with the answer.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::stream::{BoxStream, Peekable};

use super::protocol::Answer;
use crate::operation::Incoming;

const MAX_WAIT: Duration = Duration::from_secs(10 * 60);

/// Dropping it cancels the call.
pub type Running = Pin<Box<Peekable<BoxStream<'static, Incoming<Option<Answer>>>>>>;

/// By the ticket of the request for input.
#[derive(Clone, Default)]
pub struct WaitingCalls(Arc<Mutex<HashMap<String, Running>>>);

impl WaitingCalls {
    pub fn add(&self, ticket: String, call: Running) {
        self.calls().insert(ticket.clone(), call);
        let waiting = self.clone();
        tokio::spawn(async move {
            tokio::time::sleep(MAX_WAIT).await;
            waiting.take(&ticket);
        });
    }

    pub fn take(&self, ticket: &str) -> Option<Running> {
        self.calls().remove(ticket)
    }

    fn calls(&self) -> MutexGuard<'_, HashMap<String, Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
