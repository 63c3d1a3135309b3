//! A connection on which a revision has been agreed.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use serde_json::Value;
use tokio::sync::{Mutex, RwLock};
use toolvouch_core::model::revision::Revision;
use toolvouch_net::HeaderMap;

use crate::connection::Connection;
use crate::handshake::{self, Agreement};
use crate::inbox::Response;
use crate::meta::with_meta;
use crate::oauth::Authenticator;
use crate::transport::Transport;
use crate::{ConnectionLog, Error};

pub struct Client {
    pub(crate) link: Connection,
    pub(crate) agreement: Agreement,
    /// A request from the server does not say which call it belongs to, so a call that has scripted
    /// answers runs alone.
    pub(crate) turn: RwLock<()>,
    pub(crate) last_progress_token: AtomicU64,
    /// A stateless server logs only for a request that asks it to.
    pub(crate) log_level: std::sync::Mutex<Option<String>>,
    pub(crate) authenticator: Option<Arc<Authenticator>>,
    renewing: Mutex<()>,
}

impl Client {
    pub(crate) fn new(link: Connection, agreement: Agreement) -> Self {
        Self {
            link,
            agreement,
            turn: RwLock::default(),
            last_progress_token: AtomicU64::new(0),
            log_level: std::sync::Mutex::default(),
            authenticator: None,
            renewing: Mutex::default(),
        }
    }

    pub fn revision(&self) -> Revision {
        self.agreement.revision
    }

    /// `stdio`, `http` or `sse`.
    pub fn transport(&self) -> &'static str {
        self.link.transport.name()
    }

    /// The name and version that the server reports.
    pub fn server_info(&self) -> &Value {
        &self.agreement.server_info
    }

    pub fn is_usable(&self) -> bool {
        !self.link.inbox.has_ended()
    }

    /// Ends the connection for an owner that keeps the client until it has a new one.
    pub async fn disconnect(&self) {
        self.link.close().await;
    }

    pub async fn close(self) {
        self.link.close().await;
    }

    pub(crate) fn connection_log(&self) -> &Arc<ConnectionLog> {
        &self.link.inbox.connection_log
    }

    pub(crate) fn mirrors_headers(&self) -> bool {
        self.link.transport.cancels_by_disconnecting()
    }

    /// A request whose token the server refused is sent again with a better one.
    pub(crate) async fn request(
        &self,
        method: &str,
        params: Value,
        headers: HeaderMap,
    ) -> Result<Response, Error> {
        let Some(authenticator) = &self.authenticator else {
            return self.request_in_session(method, params, headers).await;
        };
        Box::pin(
            authenticator
                .retrying(|| self.request_in_session(method, params.clone(), headers.clone())),
        )
        .await
    }

    /// A request that the server turned away for an expired session is sent once more, in a new
    /// one. A held session is never replaced, since its owner relies on its state.
    async fn request_in_session(
        &self,
        method: &str,
        params: Value,
        headers: HeaderMap,
    ) -> Result<Response, Error> {
        let params = with_meta(params, self.revision());
        let Transport::Streamable(streamable) = &*self.link.transport else {
            return self.link.request(method, params, headers).await;
        };
        let session = streamable.session();
        match self.link.request(method, params.clone(), headers.clone()).await {
            Err(Error::Status { status, body, .. })
                if streamable.is_lost_session(status.as_u16(), &body) =>
            {
                if self.link.inbox.holder().is_some() {
                    self.link.inbox.end(Error::SessionExpired);
                    return Err(Error::SessionExpired);
                }
                let renewing = self.renewing.lock().await;
                if streamable.session() == session {
                    handshake::initialize(&self.link, Some(self.revision()), self.revision())
                        .await?;
                    streamable.listen().await;
                }
                drop(renewing);
                self.link.request(method, params, headers).await
            }
            response => response,
        }
    }
}
