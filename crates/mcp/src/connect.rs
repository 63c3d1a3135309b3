//! Finds out which transport and revision a server speaks, and agrees on them.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use toolvouch_core::finding::{Observation, Rule};
use toolvouch_core::revision::Revision;
use toolvouch_core::suite;
use toolvouch_net::HeaderMap;

use crate::client::{capabilities, client_info};
use crate::detection::{Era, detect, error_in, probe};
use crate::inbox::PROBE;
use crate::link::Link;
use crate::transport::{Sse, Stdio, Streamable, Transport};
use crate::{Capability, Client, Endpoint, Error, HttpTarget, Launch, Witness, shape};

#[derive(Clone, Copy)]
pub struct Options {
    pub pinned: Option<Revision>,
    pub timeout: Duration,
    /// Declared only to see what the server lists for them. Its requests for them are still declined.
    pub extra_capabilities: &'static [Capability],
}

impl Options {
    pub fn new(pinned: Option<Revision>, timeout: Duration) -> Self {
        Self { pinned, timeout, extra_capabilities: &[] }
    }
}

pub struct Agreement {
    pub revision: Revision,
    pub capabilities: Value,
    pub server_info: Value,
    /// It answered the probe too, but only after `initialize` had been sent.
    pub is_also_stateless: bool,
}

impl Client {
    pub async fn connect(
        endpoint: &Endpoint,
        options: Options,
        witness: &Arc<Witness>,
    ) -> Result<Self, Error> {
        let connecting = Connecting { options, deadline: Instant::now() + options.timeout, witness };
        let (target, transport) = match endpoint {
            Endpoint::Stdio(launch) => return connecting.stdio(launch).await,
            Endpoint::Http(target, transport) => (target, *transport),
        };
        let mut client = match transport {
            suite::Transport::Sse => connecting.sse(target).await?,
            _ => connecting.http(target, transport == suite::Transport::Auto).await?,
        };
        client.authenticator = target.authenticator.clone();
        Ok(client)
    }
}

struct Connecting<'a> {
    options: Options,
    deadline: Instant,
    witness: &'a Arc<Witness>,
}

impl Connecting<'_> {
    async fn stdio(&self, launch: &Launch) -> Result<Client, Error> {
        let start = || {
            self.witness.retire_stderr();
            Link::open(self.witness, |inbox| async { Stdio::start(launch, inbox).map(Transport::Stdio) })
        };
        match self.agree(start().await?, true).await {
            Err(Error::Exited(_) | Error::Closed) if self.options.pinned.is_none() => {
                let client = self.agree(start().await?, false).await?;
                let message =
                    "The server exits when it gets `server/discover`, which newer clients send first";
                self.witness.observe(Observation::new(Rule::EXITS_ON_DISCOVER, message));
                Ok(client)
            }
            // The handshake may have tied this process to the older era.
            Ok(client) if client.agreement.is_also_stateless => {
                client.close().await;
                let options = Options { pinned: Some(Revision::LATEST), ..self.options };
                let deadline = Instant::now() + options.timeout;
                Connecting { options, deadline, ..*self }.agree(start().await?, true).await
            }
            agreed => agreed,
        }
    }

    async fn http(&self, target: &HttpTarget, may_be_sse: bool) -> Result<Client, Error> {
        let link = Link::open(self.witness, |inbox| async {
            Ok(Transport::Streamable(Streamable::new(target, inbox)))
        });
        match self.agree(link.await?, true).await {
            Err(refusal @ Error::Status { status, .. })
                if may_be_sse && matches!(status.as_u16(), 400 | 404 | 405) =>
            {
                match self.open_sse(target).await {
                    Ok(link) => self.agree(link, false).await,
                    Err(error @ (Error::Unauthorized { .. } | Error::Breach(_) | Error::NoEvents(_))) => {
                        Err(error)
                    }
                    Err(_) => Err(refusal),
                }
            }
            agreed => agreed,
        }
    }

    async fn sse(&self, target: &HttpTarget) -> Result<Client, Error> {
        self.agree(self.open_sse(target).await?, false).await
    }

    async fn open_sse(&self, target: &HttpTarget) -> Result<Link, Error> {
        let link =
            Link::open(self.witness, |inbox| async { Sse::open(target, inbox).await.map(Transport::Sse) });
        timeout_at(self.deadline, link).await.map_err(|_| Error::NoEvents(self.options.timeout))?
    }

    /// Closes the link if no revision can be agreed on it.
    async fn agree(&self, mut link: Link, may_probe: bool) -> Result<Client, Error> {
        link.extra_capabilities = self.options.extra_capabilities;
        let agreeing = async {
            match self.options.pinned {
                Some(pinned) if pinned.is_stateless() => match probe(&link).await? {
                    Era::Stateless(discovered) => Ok(accept_stateless(&link, discovered)),
                    Era::Handshake(_) => Err(older_than_pinned(&link, pinned).await),
                },
                Some(pinned) => initialize(&link, Some(pinned), pinned).await,
                None if may_probe => detect(&link).await,
                None => negotiate(&link, Revision::LATEST_WITH_HANDSHAKE).await,
            }
        };
        let mut agreeing = Box::pin(agreeing);
        let agreed =
            timeout_at(self.deadline, &mut agreeing).await.unwrap_or_else(|_| Err(self.timed_out(&link)));
        drop(agreeing);
        match agreed {
            Ok(agreement) => Ok(Client::new(link, agreement)),
            Err(error) => {
                link.close().await;
                Err(error)
            }
        }
    }

    fn timed_out(&self, link: &Link) -> Error {
        let waited = self.options.timeout;
        let error = match (&*link.transport, link.transport.timed_out(waited)) {
            (Transport::Stdio(stdio), _) => {
                return Error::Silent { waited, bytes: stdio.bytes_written_by_server() };
            }
            (_, Error::StreamTimedOut(_)) => Error::NoEvents(waited),
            (_, error) => error,
        };
        if link.inbox.waiting_probe().is_some() { Error::ProbeFailed(Box::new(error)) } else { error }
    }
}

