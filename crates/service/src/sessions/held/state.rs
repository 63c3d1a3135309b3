//! One held session.

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use serde::Serialize;
use serde_json::json;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use toolvouch_engine::HeldSession;

use super::conversation::Conversation;
use crate::{Code, Error, Result, Time};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Closed,
    Lost,
    Idle,
    /// Its owner's token, its connector or a secret that it uses was taken away.
    Revoked,
    Stopped,
}

#[derive(Serialize)]
pub struct Ending {
    pub reason: Reason,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
}

pub struct Held {
    pub id: String,
    pub workspace: String,
    /// The id of the caller that opened it.
    pub owner: String,
    pub is_draft: bool,
    /// For a gateway's session, the id of the MCP client that it serves.
    pub gateway_client: Option<String>,
    pub live: HeldSession,
    pub conversation: Arc<Conversation>,
    pub log_level: Mutex<Option<String>>,
    pub subscriptions: watch::Sender<Vec<String>>,
    pub last_used: AtomicI64,
    pub ending: OnceLock<Ending>,
    pub must_end: CancellationToken,
    /// Its connection and its processes are gone.
    pub closed: CancellationToken,
}

impl Held {
    pub fn connector(&self) -> &str {
        &self.live.context().job.connector.name
    }

    pub fn touch(&self) {
        self.last_used.store(Time::now().0, Ordering::Relaxed);
    }

    pub fn last_used(&self) -> Time {
        Time(self.last_used.load(Ordering::Relaxed))
    }

    /// The first ending stays.
    pub fn end(&self, reason: Reason, message: &str) {
        self.end_with(Ending { reason, message: message.to_owned(), stderr: None });
    }

    fn end_with(&self, ending: Ending) {
        let _ = self.ending.set(ending);
        self.must_end.cancel();
    }

    /// Ends it if its connection is gone.
    pub fn is_open(&self) -> bool {
        if self.ending.get().is_none()
            && let Some(loss) = self.live.loss()
        {
            let loss = loss.into_inner();
            self.end_with(Ending {
                reason: Reason::Lost,
                message: loss.message,
                stderr: loss.stderr,
            });
        }
        self.ending.get().is_none()
    }

    pub fn require_open(&self) -> Result<()> {
        self.is_open();
        let Some(ending) = self.ending.get() else { return Ok(()) };
        let error =
            Error::new(Code::SessionEnded, format!("The session has ended. {}", ending.message));
        Err(error
            .fix("Open a new session. It has none of this one's state.")
            .details(json!(ending)))
    }
}
