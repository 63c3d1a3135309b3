//! The gateway's sessions: one with each MCP connector, for each of the gateway's clients.

use std::time::Instant;

use toolvouch_core::suite::CallRequest;
use toolvouch_store::connectors::Version;

use super::called::Called;
use super::held::call::{self, CallOptions};
use super::held::lifetime::{self, Opening};
use super::held::registry::Upstream;
use super::held::state::Reason;
use crate::connectors::jobs::Jobs;
use crate::executions::origin::Source;
use crate::{Caller, Result};

const REPLACED: &str = "The earlier connection to this tool's server has ended. This call used a new one, which has none of its state.";

/// One of the MCP clients that use a token.
pub struct Client {
    /// Its session's id. Clients with no session share the empty one.
    pub id: String,
    /// It has said that it can be asked for input.
    pub takes_input: bool,
}

/// A session that has ended is replaced, since an assistant cannot do that. The result says so.
pub async fn call(
    caller: &Caller,
    jobs: &Jobs<'_>,
    version: &Version,
    client: &Client,
    request: &CallRequest,
) -> Result<Called> {
    let (called, has_expired) = try_call(caller, jobs, version, client, request).await?;
    match has_expired {
        true => Ok(try_call(caller, jobs, version, client, request).await?.0),
        false => Ok(called),
    }
}

/// Also says whether the server turned the call away for an expired session, and so did not act.
async fn try_call(
    caller: &Caller,
    jobs: &Jobs<'_>,
    version: &Version,
    client: &Client,
    request: &CallRequest,
) -> Result<(Called, bool)> {
    let started = Instant::now();
    let sessions = &caller.service.sessions;
    let key = [&caller.workspace, &caller.id, &client.id, &version.connector].map(String::clone);
    let slot = sessions.gateway_slot(key);
    let mut upstream = slot.lock().await;
    let versions = (version.version, version.created_at, jobs.secrets_revision());
    let earlier = upstream.as_ref().and_then(|upstream| {
        let held = sessions.find(&upstream.session_id, &caller.workspace, &caller.id).ok()?;
        // A call that is under way keeps its session, which then ends when it is idle.
        if upstream.versions != versions && !held.conversation.has_open_calls() {
            held.end(Reason::Closed, "The connector or its secrets changed");
        }
        Some(held).filter(|_| upstream.versions == versions)
    });
    let (held, is_replaced) = match earlier.filter(|held| held.is_open()) {
        Some(held) => (held, false),
        None => {
            let job = jobs.job(version);
            let number = job.version;
            let gateway = Some((client.id.as_str(), request));
            let opening = Opening { job, is_draft: false, source: Source::Gateway, gateway };
            let held = match lifetime::open(caller, jobs, opening).await? {
                Ok(held) => held,
                Err((step, logged)) => {
                    let called =
                        Called::unanswered(logged, number, started).with(Some(Err(*step)))?;
                    return Ok((called, false));
                }
            };
            let earlier = upstream.replace(Upstream { session_id: held.id.clone(), versions });
            (held, earlier.is_some())
        }
    };
    held.touch();
    drop(upstream);
    let is_alone = !held.conversation.has_open_calls();
    let options = CallOptions { takes_input: client.takes_input, ..CallOptions::default() };
    let mut called = call::make(caller, &held, request, Source::Gateway, options).await?;
    if is_replaced {
        called.warning.get_or_insert(REPLACED.to_owned());
    }
    // Beside another call, it may have been under way when the session expired.
    let has_expired =
        is_alone && called.error.is_some() && called.answered.is_empty() && held.live.has_expired();
    Ok((called, has_expired))
}
