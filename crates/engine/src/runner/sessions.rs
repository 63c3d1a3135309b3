//! The sessions that some steps share: one for each identity, opened when it is first used.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::Mutex;
use toolvouch_core::model::outcome::CallFailure;

use crate::session::{Opener, Session};

type Opened = Result<Arc<Session>, CallFailure>;

/// `None` is the connector's own identity.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<Option<String>, Opened>>);

impl Sessions {
    pub fn starting_with(own: Arc<Session>) -> Self {
        Self(Mutex::new(HashMap::from([(None, Ok(own))])))
    }

    /// A session that did not open is not tried again, since signing in may be slow or lock an account.
    pub async fn get(&self, opener: &Opener, identity: Option<&str>) -> Opened {
        let mut sessions = self.0.lock().await;
        let key = identity.map(str::to_owned);
        if let Some(opened) = sessions.get(&key) {
            return opened.clone();
        }
        let opened = Box::pin(opener.open(identity)).await.map(Arc::new);
        sessions.insert(key, opened.clone());
        opened
    }

    pub async fn is_lost(&self, identity: Option<&str>) -> bool {
        let sessions = self.0.lock().await;
        let session =
            sessions.get(&identity.map(str::to_owned)).and_then(|opened| opened.as_ref().ok());
        session
            .is_some_and(|session| !session.is_usable() || session.environment.server.has_exited())
    }

    /// The next step of this identity gets a new session.
    pub async fn close(&self, identity: Option<&str>) {
        // The lock is held, since a server may have a file or a port that its successor needs.
        let mut sessions = self.0.lock().await;
        if let Some(Ok(session)) = sessions.remove(&identity.map(str::to_owned)) {
            disconnect(&session).await;
        }
    }

    pub async fn close_all(&self) {
        let sessions: Vec<_> =
            self.0.lock().await.drain().filter_map(|(_, opened)| opened.ok()).collect();
        for session in sessions {
            disconnect(&session).await;
        }
    }
}

/// JavaScript has a new process for each call, and so nothing to end.
async fn disconnect(session: &Session) {
    if let Some(client) = session.connector.mcp_client() {
        client.disconnect().await;
    }
}
