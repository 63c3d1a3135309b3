//! Distinguishes a stateless server from one that wants a handshake, by its answer to
//! `server/discover`.

use std::pin::pin;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};
use toolvouch_core::json;
use toolvouch_core::model::revision::Revision;
use toolvouch_net::{Fault, HeaderMap};

use crate::Error;
use crate::connection::Connection;
use crate::handshake::{Agreement, accept_stateless, error_in, negotiate};
use crate::inbox::{METHOD_NOT_FOUND, PROBE, Response};
use crate::meta::with_meta;
use crate::transport::{Stdio, Transport};

/// How long a process may hold the probe unanswered before `initialize` is tried beside it.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(1);
const UNSUPPORTED_VERSION: i64 = -32022;
const STATELESS_ERRORS: [i64; 3] = [-32020, -32021, UNSUPPORTED_VERSION];

/// What the answer to `server/discover` says about a server.
pub enum Era {
    Stateless(Value),
    /// It wants `initialize`, with this revision as the best offer.
    Handshake(Revision),
}

pub async fn detect(link: &Connection) -> Result<Agreement, Error> {
    match &*link.transport {
        Transport::Stdio(stdio) => detect_on_stdio(link, stdio).await,
        // Every HTTP request gets a response, so a late one is a cold start and no sign of age.
        _ => agree_in(link, probe(link).await?).await,
    }
}

async fn agree_in(link: &Connection, era: Era) -> Result<Agreement, Error> {
    match era {
        Era::Stateless(discovered) => Ok(accept_stateless(link, discovered)),
        Era::Handshake(offer) => negotiate(link, offer).await,
    }
}

async fn detect_on_stdio(link: &Connection, stdio: &Stdio) -> Result<Agreement, Error> {
    let mut probing = pin!(probe(link));
    let silence = async {
        stdio.has_read_input().await;
        sleep(SILENCE_TIMEOUT).await;
    };
    tokio::select! {
        biased;
        era = &mut probing => return agree_in(link, era?).await,
        () = silence => {}
    }

    // Silence may be an older server that ignores the probe, or a slow one. Whichever request works
    // decides.
    let mut handshake = pin!(negotiate(link, Revision::LATEST_WITH_HANDSHAKE));
    let (era, failure) = tokio::select! {
        biased;
        era = &mut probing => match era {
            Ok(Era::Stateless(discovered)) => {
                return match timeout(SILENCE_TIMEOUT, handshake).await {
                    Ok(Ok(agreement)) => Ok(Agreement { is_also_stateless: true, ..agreement }),
                    _ => Ok(accept_stateless(link, discovered)),
                };
            }
            _ => return handshake.await,
        },
        agreed = &mut handshake => match agreed {
            Ok(agreement) => return Ok(agreement),
            Err(failure) => (timeout(SILENCE_TIMEOUT, probing).await.ok(), failure),
        },
    };
    match era {
        Some(Ok(Era::Stateless(discovered))) => Ok(accept_stateless(link, discovered)),
        _ => Err(failure),
    }
}

pub async fn probe(link: &Connection) -> Result<Era, Error> {
    let offers_latest =
        |offered: &Value| json::items(offered).iter().any(|name| name == Revision::LATEST.name());
    let mut response = send_probe(link).await?;
    if response.as_ref().is_err_and(|error| {
        error["code"] == UNSUPPORTED_VERSION && offers_latest(&error["data"]["supported"])
    }) {
        response = send_probe(link).await?;
    }
    match response {
        Ok(discovered) if offers_latest(&discovered["supportedVersions"]) => {
            Ok(Era::Stateless(discovered))
        }
        Ok(discovered) if discovered["supportedVersions"].is_array() => {
            best_older(&discovered["supportedVersions"])
        }
        Err(error)
            if error["code"] == UNSUPPORTED_VERSION && error["data"]["supported"].is_array() =>
        {
            best_older(&error["data"]["supported"])
        }
        Err(error) if STATELESS_ERRORS.iter().any(|code| error["code"] == *code) => {
            Err(Error::Rejected { method: PROBE, error })
        }
        _ => Ok(Era::Handshake(Revision::LATEST_WITH_HANDSHAKE)),
    }
}

/// An HTTP refusal counts as the JSON-RPC error in its body, or as a null one.
async fn send_probe(link: &Connection) -> Result<Response, Error> {
    let send = || link.request(PROBE, with_meta(json!({}), Revision::LATEST), HeaderMap::new());
    let is_cut_short = |error: &Error| match error {
        Error::Net(error) => error.fault == Fault::Broken,
        error => matches!(error, Error::Unanswered),
    };
    let mut response = send().await;
    // Once may be the network. Twice is a server that cannot handle the probe.
    if response.as_ref().is_err_and(is_cut_short) {
        response = send().await;
    }
    let failure = match response {
        Ok(response) => return Ok(response),
        Err(failure) => failure,
    };
    match &failure {
        Error::Status { status, body, .. } => {
            let error = error_in(body);
            let is_outage =
                matches!(status.as_u16(), 408 | 429 | 500..) && error["code"] != METHOD_NOT_FOUND;
            if is_outage { Err(Error::ProbeFailed(Box::new(failure))) } else { Ok(Err(error)) }
        }
        // An older server may stumble over the probe in any way; `initialize` will tell whether it
        // works.
        Error::NotMcp { .. } | Error::Breach(_) => Ok(Err(Value::Null)),
        Error::Unauthorized { status, .. } if status.as_u16() == 403 => Ok(Err(Value::Null)),
        _ if is_cut_short(&failure) => Ok(Err(Value::Null)),
        _ => Err(failure),
    }
}

fn best_older(offered: &Value) -> Result<Era, Error> {
    let offered: Vec<_> =
        toolvouch_core::json::items(offered).iter().map(toolvouch_core::json::to_text).collect();
    let best = offered
        .iter()
        .filter_map(|name| Revision::parse(name))
        .filter(|revision| !revision.is_stateless())
        .max();
    best.map(Era::Handshake).ok_or(Error::NoCommonRevision { offered, pinned: None })
}
