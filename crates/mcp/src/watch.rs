//! Asks a server for notifications, and gathers those that come during some work.

use std::pin::pin;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::FutureExt;
use serde_json::{Value, json};
use tokio::time::timeout;
use toolvouch_core::suite::ExpectedNotifications;
use toolvouch_net::HeaderMap;

use crate::{Client, Error, lock};

const LISTEN: &str = "subscriptions/listen";
const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

impl Client {
    /// After `work`, it waits until `is_done` or for the time that `expected` gives. `limit` is for
    /// subscribing. Nothing else may use the client meanwhile.
    pub async fn watch<T>(
        &self,
        expected: &ExpectedNotifications,
        limit: Duration,
        work: impl Future<Output = T>,
        is_done: impl Fn(&T, &[Value]) -> bool,
    ) -> Result<(T, Vec<Value>), Error> {
        let notifications = &self.link.inbox.notifications;
        notifications.send_replace(Vec::new());
        let mut seen = notifications.subscribe();
        let lists: Vec<_> = expected.changed_lists.iter().map(AsRef::as_ref).collect();
        let mut listening = pin!(self.listen(&lists, &expected.updated_resources).fuse());
        let subscribing = async {
            if !self.revision().is_stateless() {
                return self.subscribe(expected).await;
            }
            tokio::select! {
                ended = &mut listening => ended,
                _ = seen.wait_for(|seen| seen.iter().any(|message| message["method"] == ACKNOWLEDGED)) => Ok(()),
            }
        };
        timeout(limit, subscribing).await.map_err(|_| self.link.transport.timed_out(limit))??;

        // What subscribing caused, and progress for any other request, is not the work's.
        notifications.send_replace(Vec::new());
        let earlier_tokens = self.last_progress_token.load(Ordering::Relaxed);
        let own = |seen: &[Value]| -> Vec<Value> {
            let is_own = |message: &&Value| {
                let token = message["params"]["progressToken"].as_u64();
                message["method"] != "notifications/progress"
                    || token.is_some_and(|token| {
                        token > earlier_tokens
                            && token <= self.last_progress_token.load(Ordering::Relaxed)
                    })
            };
            seen.iter().filter(is_own).cloned().collect()
        };
        *lock(&self.log_level) = expected.log.is_some().then(|| "debug".to_owned());
        let mut working = pin!(async {
            let done = work.await;
            let deadline = tokio::time::Instant::now() + expected.within;
            loop {
                let so_far = own(&seen.borrow_and_update());
                if is_done(&done, &so_far)
                    || tokio::time::timeout_at(deadline, seen.changed()).await.is_err()
                {
                    return (done, so_far);
                }
            }
        });
        let watched = tokio::select! {
            watched = &mut working => watched,
            _ = &mut listening, if self.revision().is_stateless() => working.await,
        };
        *lock(&self.log_level) = None;
        for uri in expected.updated_resources.iter().filter(|_| !self.revision().is_stateless()) {
            self.link.request_later("resources/unsubscribe", json!({ "uri": uri }));
        }
        Ok(watched)
    }

    /// Before 2026-07-28, changes to the lists come without being asked for.
    async fn subscribe(&self, expected: &ExpectedNotifications) -> Result<(), Error> {
        if expected.log.is_some() && self.agreement.capabilities.get("logging").is_some() {
            self.require("logging/setLevel", json!({ "level": "debug" })).await?;
        }
        for uri in &expected.updated_resources {
            self.require("resources/subscribe", json!({ "uri": uri })).await?;
        }
        Ok(())
    }

    /// 2026-07-28: the request stays open for as long as its notifications are wanted.
    pub(crate) async fn listen(&self, lists: &[&str], uris: &[String]) -> Result<(), Error> {
        let lists = lists.iter().map(|list| (format!("{list}ListChanged"), json!(true)));
        let resources = Some(uris).filter(|uris| !uris.is_empty());
        let wanted: serde_json::Map<_, _> = lists
            .chain(resources.map(|uris| ("resourceSubscriptions".to_owned(), json!(uris))))
            .collect();
        if wanted.is_empty() {
            return Ok(());
        }
        self.require(LISTEN, json!({ "notifications": wanted })).await
    }

    pub(crate) async fn require(&self, method: &'static str, params: Value) -> Result<(), Error> {
        let response = self.request(method, params, HeaderMap::new()).await?;
        response.map(drop).map_err(|error| Error::Rejected { method, error })
    }
}