/// Tells a server of an earlier revision from something that is no MCP server at all.
async fn older_than_pinned(link: &Link, pinned: Revision) -> Error {
    match negotiate(link, Revision::LATEST_WITH_HANDSHAKE).await {
        Ok(older) => {
            Error::NoCommonRevision { offered: vec![older.revision.to_string()], pinned: Some(pinned) }
        }
        Err(error) => error,
    }
}

pub fn accept_stateless(link: &Link, mut discovered: Value) -> Agreement {
    let revision = Revision::LATEST;
    link.inbox.agree_on(revision);
    shape::hold(PROBE, &discovered, revision).into_iter().for_each(|seen| link.inbox.witness.observe(seen));
    let server_info = discovered["_meta"]["io.modelcontextprotocol/serverInfo"].clone();
    Agreement {
        revision,
        capabilities: discovered["capabilities"].take(),
        server_info,
        is_also_stateless: false,
    }
}

/// A server should answer an offer that it cannot take with a revision of its own, but some list theirs in an error.
pub async fn negotiate(link: &Link, offer: Revision) -> Result<Agreement, Error> {
    let failure = match initialize(link, None, offer).await {
        Ok(agreement) => return Ok(agreement),
        Err(failure) => failure,
    };
    let error = match &failure {
        Error::Rejected { error, .. } => error.to_string(),
        Error::Status { status, body, .. } if status.is_client_error() => error_in(body).to_string(),
        _ => return Err(failure),
    };
    // The list has no fixed place: it is in `data`, under one of several names, or in the message.
    let is_listed = |revision: &Revision| *revision < offer && error.contains(revision.name());
    let Some(listed) = Revision::ALL.into_iter().filter(is_listed).max() else { return Err(failure) };
    let agreement = initialize(link, None, listed).await?;
    let message =
        format!("The server answers an `initialize` for {offer} with an error, so {listed} was used");
    link.inbox.witness.observe(Observation::new(Rule::REJECTS_NEWER_REVISION, message));
    Ok(agreement)
}

pub async fn initialize(link: &Link, pinned: Option<Revision>, offer: Revision) -> Result<Agreement, Error> {
    const METHOD: &str = "initialize";
    let params = json!({ "protocolVersion": offer.name(), "capabilities": capabilities(offer), "clientInfo": client_info() });
    let result = link
        .request(METHOD, params, HeaderMap::new())
        .await?
        .map_err(|error| Error::Rejected { method: METHOD, error })?;
    let answered = result["protocolVersion"].as_str();
    let revision = answered
        .and_then(Revision::parse)
        .filter(|revision| pinned.map_or(!revision.is_stateless(), |pinned| pinned == *revision));
    let revision = revision.ok_or_else(|| Error::NoCommonRevision {
        offered: answered.map(str::to_owned).into_iter().collect(),
        pinned,
    })?;
    link.inbox.agree_on(revision);
    shape::hold(METHOD, &result, revision).into_iter().for_each(|seen| link.inbox.witness.observe(seen));
    link.transport.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await?;
    Ok(Agreement {
        revision,
        capabilities: result["capabilities"].clone(),
        server_info: result["serverInfo"].clone(),
        is_also_stateless: false,
    })
}
