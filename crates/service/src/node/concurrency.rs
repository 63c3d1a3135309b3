//! Bounds how many executions that callers wait for run at once. Each workspace has a short queue,
//! and the queues take turns.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Code, Error, Result, lock};

pub struct Admission {
    slots: Arc<Semaphore>,
    /// How many of one workspace's may be running or waiting.
    places: usize,
    queues: Mutex<HashMap<String, Arc<Queue>>>,
}

struct Queue {
    places: Arc<Semaphore>,
    /// Only its holder waits for a slot. Slots go to whoever has waited longest, so workspaces
    /// alternate.
    front: tokio::sync::Mutex<()>,
}

/// A place in the queue.
struct Ticket {
    slots: Arc<Semaphore>,
    queue: Arc<Queue>,
    place: OwnedSemaphorePermit,
}

/// The right to run, until it is dropped.
pub struct Slot {
    _held: [OwnedSemaphorePermit; 2],
}

impl Admission {
    pub fn new(concurrency: usize, queue: usize) -> Self {
        Self {
            slots: Arc::new(Semaphore::new(concurrency)),
            places: concurrency + queue,
            queues: Mutex::default(),
        }
    }

    fn join(&self, workspace: &str) -> Result<Ticket> {
        let new = || {
            Arc::new(Queue {
                places: Arc::new(Semaphore::new(self.places)),
                front: Default::default(),
            })
        };
        let queue = lock(&self.queues).entry(workspace.to_owned()).or_insert_with(new).clone();
        let place = queue.places.clone().try_acquire_owned().map_err(|_| {
            Error::new(
                Code::Overloaded,
                format!("This workspace has reached its limit of {} executions running or waiting", self.places),
            )
            .fix("Wait as long as `Retry-After` says. The operator sets the limit with `--concurrency` and `--queue`.")
        })?;
        Ok(Ticket { slots: self.slots.clone(), queue, place })
    }

    pub async fn enter(&self, workspace: &str) -> Result<Slot> {
        Ok(self.join(workspace)?.turn().await)
    }
}

impl Ticket {
    async fn turn(self) -> Slot {
        let _front = self.queue.front.lock().await;
        Slot { _held: [self.place, self.slots.acquire_owned().await.expect("it is never closed")] }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn a_busy_workspace_does_not_hold_up_a_quiet_one() {
        let admission = Admission::new(1, 3);
        let order = Mutex::new(Vec::new());
        let tickets = ["busy", "busy", "busy", "busy", "quiet"]
            .map(|name| (name, admission.join(name).unwrap()));
        assert_eq!(admission.join("busy").err().unwrap().code, Code::Overloaded);
        join_all(tickets.map(async |(name, ticket)| {
            let _slot = ticket.turn().await;
            lock(&order).push(name);
            tokio::task::yield_now().await;
        }))
        .await;
        assert_eq!(*lock(&order), ["busy", "busy", "quiet", "busy", "busy"]);
    }
}
