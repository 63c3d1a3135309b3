//! Finds out which transport and revision a server speaks, and agrees on them.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use toolvouch_core::finding::{Observation, Rule};
use toolvouch_core::revision::Revision;
use toolvouch_core::{json, suite};
use toolvouch_net::HeaderMap;

use crate::client::{capabilities, client_info, with_meta};
use crate::inbox::PROBE;
use crate::link::Link;
use crate::transport::{Sse, Stdio, Streamable, Transport};
use crate::{Client, Endpoint, Error, HttpTarget, Launch, Witness, shape};

/// How long a server may hold the probe unanswered before `initialize` is tried beside it.
const SILENCE: Duration = Duration::from_secs(1);
const UNSUPPORTED_VERSION: i64 = -32022;
const STATELESS_ERRORS: [i64; 3] = [-32020, -32021, UNSUPPORTED_VERSION];

#[derive(Clone, Copy)]
pub struct Options {
    pub pinned: Option<Revision>,
    pub timeout: Duration,
}

pub struct Agreement {
    pub revision: Revision,
    pub capabilities: Value,
    pub server_info: Value,
}

/// What the answer to `server/discover` says about a server.
enum Era {
    Stateless(Value),
    /// It wants `initialize`, with this revision as the best offer.
    Handshake(Revision),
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
                    Err(error @ (Error::Unauthorized { .. } | Error::Breach(_))) => Err(error),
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
        timeout_at(self.deadline, link).await.map_err(|_| Error::TimedOut(self.options.timeout))?
    }

    /// Closes the link if no revision can be agreed on it.
    async fn agree(&self, link: Link, may_probe: bool) -> Result<Client, Error> {
        let agreeing = async {
            match self.options.pinned {
                Some(pinned) if pinned.is_stateless() => match probe(&link).await? {
                    Era::Stateless(discovered) => Ok(accept_stateless(&link, discovered)),
                    Era::Handshake(_) => Err(older_than_pinned(&link, pinned).await),
                },
                Some(pinned) => initialize(&link, Some(pinned), pinned).await,
                None if may_probe => detect(&link).await,
                None => initialize(&link, None, Revision::LATEST_WITH_HANDSHAKE).await,
            }
        };
        let waited = self.options.timeout;
        let agreed = timeout_at(self.deadline, agreeing).await.unwrap_or_else(|_| match &*link.transport {
            Transport::Stdio(stdio) => Err(Error::Silent { waited, bytes: stdio.bytes_written_by_server() }),
            _ => Err(Error::TimedOut(waited)),
        });
        match agreed {
            Ok(agreement) => Ok(Client::new(link, agreement)),
            Err(error) => {
                link.close().await;
                Err(error)
            }
        }
    }
}

async fn detect(link: &Link) -> Result<Agreement, Error> {
    let mut probing = pin!(probe(link));
    let silence = async {
        if let Transport::Stdio(stdio) = &*link.transport {
            stdio.has_read_input().await;
        }
        sleep(SILENCE).await;
    };
    tokio::select! {
        biased;
        era = &mut probing => return match era? {
            Era::Stateless(discovered) => Ok(accept_stateless(link, discovered)),
            Era::Handshake(offer) => initialize(link, None, offer).await,
        },
        () = silence => {}
    }

    // Silence may be an older server that ignores the probe, or a slow one. Whichever request works decides.
    // An accepted `initialize` wins, since it may have tied the process to that era.
    let mut handshake = pin!(initialize(link, None, Revision::LATEST_WITH_HANDSHAKE));
    let (era, failure) = tokio::select! {
        agreed = &mut handshake => match agreed {
            Ok(agreement) => return Ok(agreement),
            Err(failure) => (timeout(SILENCE, probing).await.ok(), failure),
        },
        era = &mut probing => match era {
            Ok(Era::Stateless(discovered)) => {
                let agreed = timeout(SILENCE, handshake).await.ok().and_then(Result::ok);
                return Ok(agreed.unwrap_or_else(|| accept_stateless(link, discovered)));
            }
            _ => return handshake.await,
        },
    };
    match era {
        Some(Ok(Era::Stateless(discovered))) => Ok(accept_stateless(link, discovered)),
        _ => Err(failure),
    }
}

async fn probe(link: &Link) -> Result<Era, Error> {
    let ask =
        async || match link.request(PROBE, with_meta(json!({}), Revision::LATEST), HeaderMap::new()).await {
            Err(Error::Status { body, .. }) => {
                Ok(Err(json::parse(body.as_bytes()).map_or(Value::Null, |reply| reply["error"].clone())))
            }
            // An older server may stumble over the probe in any way; `initialize` will tell whether it works.
            Err(Error::NotMcp { .. } | Error::Unanswered | Error::Breach(_)) => Ok(Err(Value::Null)),
            Err(Error::Net(error)) if error.fault == toolvouch_net::Fault::Broken => Ok(Err(Value::Null)),
            Err(Error::Unauthorized { status, .. }) if status.as_u16() == 403 => Ok(Err(Value::Null)),
            other => other,
        };
    let offers_latest =
        |offered: &Value| json::items(offered).iter().any(|name| name == Revision::LATEST.name());
    let mut response = ask().await?;
    if response.as_ref().is_err_and(|error| {
        error["code"] == UNSUPPORTED_VERSION && offers_latest(&error["data"]["supported"])
    }) {
        response = ask().await?;
    }
    match response {
        Ok(discovered) if offers_latest(&discovered["supportedVersions"]) => Ok(Era::Stateless(discovered)),
        Ok(discovered) if discovered["supportedVersions"].is_array() => {
            best_older(&discovered["supportedVersions"])
        }
        Err(error) if error["code"] == UNSUPPORTED_VERSION && error["data"]["supported"].is_array() => {
            best_older(&error["data"]["supported"])
        }
        Err(error) if STATELESS_ERRORS.iter().any(|code| error["code"] == *code) => {
            Err(Error::Rejected { method: PROBE, error })
        }
        _ => Ok(Era::Handshake(Revision::LATEST_WITH_HANDSHAKE)),
    }
}

fn best_older(offered: &Value) -> Result<Era, Error> {
    let offered: Vec<_> = json::items(offered).iter().map(json::to_text).collect();
    let best = offered
        .iter()
        .filter_map(|name| Revision::parse(name))
        .filter(|revision| !revision.is_stateless())
        .max();
    best.map(Era::Handshake).ok_or(Error::NoCommonRevision { offered, pinned: None })
}

/// Tells a server of an earlier revision from something that is no MCP server at all.
async fn older_than_pinned(link: &Link, pinned: Revision) -> Error {
    match initialize(link, None, Revision::LATEST_WITH_HANDSHAKE).await {
        Ok(older) => {
            Error::NoCommonRevision { offered: vec![older.revision.to_string()], pinned: Some(pinned) }
        }
        Err(error) => error,
    }
}

fn accept_stateless(link: &Link, mut discovered: Value) -> Agreement {
    let revision = Revision::LATEST;
    link.inbox.agree_on(revision);
    shape::hold(PROBE, &discovered, revision).into_iter().for_each(|seen| link.inbox.witness.observe(seen));
    let server_info = discovered["_meta"]["io.modelcontextprotocol/serverInfo"].clone();
    Agreement { revision, capabilities: discovered["capabilities"].take(), server_info }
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
    })
}
